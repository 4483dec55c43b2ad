package dispatch

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

type assignmentInput struct {
	ID string `json:"id" is:"required word" doc:"A task, or one of its assignments"`
}

type cancelInput struct {
	assignmentInput
	Reason string `json:"reason" is:"line" doc:"Why"`
}

func cancel(c *action.Call, in cancelInput) (Assignment, error) {
	a, err := load(c.Ctx, c.Workspace, in.ID)
	if err != nil {
		return Assignment{}, err
	}
	if err := a.refuseIfPhase(); err != nil {
		return Assignment{}, err
	}
	return a.cancel(c.Ctx, c.Workspace, in.Reason)
}

// cancel says so in the store, where the dispatcher sees it, and waits for the worker to be gone.
func (a Assignment) cancel(ctx context.Context, ws *workspace.Workspace, reason string) (Assignment, error) {
	a, err := a.edit(ctx, ws, func(_ *store.Tx, d *record.Draft) error {
		if err := mayCancel(ws.Caller, d.Base); err != nil {
			return err
		}
		markEnded(d, record.Cancelled, withDetail("cancelled by "+ws.Caller.Name, reason))
		return nil
	})
	if err != nil || ws.DryRun {
		return a, err
	}
	if !a.isInClone(ws.Clone) {
		ws.Warn("it runs in another clone, whose dispatcher stops it once it learns of this")
		return a, nil
	}

	unlock, err := runLock(ws.Repo, a.ID).Take(ctx, store.LockWait)
	if errors.Is(err, fsx.ErrBusy) {
		const message = "the attempt at %s is cancelled, but its dispatcher has not let go of it for %s"
		return a, fault.New(fault.Locked, message, a.ShortID(), store.LockWait).WithHint("Try again.")
	}
	if err != nil {
		return a, err
	}
	defer unlock()

	return settle(ctx, ws, a, worker.Outcome{})
}

func mayCancel(caller workspace.Caller, assignment *record.Record) error {
	id := shortIDOf(assignment)
	status := assignment.Get(record.Status)
	if status != record.Cancelled && record.Assignment.Finished(status) {
		return fault.New(fault.Conflict, "the attempt at %s has ended as %s", id, status)
	}

	author := assignment.AuthorName()
	isAuthor := caller.Name == author || caller.Under(assignment.First.Actor.ID)
	if !caller.Person && !isAuthor {
		return fault.New(fault.Conflict, "the attempt at %s is %s's to stop, or a person's", id, author)
	}
	return nil
}
