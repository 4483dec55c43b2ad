package app

import (
	"encoding/json"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/mission"
	"github.com/belay-dev/belay/internal/orchestrate/role"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Described is something that has a JSON Schema.
type Described struct {
	Name     string          `json:"name"`
	Kind     string          `json:"kind"` // action, record or file
	Title    string          `json:"title"`
	Category action.Category `json:"category,omitempty"`
	Tier     action.Tier     `json:"tier,omitempty"`

	description string
	input       func() schema.Type
}

// Print implements term.Printer.
func (d Described) Print(p *term.Page) { p.Line("%-18s  %-6s  %s", d.Name, d.Kind, d.Title) }

// describe lists all that has a schema.
func describe(actions action.Catalogue) []Described {
	var all []Described
	for _, act := range actions {
		all = append(all, describeAction(act))
	}
	for _, kind := range record.Kinds() {
		all = append(all, describeKind(kind))
	}

	return append(all,
		describeFile("config", "The settings in "+config.Path, schema.For[config.Config]),
		describeFile("recipe", "A file in .belay/recipes", schema.For[mission.Recipe]),
		describeFile("team", "A file in .belay/teams", schema.For[role.Team]),
	)
}

func describeAction(act *action.Action) Described {
	return Described{
		Name:        act.Name,
		Kind:        "action",
		Title:       act.Summary,
		Category:    act.Category,
		Tier:        act.Tier,
		description: act.Description(),
		input:       act.Input,
	}
}

func describeKind(kind *record.Kind) Described {
	isShown := func(f *record.Field) bool { return !f.Internal || !f.Managed }
	return Described{
		Name:        kind.Name,
		Kind:        "record",
		Title:       kind.Doc,
		description: kind.Doc,
		input:       func() schema.Type { return kind.Schema(isShown) },
	}
}

func describeFile(name, title string, input func() schema.Type) Described {
	return Described{Name: name, Kind: "file", Title: title, description: title, input: input}
}

type schemaInput struct {
	Name   string `json:"name" is:"word" doc:"An action, a kind of record, config, recipe or team"`
	Query  string `json:"query" doc:"Find actions by what they do, in plain words"`
	Brief  bool   `json:"brief" doc:"List only the names of the actions that agents may run"`
	Limit  int    `json:"limit" is:"min=1 max=1000 default=1000" doc:"The most names to list"`
	Offset int    `json:"offset" is:"min=0" doc:"How many names to skip"`
}

// Check implements action.Checker.
func (in *schemaInput) Check(issues *fault.Issues) {
	if in.Name != "" && in.Query != "" {
		issues.Add("query", "cannot be given with a name")
	}
}

type document struct{ *jsonschema.Schema }

func (d document) Print(p *term.Page) {
	data, _ := json.MarshalIndent(d.Schema, "", "  ") // a schema always encodes
	p.Text(string(data))
}

func showSchema(c *action.Call, in schemaInput) (term.Printer, error) {
	paging := action.Paging{Limit: in.Limit, Offset: in.Offset}
	switch {
	case in.Query != "":
		return action.PageOf(searchActions(c.Catalogue, in.Query), paging), nil
	case in.Name == "" && in.Brief:
		return overviewOf(c.Catalogue), nil
	case in.Name == "":
		return action.PageOf(describe(c.Catalogue), paging), nil
	}

	name := strings.ToLower(in.Name)
	if act := c.Catalogue.Find(name); act != nil {
		name = act.Name
	}

	var names []string
	for _, d := range describe(c.Catalogue) {
		if d.Name == name {
			return document{d.input().Document(name, d.description)}, nil
		}
		names = append(names, d.Name)
	}
	return nil, fault.New(fault.NotFound, "there is no schema %s%s", schema.Quote(in.Name), text.Suggest(name, names)).
		WithHint("`belay schema` lists them, and `belay schema --query WORDS` finds an action by what it does.")
}
