package review

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

type attestInput struct {
	ID     string `json:"id" is:"required word" doc:"The task"`
	Reason string `json:"reason" is:"required line" doc:"Why it needs no further review"`
	Digest string `json:"digest" is:"hex" doc:"That of the files which you read; exit 4 if they have changed since"`
}

// attest closes a task with a round that waives its review.
func attest(c *action.Call, tx *store.Tx, in attestInput) (Outcome, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return Outcome{}, err
	}
	if err := task.CheckPresent(); err != nil {
		return Outcome{}, err
	}
	w, err := workToWaive(c.Ctx, c.Workspace, tx, task)
	if err != nil {
		return Outcome{}, err
	}
	if err := w.checkDigest(in.Digest); err != nil {
		return Outcome{}, err
	}

	round := addRound(tx, c.Clone, task, w, record.Waived, record.Done)
	round.Set(record.Reason, in.Reason)
	return saveRound(tx, task, round, w)
}

// workToWaive returns the work that is in review, or else what submitting the task would hand in.
func workToWaive(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) (work, error) {
	if task.IsInReview() {
		s, err := loadSubmission(ctx, ws, tx, task)
		if err != nil {
			return work{}, err
		}
		return s.work, nil
	}

	last, err := Latest(tx, task)
	if err != nil {
		return work{}, err
	}
	return collectWork(ctx, ws, tx, task, last, nil)
}
