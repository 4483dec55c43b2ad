package memory

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// activeNotes selects the active notes, expired or not.
func activeNotes(order string) store.Query {
	kinds, args := store.In(record.NoteKind("").Choices())
	return store.Query{Where: "status = 'active' AND kind IN " + kinds, Args: args, Order: order}
}

// liveNotes selects those that have not expired, oldest first.
func liveNotes(tx *store.Tx) store.Query {
	return activeNotes("born, id").And("expires > ?", tx.Micros())
}

// eachActive visits the active notes, newest first, one in memory at a time.
func eachActive(tx *store.Tx, latest int, visit func(*record.Record) error) error {
	q := activeNotes("born DESC")
	q.Limit = latest
	ids, err := tx.IDs(q)
	for i := 0; i < len(ids) && err == nil; i++ {
		var r *record.Record
		if r, err = tx.Load(ids[i]); err == nil {
			err = visit(r)
		}
	}
	return err
}

func listNotes(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[record.Item], error) {
	return action.ListItems(tx, activeNotes("born DESC"), in)
}
