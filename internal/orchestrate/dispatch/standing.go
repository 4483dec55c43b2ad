package dispatch

import (
	"cmp"
	"context"
	"os"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
)

// ShortID is the id that people see and type: its task's, or its own if it has no task.
func (a Assignment) ShortID() string { return record.Short(cmp.Or(a.Task, a.ID)) }

func shortIDOf(assignment *record.Record) string {
	return record.Short(cmp.Or(assignment.Get(record.ForTask), assignment.ID))
}

// LastAttempt returns the assignment that `belay dispatch retry` would repeat for a task, if it is of the sort that the
// task needs now: a review while it is in review, and else the work.
func LastAttempt(ws *workspace.Workspace, tx *store.Tx, t *record.Record) (a Assignment, found bool, err error) {
	needed := Assign
	if t.IsInReview() {
		needed = Review
	}

	r, err := latestOfIntent(tx, t.ID, needed)
	if err != nil || r == nil {
		return Assignment{}, false, err
	}
	return Of(ws, tx, r), true, nil
}

// WasDispatched reports whether `belay dispatch retry` has work on a task to repeat, once that is sent back.
func WasDispatched(tx *store.Tx, taskID string) (bool, error) {
	r, err := latestOfIntent(tx, taskID, Assign)
	return r != nil, err
}

// HasPassed reports whether `belay dispatch land --accept` would take a task's work.
func HasPassed(ws *workspace.Workspace, tx *store.Tx, t *record.Record) (bool, error) {
	mission, err := missionOf(tx, t)
	if err != nil {
		return false, err
	}
	return hasPassed(ws, tx, t, mission)
}

// IsManual reports whether a person starts its worker.
func (a Assignment) IsManual() bool { return a.order.Manual }

// HasResultFile reports whether the worker of a live assignment has left a result.
func (a Assignment) HasResultFile() bool {
	_, err := os.Stat(a.Result)
	return err == nil
}

// LacksDispatcher reports whether it was read as running, and no process looks after it now.
func (a Assignment) LacksDispatcher(ctx context.Context, ws *workspace.Workspace) bool {
	needsOne := a.isLive() && a.isInClone(ws.Clone) && !a.order.Manual
	return needsOne && runLock(ws.Repo, a.ID).IsFree(ctx)
}

// Price returns that of its model, by the name that its harness gave or else the one that it was asked for by.
func (a Assignment) Price(cfg config.Config) (config.Price, bool) {
	if price, found := cfg.PriceOf(a.actor.Model); found {
		return price, true
	}
	return cfg.PriceOf(a.order.Model)
}
