package task

import (
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Best returns the best ready task whose paths no other agent's lease keeps from the caller. If there is none such,
// it returns the best of all, or nil.
func Best(ws *workspace.Workspace, tx *store.Tx) (*record.Record, error) {
	best, err := tx.First(Ready(tx))
	if err != nil || best == nil || len(best.List(record.Paths)) == 0 {
		return best, err
	}
	isBarred, err := lease.Bars(ws, tx)
	if err != nil || !isBarred(best.List(record.Paths)) {
		return best, err
	}

	q := Ready(tx)
	q.Limit = store.CountCap
	ids, err := tx.IDs(q)
	if err != nil {
		return nil, err
	}

	load := tx.Loader(ids)
	for _, id := range ids {
		task, err := load(id)
		if err != nil || !isBarred(task.List(record.Paths)) {
			return task, err
		}
	}
	return best, nil
}
