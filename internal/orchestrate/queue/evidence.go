package queue

import (
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/session/review"
)

// RunOf is a review.QueueReader.
func RunOf(ws *workspace.Workspace, tx *store.Tx, task string) (*review.QueueRun, error) {
	q, err := Current(ws, tx)
	if err != nil {
		return nil, err
	}
	return q.runOf(task), nil
}

func (q Queue) runOf(task string) *review.QueueRun {
	run := &review.QueueRun{Guards: []review.QueueGuard{}}
	if hold, isHeld := q.Hold(task); isHeld {
		run.Held = hold.Reason
		run.Output = hold.Evidence
		return run
	}

	at := slices.IndexFunc(q.Entries, func(e Entry) bool { return e.Task == task })
	if at < 0 {
		return nil
	}
	tested := q.Entries[at]
	run.Digest = tested.Source.Digest

	// A batch's results are with its last commit.
	last := slices.IndexFunc(q.Entries[at:], func(e Entry) bool { return e.Tested == Alone })
	if tested.Tested == InBatch && last >= 0 {
		run.InBatch = true
		tested = q.Entries[at+last]
	}

	for _, result := range tested.Checks {
		if result.Exit != nil {
			run.Guards = append(run.Guards, review.QueueGuard{Result: result})
		}
	}
	return run
}
