// Package gate writes sets of files as transactions. A change is planned
// against the tree, staged in a journal, committed as one op, and only then
// renamed into place. docs/architecture.md derives that order.
package gate

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Gate is the write gate, with what it needs from other capabilities.
type Gate struct {
	// MayWrite refuses files that the caller may not change.
	MayWrite func(c *action.Call, tx *store.Tx, files []string) error
}

// Actions returns the actions on files and changes.
func (g Gate) Actions() []*action.Action {
	return []*action.Action{
		action.Define(action.Spec{
			Name: "change.apply", Category: action.Files, Tier: action.Core, Effect: action.Replaces,
			Summary: "Write a set of files, all or nothing, without overwriting other agents' work.",
			Help: "Give each file its content, edits, delete or mode. To replace or delete a file, name its base, unless you last read or wrote " +
				"it through Belay. If it has changed since, your version is merged in, or refused with the other side's diff.",
		}, g.apply),
		action.Define(action.Spec{
			Name: "change.rollback", Category: action.Files, Tier: action.Standard, Effect: action.Replaces, Args: []string{"digest"},
			Summary: "Restore the files of one change, unless one of them has changed since.",
			Help:    "A rollback is a change of its own, so it can be rolled back too.",
		}, g.rollback),
		action.Define(action.Spec{
			Name: "change.status", Category: action.Files, Tier: action.Standard,
			Summary: "List recent changes, and the files that were changed outside the gate.",
		}, status),
		action.Define(action.Spec{
			Name: "file.read", Category: action.Files, Tier: action.Core, Args: []string{"path"},
			Summary: "Read a file. That version becomes your base for replacing it.",
		}, read),
	}
}
