package role

import (
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

const defaultTeam = "default"

// Team is a template of roles, as its file has it.
type Team struct {
	Name        string `json:"name" is:"word" doc:"Its file's name is the one that counts"`
	Description string `json:"description" is:"line" doc:"What it is for"`
	Roles       []Role `json:"role" is:"required" doc:"New roles, and changes to the default ones"`
}

// Teams finds the files of teams.
func Teams() Finder { return Finder{Noun: "team", Shipped: shippedFolder("teams")} }

// ReadTeam reads a team's file.
func ReadTeam(e Entry) (Team, error) {
	source, err := e.Read()
	if err != nil {
		return Team{}, err
	}
	return ParseTeam(e.Origin, source)
}

// ParseTeam reads a team's TOML, and reports all of its faults.
func ParseTeam(origin, source string) (Team, error) {
	var t Team
	var issues fault.Issues
	config.Decode([]byte(source), &t, &issues)

	for i, r := range t.Roles {
		if HasRole(t.Roles[:i], r.Name) {
			issues.Add(fmt.Sprintf("role[%d].name", i), "is that of an earlier role")
		}
	}
	return t, Faulty(origin, issues)
}

// HasRole reports whether one of some roles has a name, in any case.
func HasRole(roles []Role, name string) bool {
	return slices.ContainsFunc(roles, func(r Role) bool { return strings.EqualFold(r.Name, name) })
}
