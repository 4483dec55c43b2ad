// Package recordcmd holds the `belay record` actions, which read, write and link records of any kind.
//
// They go through the same rules as a kind's own actions, so a claim or a person's review cannot be bypassed here.
package recordcmd

import (
	"github.com/belay-dev/belay/internal/action"
)

// Actions returns the record actions.
func Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name:       "record.get",
			Summary:    "Read one record in full, with its comments and links.",
			Category:   action.Memory,
			Tier:       action.Core,
			Effect:     action.Reads,
			Args:       []string{"id"},
			OverHTTP:   true,
			ShowsTasks: true,
		}, action.Reading(get)),
		action.Define(action.Spec{
			Name:     "record.find",
			Summary:  "List records by kind, status, tag, author or provenance, newest first.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			OverHTTP: true,
		}, action.Reading(find)),
		action.Define(action.Spec{
			Name:     "record.create",
			Summary:  "Create a record of any kind.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"kind", "title"},
			OverHTTP: true,
		}, create),
		action.Define(action.Spec{
			Name:     "record.update",
			Summary:  "Set fields of a record, or append to its body.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Writing(update)),
		action.Define(action.Spec{
			Name:     "record.transition",
			Summary:  "Move a record to another status.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "status"},
			OverHTTP: true,
		}, action.Writing(transition)),
		action.Define(action.Spec{
			Name:       "record.settle",
			Summary:    "End a conflict by keeping one of its sides. For people only.",
			Category:   action.Memory,
			Tier:       action.Admin,
			Effect:     action.Replaces,
			Args:       []string{"id", "field", "side"},
			Waives:     action.Moves, // each side has passed the rules in its own clone
			PersonOnly: true,
			OverHTTP:   true,
		}, action.Writing(settle)),
		action.Define(action.Spec{
			Name:     "record.remove",
			Summary:  "Take a record out of lists and search. It can be restored.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Writing(remove)),
		action.Define(action.Spec{
			Name:     "record.restore",
			Summary:  "Bring back a removed record.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Writing(restore)),
		action.Define(action.Spec{
			Name:     "record.link",
			Summary:  "Link one record to another, such as a task to its prerequisite.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Adds,
			Args:     []string{"id", "to"},
			OverHTTP: true,
		}, action.Writing(link)),
		action.Define(action.Spec{
			Name:     "record.unlink",
			Summary:  "Remove a link between two records.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Replaces,
			Args:     []string{"id", "to"},
			OverHTTP: true,
		}, action.Writing(unlink)),
		action.Define(action.Spec{
			Name:     "record.history",
			Summary:  "List every write to a record, newest first.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(history)),
		action.Define(action.Spec{
			Name:     "record.trace",
			Summary:  "Follow a record's links, in both directions.",
			Category: action.Memory,
			Tier:     action.Standard,
			Effect:   action.Reads,
			Args:     []string{"id"},
			OverHTTP: true,
		}, action.Reading(trace)),
	}
}
