// Package recordcmd holds the verbs that work on every kind of record.
package recordcmd

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Verbs are the record actions, with what they need from other capabilities.
type Verbs struct {
	// Stale reports whether the code that a record describes has changed.
	Stale func(*action.Call, *store.Tx, *record.Record) (bool, error)
	// Status returns the status that a word means and, if that is one, the project's own name for it.
	Status func(tx *store.Tx, word string) (status, name string, err error)
	// Curate lets a new note in, or not, and calls then with the id of the note that says it.
	Curate func(c *action.Call, kind *record.Kind, values record.Values, then func(tx *store.Tx, id string) error) error
}

// Actions returns the record actions.
func (v Verbs) Actions() []*action.Action {
	verb := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: "record." + name, Summary: summary, Category: action.Memory, Tier: action.Standard, Effect: effect, Args: args}
	}
	get := verb("get", action.Reads, "Read one record in full, with its comments and links.", "id")
	get.Tier = action.Core
	return []*action.Action{
		action.Define(get, action.Reading(v.get)),
		action.Define(verb("find", action.Reads, "List records by kind, status, tag, author or provenance, newest first."), action.Reading(find)),
		action.Define(verb("create", action.Adds, "Create a record of any kind.", "kind", "title"), v.create),
		action.Define(verb("update", action.Replaces, "Set fields of a record, or append to its body.", "id"), action.Writing(v.update)),
		action.Define(verb("transition", action.Replaces, "Move a record to another status.", "id", "status"), action.Writing(v.transition)),
		action.Define(verb("remove", action.Replaces, "Take a record out of lists and search. It can be restored.", "id"), action.Writing(v.remove)),
		action.Define(verb("restore", action.Adds, "Bring back a removed record.", "id"), action.Writing(v.restore)),
		action.Define(verb("link", action.Adds, "Link one record to another, such as a task to its prerequisite.", "id", "to"), action.Writing(v.link)),
		action.Define(verb("unlink", action.Replaces, "Remove a link between two records.", "id", "to"), action.Writing(v.unlink)),
		action.Define(verb("history", action.Reads, "List every write to a record, newest first.", "id"), action.Reading(history)),
		action.Define(verb("trace", action.Reads, "Follow a record's links, in both directions.", "id"), action.Reading(trace)),
	}
}
