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
	if err != nil {
		return nil, err
	}
	barred, err := isBarred(best.List(record.Paths))
	if err != nil || !barred {
		return best, err
	}

	// A free task is seldom far from the front, so the pages start small.
	q := Ready(tx)
	q.Offset = 1
	for q.Limit = 8; q.Offset < store.CountCap; q.Limit *= 2 {
		ids, err := tx.IDs(q)
		if err != nil {
			return nil, err
		}
		free, err := firstFree(tx, ids, isBarred)
		if err != nil || free != nil {
			return free, err
		}

		if len(ids) < q.Limit {
			break
		}
		q.Offset += q.Limit
	}
	return best, nil
}

// firstFree returns the first of some tasks whose paths are not barred, or nil.
func firstFree(tx *store.Tx, ids []string, isBarred func([]string) (bool, error)) (*record.Record, error) {
	load := tx.Loader(ids)
	for _, id := range ids {
		task, err := load(id)
		if err != nil {
			return nil, err
		}
		barred, err := isBarred(task.List(record.Paths))
		if err != nil || !barred {
			return task, err
		}
	}
	return nil, nil
}
