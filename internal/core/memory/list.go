package memory

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func listNotes(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[record.Item], error) {
	return action.ListItems(tx, activeNotes(), in)
}

// surveyInput is the input of the actions that go through all active notes.
type surveyInput struct {
	action.Paging
	Latest int  `json:"latest" is:"min=1" doc:"Look only at this many of the newest notes. Default: all"`
	DryRun bool `json:"dry_run" doc:"It changes nothing anyway"`
}

// eachActiveNote visits the active notes, expired or not, newest first. It keeps only one in memory at a time. A limit
// of 0 means all.
func eachActiveNote(tx *store.Tx, limit int, visit func(*record.Record) error) error {
	q := activeNotes()
	q.Limit = limit
	ids, err := tx.IDs(q)
	if err != nil {
		return err
	}

	for _, id := range ids {
		note, err := tx.Load(id)
		if err != nil {
			return err
		}
		if err := visit(note); err != nil {
			return err
		}
	}
	return nil
}
