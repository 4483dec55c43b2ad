package workspace

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// Caller is the agent or person for whom Belay acts.
type Caller struct {
	oplog.Actor
	Parent    string   // the id of the agent that started this one
	Ancestors []string // the ids of the agents under whose leases it may write
	Basis     string   // what the identity rests on, in words
	Hooked    bool     // its harness tells Belay of its edits
	Assigned  string   // the id of the assignment that it works on, if it was dispatched
	Role      string   // that it plays in a mission
	Skills    []string // of that role
}

// Under reports whether the caller is the agent or one of its subagents.
func (c Caller) Under(agent string) bool {
	return c.ID == agent || slices.Contains(c.Ancestors, agent)
}

// Place is one worktree of one clone.
type Place struct {
	Worktree string
	Clone    string
}

// PlaceOf returns where a lease or a change was made.
func PlaceOf(r *record.Record) Place {
	return Place{Worktree: r.Get(record.Worktree), Clone: r.Get(record.Clone)}
}

// String returns the place as the store's tables hold it.
func (p Place) String() string { return p.Worktree + "@" + p.Clone }

// Made reports whether a lease or a change was made here.
func (p Place) Made(r *record.Record) bool { return PlaceOf(r) == p }

// Where names a record's worktree for someone who stands here: with its clone, if that is another.
func (p Place) Where(r *record.Record) string { return p.Shorten(PlaceOf(r).String()) }

// Shorten takes this place's clone off the name of a place.
func (p Place) Shorten(name string) string { return strings.TrimSuffix(name, "@"+p.Clone) }
