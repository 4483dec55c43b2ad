package memory

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// noteStatus is input that names a status which a note can have.
type noteStatus string

// Choices implements schema.Chooser.
func (noteStatus) Choices() []string {
	return []string{
		record.Active, record.Proposed, record.Pending, record.Expired, record.Superseded, record.Archived,
		record.Rejected,
	}
}

type listInput struct {
	Kind   record.NoteKind `json:"kind" doc:"Only this kind"`
	Status noteStatus      `json:"status" doc:"Default: active"`
	Tag    string          `json:"tag" is:"word" doc:"A tag that it has"`
	action.Paging
}

func listNotes(_ *action.Call, tx *store.Tx, in listInput) (action.List[record.Item], error) {
	return action.ListItems(tx, notesMatching(tx, in), in.Paging)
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
