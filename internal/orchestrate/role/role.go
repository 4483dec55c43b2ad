package role

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/action"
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
	access := "only reads"
	if r.IsWriter() {
		access = "writes"
	}
	skills := cmp.Or(strings.Join(r.Skills, ", "), "none")
	tools := cmp.Or(strings.Join(r.Tools, ", "), "none")

	about := fmt.Sprintf("%s; skills: %s; tools: %s", access, skills, tools)
	p.Row(fmt.Sprintf("%-12s", r.Name), cmp.Or(r.Harness, "any worker"), about)
}

// with returns the role after a change. An empty list takes all away, and one that is not given changes nothing.
func (r Role) with(change Role) Role {
	r.Name = strings.ToLower(change.Name)
	r.Harness = cmp.Or(change.Harness, r.Harness)
	r.Prompt = cmp.Or(strings.TrimSpace(change.Prompt), r.Prompt)
	r.Writes = cmp.Or(change.Writes, r.Writes)
	if change.Skills != nil {
		r.Skills = change.Skills
	}
	if change.Tools != nil {
		r.Tools = change.Tools
	}
	return r
}

// Check reports the names in a role that lead nowhere, and the tools that no role may have.
func (r Role) Check(tools action.Catalogue, skills Library, issues *fault.Issues) {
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
		tool := tools.Find(name)
		if tool == nil {
			issues.Add(at, "there is no tool %s%s", schema.Quote(name), text.Suggest(name, tools.Names()))
			continue
		}
		if !MayBeGiven(tool.Spec) {
			issues.Add(at, "the tool %s is not one for a mission's agents", tool.Tool())
		}
	}
}

// MayBeGiven reports whether a role may have a tool. Tools run outside the runner, so none may start programs or reach
// past the project.
func MayBeGiven(tool action.Spec) bool {
	isAdministration := tool.PersonOnly || tool.Tier == action.Admin || tool.Category == action.Setup
	return !isAdministration && !tool.Piped && !tool.NotForRoles
}

// NotAName is the fault of a word that IsName refuses.
const NotAName = "may hold up to 64 small letters and digits, with single dashes between them"

// IsName reports whether a word can name a skill, a role or a phase. Each is also a file's name.
func IsName(word string) bool {
	return len(word) <= 64 && regexp.MustCompile(`^[a-z0-9]+([-_][a-z0-9]+)*$`).MatchString(word)
}
