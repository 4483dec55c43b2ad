package role

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Role is a part that an agent plays. In a team, it changes only the fields that it gives.
type Role struct {
	Name    string   `json:"name" is:"required word" doc:"What recipes call it"`
	Harness string   `json:"harness,omitempty" is:"word" doc:"Who plays it: a harness, or any other worker"`
	Prompt  string   `json:"prompt,omitempty" doc:"What it is for, and how it works"`
	Skills  []string `json:"skills,omitzero" is:"word" doc:"The skills that it is given"`
	Tools   []string `json:"tools,omitzero" is:"word" doc:"The MCP tools that it is given, such as search"`
	Writes  *bool    `json:"writes,omitempty" doc:"Its changes are kept. Default: true"`
}

// IsWriter reports whether the role's changes are kept.
func (r Role) IsWriter() bool { return r.Writes == nil || *r.Writes }

// Print implements term.Printer.
func (r Role) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%-12s", r.Name), cmp.Or(r.Harness, "any worker"), fmt.Sprintf("%s; skills: %s; tools: %s",
		map[bool]string{true: "writes", false: "only reads"}[r.IsWriter()], cmp.Or(strings.Join(r.Skills, ", "), "none"), cmp.Or(strings.Join(r.Tools, ", "), "none")))
}

// Team is a template of roles, as its file has it.
type Team struct {
	Name        string `json:"name" is:"word" doc:"Its file's name is the one that counts"`
	Description string `json:"description" is:"line" doc:"What it is for"`
	Roles       []Role `json:"role" is:"required" doc:"New roles, and changes to the default ones"`
}

// Teams is where team templates are found.
func Teams() Shelf { return Shelf{"team", within(shipped, "shipped/teams")} }

// ParseTeam reads a team's file.
func ParseTeam(origin, source string) (t Team, err error) {
	var issues fault.Issues
	config.Decode([]byte(source), &t, &issues)
	for i, r := range t.Roles {
		if slices.ContainsFunc(t.Roles[:i], func(other Role) bool { return strings.EqualFold(other.Name, r.Name) }) {
			issues.Add(fmt.Sprintf("role[%d].name", i), "is that of an earlier role")
		}
	}
	return t, Faulty(origin, issues)
}

// Roster is the roles in force, by name.
type Roster map[string]Role

// Apply lays roles over the roster.
func (all Roster) Apply(changes ...Role) {
	for _, change := range changes {
		r := all[strings.ToLower(change.Name)]
		r.Name, r.Harness, r.Prompt, r.Writes = strings.ToLower(change.Name), cmp.Or(change.Harness, r.Harness), cmp.Or(strings.TrimSpace(change.Prompt), r.Prompt), cmp.Or(change.Writes, r.Writes)
		if change.Skills != nil {
			r.Skills = change.Skills
		}
		if change.Tools != nil {
			r.Tools = change.Tools
		}
		all[r.Name] = r
	}
}

// Names lists the roles.
func (all Roster) Names() []string { return slices.Sorted(maps.Keys(all)) }

// Get returns a role, or says which ones are near.
func (all Roster) Get(name string) (Role, error) {
	if r, ok := all[strings.ToLower(name)]; ok {
		return r, nil
	}
	return Role{}, fault.New(fault.NotFound, "there is no role %s%s", schema.Quote(name), text.Suggest(name, all.Names())).WithHint("`belay role list` lists them.")
}

const defaultTeam = "default"

// Roles returns the shipped roles, under the project's own, under its default team, under a team if one is named.
func Roles(ws *workspace.Workspace, tx *store.Tx, team string) (Roster, error) {
	base, _ := shipped.ReadFile("shipped/teams/" + defaultTeam + ".toml") // it is embedded
	t, err := ParseTeam(Shipped, string(base))
	records, readErr := tx.Records(store.Of(record.Role))
	if err := cmp.Or(err, readErr); err != nil {
		return nil, err
	}
	all := Roster{}
	all.Apply(t.Roles...)
	for _, r := range records {
		var role Role
		if r.Decode(record.Content, &role) == nil && role.Name != "" { // a purge may have erased it
			all.Apply(role)
		}
	}
	for _, name := range []string{defaultTeam, cmp.Or(team, defaultTeam)} {
		e, err := Teams().Find(ws, name)
		if err != nil {
			return nil, err
		} else if e.Name == defaultTeam && e.Origin == Shipped {
			continue
		}
		source, err := e.Read()
		if err == nil {
			t, err = ParseTeam(e.Origin, source)
		}
		if all.Apply(t.Roles...); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Check reports the names in a role that lead nowhere, and the tools that no role may have.
func (cr Crew) Check(r Role, skills Library, issues *fault.Issues) {
	at := "role " + r.Name
	if !IsName(r.Name) {
		issues.Add(at, "its name "+NotAName)
	}
	for _, name := range r.Skills {
		if _, err := skills.Get(name); err != nil {
			issues.Add(at, "%v (`belay skill add` takes one in)", err)
		}
	}
	for _, name := range r.Tools {
		switch a := cr.Catalogue().Find(name); {
		case a == nil:
			issues.Add(at, "there is no tool %s%s", schema.Quote(name), text.Suggest(name, cr.Catalogue().Names()))
		case !mayBeGiven(a):
			issues.Add(at, "the tool %s is not one for a mission's agents", a.Tool())
		}
	}
}

// Tools run outside the runner, so none may start programs or reach past the project.
func mayBeGiven(a *action.Action) bool {
	group := a.Command()[0]
	return !a.PersonOnly && a.Tier != action.Admin && a.Category != action.Setup && !a.Piped &&
		(a.Effect == action.Reads || a.Name == "mission.propose" || !slices.Contains([]string{"dispatch", "mission", "loop", "digest"}, group))
}

type rolesInput struct {
	Team string `json:"team" is:"line" doc:"A team's name, or its file. Default: the default team"`
	action.Paging
}

func (cr Crew) listRoles(c *action.Call, tx *store.Tx, in rolesInput) (action.List[Role], error) {
	all, err := Roles(c.Workspace, tx, in.Team)
	skills, skillsErr := Skills(tx)
	var (
		roles  []Role
		issues fault.Issues
	)
	for _, name := range all.Names() {
		roles = append(roles, all[name])
		cr.Check(all[name], skills, &issues)
	}
	return action.PageOf(roles, in.Paging), cmp.Or(err, skillsErr, Faulty("the team", issues))
}

// keepRole makes a change to a role the project's.
func (cr Crew) keepRole(ws *workspace.Workspace, tx *store.Tx, change Role) (Role, error) {
	r, err := cr.changed(ws, tx, change)
	if err == nil {
		d := tx.Create(record.Role)
		d.Set(record.Title, r.Name)
		d.Set(record.Approver, ws.Caller.Name)
		d.SetJSON(record.Content, change)
	}
	return r, err
}

// changed returns a role as it would be after a change.
func (cr Crew) changed(ws *workspace.Workspace, tx *store.Tx, change Role) (Role, error) {
	all, err := Roles(ws, tx, "")
	skills, skillsErr := Skills(tx)
	if err := cmp.Or(err, skillsErr); err != nil {
		return Role{}, err
	}
	var issues fault.Issues
	all.Apply(change)
	r := all[strings.ToLower(change.Name)]
	cr.Check(r, skills, &issues)
	return r, issues.Err()
}
