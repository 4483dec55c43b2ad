package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// entryKind is input that says what an entry is.
type entryKind string

// The kinds that are found in settings.
const (
	server entryKind = "mcp"
	skill  entryKind = "skill"
	hook   entryKind = "hook"
)

// Choices implements schema.Chooser.
func (entryKind) Choices() []string {
	return []string{"tool", "capability", string(server), string(skill), string(hook)}
}

// entry is one thing that an agent can use.
type entry struct {
	ID      string    `json:"id,omitempty"` // empty if it was found in settings, and is not registered
	Of      entryKind `json:"of"`
	Name    string    `json:"name"`
	About   string    `json:"about,omitempty"`
	Command string    `json:"command,omitempty"`
	Paths   []string  `json:"paths"` // where it is
}

func (e entry) Print(p *term.Page) {
	details := []string{text.Clip(e.About, 120), text.Clip(e.Command, 120), text.Some(e.Paths, 3)}
	details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
	p.Row(fmt.Sprintf("%-10s", e.Of), e.Name, strings.Join(details, "; "))
}

func (e entry) isNamed(name string) bool { return fsx.Fold(e.Name) == fsx.Fold(name) }

func (e entry) isSameAs(other entry) bool { return e.Of == other.Of && e.isNamed(other.Name) }

// matches reports whether the entry is of a kind. Without a kind, all entries match.
func (e entry) matches(kind entryKind) bool { return kind == "" || e.Of == kind }

func registered(tx *store.Tx) ([]entry, error) {
	records, err := tx.Records(store.Of(record.Tool, record.Active))
	if err != nil {
		return nil, err
	}

	var entries []entry
	for _, r := range records {
		entries = append(entries, entry{
			ID:      r.ID,
			Of:      entryKind(r.Get(record.Sort)),
			Name:    r.Get(record.Title),
			About:   r.Get(record.Body),
			Command: r.Get(record.Command),
			Paths:   r.List(record.Paths),
		})
	}
	return entries, nil
}

// register saves an entry. If it is registered already, it keeps what the new one leaves out.
func register(tx *store.Tx, e entry) (entry, error) {
	draft, err := draftFor(tx, e)
	if err != nil {
		return entry{}, err
	}
	e.About = cmp.Or(e.About, draft.Base.Get(record.Body))
	e.Command = cmp.Or(e.Command, draft.Base.Get(record.Command))

	draft.Set(record.Title, e.Name)
	draft.Set(record.Sort, string(e.Of))
	draft.Set(record.Body, e.About)
	draft.Set(record.Command, e.Command)
	draft.Add(record.Paths, e.Paths...)

	e.ID = draft.Base.ID
	e.Paths = append([]string{}, draft.List(record.Paths)...)
	return e, nil
}

// draftFor edits the record of an entry, or creates one.
func draftFor(tx *store.Tx, e entry) (*record.Draft, error) {
	entries, err := registered(tx)
	if err != nil {
		return nil, err
	}

	i := slices.IndexFunc(entries, e.isSameAs)
	if i < 0 {
		return tx.Create(record.Tool), nil
	}

	r, err := tx.Load(entries[i].ID)
	if err != nil {
		return nil, err
	}
	return tx.Edit(r), nil
}

type listInput struct {
	Of entryKind `json:"of" doc:"Only entries of this sort"`
	action.Paging
}

func list(c *action.Call, tx *store.Tx, in listInput) (action.List[entry], error) {
	entries, err := registered(tx)
	if err != nil {
		return action.List[entry]{}, err
	}

	for _, found := range scanSettings(c.Console, c.Repo, false) {
		if !slices.ContainsFunc(entries, found.isSameAs) {
			entries = append(entries, found)
		}
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return !e.matches(in.Of) })
	return action.PageOf(entries, in.Paging), nil
}

type addInput struct {
	Name    string    `json:"name" is:"required word" doc:"What it is called"`
	About   string    `json:"about" doc:"What it is for, and when to use it"`
	Of      entryKind `json:"of" is:"default=tool" doc:"What it is"`
	Command string    `json:"command" is:"line" doc:"How to run it; Belay never does"`
	Paths   []string  `json:"paths" is:"pattern" doc:"Where it is"`
}

func add(_ *action.Call, tx *store.Tx, in addInput) (entry, error) {
	return register(tx, entry{Of: in.Of, Name: in.Name, About: in.About, Command: in.Command, Paths: in.Paths})
}

type removeInput struct {
	Name string    `json:"name" is:"required word" doc:"What it is called"`
	Of   entryKind `json:"of" doc:"What it is, if several have the name"`
}

func remove(_ *action.Call, tx *store.Tx, in removeInput) (entry, error) {
	entries, err := registered(tx)
	if err != nil {
		return entry{}, err
	}
	meant, err := pick(entries, in.Name, in.Of)
	if err != nil {
		return entry{}, err
	}

	r, err := tx.Load(meant.ID)
	if err != nil {
		return entry{}, err
	}
	tx.Edit(r).Set(record.Status, record.Archived)
	return meant, nil
}

// pick returns the entry with a name. The kind is needed only if entries of several kinds have that name.
func pick(entries []entry, name string, kind entryKind) (entry, error) {
	var names []string
	var found []entry
	for _, e := range entries {
		names = append(names, e.Name)
		if e.isNamed(name) && e.matches(kind) {
			found = append(found, e)
		}
	}

	if len(found) == 0 {
		suggestion := text.Suggest(name, names)
		return entry{}, fault.New(fault.NotFound, "nothing is registered as %s%s", schema.Quote(name), suggestion)
	}
	if slices.ContainsFunc(found, func(e entry) bool { return e.Of != found[0].Of }) {
		return entry{}, fault.Issues{{Path: "of", Message: "is needed, since several entries have that name"}}.Err()
	}
	return found[0], nil
}

type discoverInput struct {
	User bool `json:"user" doc:"Also look in your own settings, outside the repository"`
	Save bool `json:"save" doc:"Register the project's, so that search finds them and other clones know them"`
}

// Check implements action.Checker.
func (in *discoverInput) Check(issues *fault.Issues) {
	if in.User && in.Save {
		issues.Add("save", "cannot be given with user: your own settings stay on this machine")
	}
}

func discover(c *action.Call, in discoverInput) (action.List[entry], error) {
	if in.User && c.Origin.IsServed() {
		return action.List[entry]{}, workspace.OutOfReach("user", "your home folder")
	}

	entries := scanSettings(c.Console, c.Repo, in.User)
	if in.Save {
		err := c.Update(c.Ctx, func(tx *store.Tx) error { return registerAll(tx, entries) })
		if err != nil {
			return action.List[entry]{}, err
		}
	}
	return action.List[entry]{Items: entries, Total: len(entries)}, nil
}

// registerAll registers entries, and replaces each with what was saved.
func registerAll(tx *store.Tx, entries []entry) error {
	for i, e := range entries {
		saved, err := register(tx, e)
		if err != nil {
			return err
		}
		entries[i] = saved
	}
	return nil
}
