// Package inventory says what an agent has to work with: the project's tools and capabilities, and the machine's.
package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Actions returns the registry's actions, and env.
func Actions(version func() string) []*action.Action {
	spec := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Category: action.Memory, Tier: action.Standard, Effect: effect, Args: args}
	}
	context := spec("env", action.Reads, "Say where you are running: the machine, its toolchains, and Belay's version with its release notes.")
	context.Category, context.Anywhere = action.Setup, true
	return []*action.Action{
		action.Define(spec("registry.list", action.Reads, "List the project's tools and capabilities, with the MCP servers, skills and hooks in its settings.", "of"), action.Reading(list)),
		action.Define(spec("registry.add", action.Adds, "Register a tool or a capability, or describe one anew.", "name", "about"), action.Writing(add)),
		action.Define(spec("registry.remove", action.Replaces, "Take a tool or a capability out of the registry.", "name"), action.Writing(remove)),
		action.Define(spec("registry.discover", action.Adds, "Find the MCP servers, skills and hooks in the harnesses' settings. None is run."), discover),
		action.Define(context, func(c *action.Call, in envInput) (environment, error) { return env(c.Ctx, c.Workspace, in, version()) }),
	}
}

// sort is input that says what an entry is.
type sort string

// The sorts that are found in settings.
const (
	server sort = "mcp"
	skill  sort = "skill"
	hook   sort = "hook"
)

// Choices implements schema.Chooser.
func (sort) Choices() []string {
	return []string{"tool", "capability", string(server), string(skill), string(hook)}
}

type entry struct {
	ID      string   `json:"id,omitempty"` // without one, it was only found
	Of      sort     `json:"of"`
	Name    string   `json:"name"`
	About   string   `json:"about,omitempty"`
	Command string   `json:"command,omitempty"`
	Paths   []string `json:"paths"` // where it is
}

func (e entry) Print(p *term.Page) {
	parts := slices.DeleteFunc([]string{text.Clip(e.About, 120), text.Clip(e.Command, 120), text.Some(e.Paths, 3)}, func(s string) bool { return s == "" })
	p.Row(fmt.Sprintf("%-10s", e.Of), e.Name, strings.Join(parts, "; "))
}

func (e entry) is(other entry) bool {
	return e.Of == other.Of && fsx.Fold(e.Name) == fsx.Fold(other.Name)
}

func registered(tx *store.Tx) (entries []entry, err error) {
	records, err := tx.Records(store.Of(record.Tool, record.Active))
	for _, r := range records {
		entries = append(entries, entry{r.ID, sort(r.Get(record.Sort)), r.Get(record.Title), r.Get(record.Body), r.Get(record.Command), r.List(record.Paths)})
	}
	return entries, err
}

type listInput struct {
	Of sort `json:"of" doc:"Only entries of this sort"`
	action.Paging
}

func list(c *action.Call, tx *store.Tx, in listInput) (action.List[entry], error) {
	entries, err := registered(tx)
	for _, e := range found(c.Ctx, c.Workspace, false) {
		if !slices.ContainsFunc(entries, e.is) {
			entries = append(entries, e)
		}
	}
	return action.PageOf(slices.DeleteFunc(entries, func(e entry) bool { return in.Of != "" && e.Of != in.Of }), in.Paging), err
}

type addInput struct {
	Name    string   `json:"name" is:"required word" doc:"What it is called"`
	About   string   `json:"about" doc:"What it is for, and when to use it"`
	Of      sort     `json:"of" is:"default=tool" doc:"What it is"`
	Command string   `json:"command" is:"line" doc:"How to run it; Belay never does"`
	Paths   []string `json:"paths" is:"pattern" doc:"Where it is"`
}

func add(_ *action.Call, tx *store.Tx, in addInput) (entry, error) {
	return save(tx, entry{Of: in.Of, Name: in.Name, About: in.About, Command: in.Command, Paths: append([]string{}, in.Paths...)})
}

// save keeps what an entry of the same name has and the new one leaves out.
func save(tx *store.Tx, e entry) (entry, error) {
	entries, err := registered(tx)
	var d *record.Draft
	if i := slices.IndexFunc(entries, e.is); i < 0 || err != nil {
		d = tx.Create(record.Tool)
	} else if r, err := tx.Load(entries[i].ID); err != nil {
		return e, err
	} else {
		d, e.About, e.Command = tx.Edit(r), cmp.Or(e.About, entries[i].About), cmp.Or(e.Command, entries[i].Command)
	}
	d.Set(record.Title, e.Name)
	d.Set(record.Sort, string(e.Of))
	d.Set(record.Body, e.About)
	d.Set(record.Command, e.Command)
	d.Add(record.Paths, e.Paths...)
	e.ID, e.Paths = d.Base.ID, append([]string{}, d.List(record.Paths)...)
	return e, err
}

type removeInput struct {
	Name string `json:"name" is:"required word" doc:"What it is called"`
	Of   sort   `json:"of" doc:"What it is, if several have the name"`
}

func remove(_ *action.Call, tx *store.Tx, in removeInput) (entry, error) {
	entries, err := registered(tx)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return !e.is(entry{Of: cmp.Or(in.Of, e.Of), Name: in.Name}) })
	switch {
	case len(entries) == 0:
		return entry{}, cmp.Or(err, error(fault.New(fault.NotFound, "nothing is registered as %s%s", schema.Quote(in.Name), text.Suggest(in.Name, names))))
	case entries[0].Of != entries[len(entries)-1].Of:
		return entry{}, fault.Issues{{Path: "of", Message: "is needed, since several entries have that name"}}.Err()
	}
	r, err := tx.Load(entries[0].ID)
	if err == nil {
		tx.Edit(r).Set(record.Status, record.Archived)
	}
	return entries[0], err
}
