package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

type harvestInput struct {
	ID string `json:"id" is:"word" doc:"An assignment, or a task for its latest one. Default: all"`
}

func harvest(c *action.Call, in harvestInput) (action.List[Assignment], error) {
	only, err := oneToHarvest(c.Ctx, c.Workspace, in.ID)
	if err != nil {
		return action.List[Assignment]{}, err
	}

	isWanted := func(a Assignment) bool { return only.ID == "" || a.ID == only.ID }
	settled, err := settleUnsupervised(c.Ctx, c.Workspace, isWanted)
	out := action.List[Assignment]{Items: append([]Assignment{}, settled...), Total: len(settled)}
	if err == nil {
		err = firstFailure(settled)
	}

	switch {
	case err != nil && len(settled) > 0:
		return out, action.Partial{Done: out, Cause: err}
	case err != nil:
		return out, err
	case only.ID != "" && len(settled) == 0:
		id := only.ShortID()
		return out, fault.New(fault.NotFound, "the attempt at %s has no result to harvest yet", id).
			WithHint("`belay dispatch show %s` says where it stands.", id)
	}
	return out, nil
}

// oneToHarvest returns the live assignment that a name means, or the zero one for no name.
func oneToHarvest(ctx context.Context, ws *workspace.Workspace, name string) (Assignment, error) {
	if name == "" {
		return Assignment{}, nil
	}
	a, err := load(ctx, ws, name)
	if err != nil {
		return Assignment{}, err
	}

	if !a.isLive() {
		const message = "the attempt at %s has ended as %s, so a result no longer counts"
		return Assignment{}, fault.New(fault.Conflict, message, a.ShortID(), a.Status).
			WithHint("`belay dispatch retry %s` makes a new attempt.", a.ShortID())
	}
	return a, nil
}

func firstFailure(settled []Assignment) error {
	for _, a := range settled {
		if !a.isLive() && a.Status != record.Succeeded {
			return a.failure()
		}
	}
	return nil
}

// Reap settles the assignments of this clone whose dispatcher has died, and ends their processes. A manual one is left
// for `belay dispatch harvest`, until it is overdue.
func Reap(ctx context.Context, ws *workspace.Workspace) error {
	_, err := settleUnsupervised(ctx, ws, func(a Assignment) bool {
		return !a.order.Manual || a.isOverdue(time.Now())
	})
	return err
}

// settleUnsupervised settles the wanted assignments of this clone that nobody looks after. It tries them all, and
// returns those that it has settled with the first failure.
func settleUnsupervised(
	ctx context.Context, ws *workspace.Workspace, isWanted func(Assignment) bool,
) ([]Assignment, error) {
	var live []Assignment
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		live, err = Live(ws, tx)
		return err
	})
	if err != nil {
		return nil, err
	}

	var settled []Assignment
	var firstErr error
	for _, a := range live {
		if !a.isInClone(ws.Clone) || !isWanted(a) {
			continue
		}

		a, hasEnded, err := a.settleIfUnsupervised(ctx, ws)
		if err != nil && firstErr == nil {
			firstErr = err
		}
		if err == nil && hasEnded {
			settled = append(settled, a)
		}
	}
	return settled, firstErr
}

func (a Assignment) settleIfUnsupervised(
	ctx context.Context, ws *workspace.Workspace,
) (_ Assignment, hasEnded bool, err error) {
	unlock, err := runLock(ws.Repo, a.ID).Take(ctx, 0)
	if errors.Is(err, fsx.ErrBusy) {
		return a, false, nil
	}
	if err != nil {
		return a, false, err
	}
	defer unlock()

	out, hasEnded, err := a.unsupervisedOutcome(ctx, ws)
	if err != nil || !hasEnded || ws.DryRun {
		return a, hasEnded, err
	}
	a, err = settle(ctx, ws, a, out.WithTally(statedir.Of(ws.Repo).Run(a.ID)))
	return a, true, err
}

// unsupervisedOutcome says whether, and how, a worker that no dispatcher looks after has ended.
func (a Assignment) unsupervisedOutcome(
	ctx context.Context, ws *workspace.Workspace,
) (out worker.Outcome, hasEnded bool, err error) {
	if !a.order.Manual && !ws.DryRun {
		worker.Stop(a.ID) // or else it might still be writing
	}

	round, err := a.loadOwnRound(ctx, ws)
	if err != nil {
		return worker.Outcome{}, false, err
	}

	// A faulty result file ends nothing by itself, so that whoever runs a manual worker can correct it in time.
	_, hasResult, resultErr := a.readResult(ws.Console)
	switch {
	case hasResult || round.Record != nil:
		return worker.Outcome{}, true, nil
	case !a.order.Manual:
		return worker.Failed("went with its dispatcher"), true, nil
	case time.Now().After(a.At.Add(a.order.Timeout)):
		timedOut := worker.Failed("left no result within " + a.order.Timeout.String())
		timedOut.TimedOut = true
		return timedOut, true, nil
	default:
		return worker.Outcome{}, false, resultErr
	}
}
