package mission

import (
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/pause"
	"github.com/belay-dev/belay/internal/platform/git"
)

// persist runs an assignment, and again after each usage limit and after its first silence. All of those runs are one
// attempt at the phase, in the same files.
func (a *attempt) persist(
	ctx context.Context, run dispatch.PhaseRun, repo git.Repo, b briefing, before string,
) (dispatch.PhaseResult, error) {
	waiter := pause.Waiter{Repo: a.ws.Repo, Began: time.Now(), Patience: a.ws.Config.Dispatch.LimitWait}
	wentSilent := false

	var result dispatch.PhaseResult
	for {
		if err := a.awaitWorker(waiter, run); err != nil {
			return result, err
		}

		var err error
		result, err = run.Run(a.held, a.ws)
		if err != nil {
			return result, err
		}
		a.book(run, result, a.skillsGiven(ctx, b.skills, repo, before))

		_, isOverBudget := a.mission.terms.Budget.Exceeded(a.mission.Spent)
		isFirstSilence := result.Cause == dispatch.Silence && !wentSilent
		if isOverBudget || result.Cause != dispatch.UsageLimit && !isFirstSilence {
			return result, a.failureOf(b.role.Name, result)
		}

		wentSilent = wentSilent || isFirstSilence
		if err := a.checkpoint(ctx); err != nil {
			return result, err
		}
	}
}

// awaitWorker returns once the run's worker is not at its usage limit.
func (a *attempt) awaitWorker(waiter pause.Waiter, run dispatch.PhaseRun) error {
	err := waiter.Await(a.held, run.Worker.Kind(), func(p pause.Pause) {
		emit(a.ws.Console, progress{name: a.step.Name, status: "paused", detail: p.String()})
	})
	if _, isTooLong := errors.AsType[pause.TooLongError](err); isTooLong {
		return blockedError{err} // another cycle would only meet it again
	}
	if err != nil {
		return errHalted
	}
	return nil
}
