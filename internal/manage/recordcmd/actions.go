// Package recordcmd holds the verbs that work on every kind of record.
package recordcmd

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the record actions.
func Actions() []*action.Action {
	verb := func(name string, effect action.Effect, summary string, args ...string) action.Spec {
		return action.Spec{Name: "record." + name, Summary: summary, Category: action.Memory, Tier: action.Standard, Effect: effect, Args: args}
	}
	getSpec := verb("get", action.Reads, "Read one record in full, with its comments and links.", "id")
	getSpec.Tier = action.Core
	return []*action.Action{
		action.Define(getSpec, action.Reading(get)),
		action.Define(verb("find", action.Reads, "List records by kind, status, tag, author or provenance, newest first."), action.Reading(find)),
		action.Define(verb("create", action.Adds, "Create a record of any kind.", "kind", "title"), create),
		action.Define(verb("update", action.Replaces, "Set fields of a record, or append to its body.", "id"), action.Writing(update)),
		action.Define(verb("transition", action.Replaces, "Move a record to another status.", "id", "status"), action.Writing(transition)),
		action.Define(verb("remove", action.Replaces, "Take a record out of lists and search. It can be restored.", "id"), action.Writing(remove)),
		action.Define(verb("restore", action.Adds, "Bring back a removed record.", "id"), action.Writing(restore)),
		action.Define(verb("link", action.Adds, "Link one record to another, such as a task to its prerequisite.", "id", "to"), action.Writing(link)),
		action.Define(verb("unlink", action.Replaces, "Remove a link between two records.", "id", "to"), action.Writing(unlink)),
		action.Define(verb("history", action.Reads, "List every write to a record, newest first.", "id"), action.Reading(history)),
		action.Define(verb("trace", action.Reads, "Follow a record's links, in both directions.", "id"), action.Reading(trace)),
	}
}
