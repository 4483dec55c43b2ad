package dispatch

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/pause"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// retryRounds is how often a retry works on a task while its reviews send it back, as `dispatch run` does by default.
const retryRounds = 3

type retryInput struct {
	assignmentInput
	terms
}

func retry(c *action.Call, in retryInput) (report, error) {
	return repeat(c.Ctx, c.Workspace, in, "", inBackground(c.Spec.Name, c.Input))
}

type rerouteInput struct {
	retryInput
	To string `json:"to" is:"required word" doc:"The other worker"`
}

func reroute(c *action.Call, in rerouteInput) (report, error) {
	return repeat(c.Ctx, c.Workspace, in.retryInput, in.To, inBackground(c.Spec.Name, c.Input))
}

// repeatLock is held while a retry or a reroute sees to a task.
func repeatLock(repo git.Repo, taskID string) supervisor.Lock {
	return supervisor.Lock(statedir.Of(repo).RepeatLock(taskID))
}

// repeat makes a new attempt on an assignment's terms, by another worker if one is named.
func repeat(
	ctx context.Context, ws *workspace.Workspace, in retryInput, to string, background supervisor.Command,
) (report, error) {
	if err := Reap(ctx, ws); err != nil {
		return report{}, err
	}
	a, err := loadToRepeat(ctx, ws, in.ID)
	if err != nil {
		return report{}, err
	}
	if err := a.refuseIfPhase(); err != nil {
		return report{}, err
	}
	if a.isLive() && to == "" {
		return report{}, fault.New(fault.Conflict, "the attempt at %s is still %s", a.ShortID(), a.Status).
			WithHint("Wait for it, or reroute it.")
	}

	req, err := newRequest(ws, a.inputToRepeat(in.terms, to))
	if err != nil {
		return report{}, err
	}
	if req.detaches(ws) {
		out := newReport()
		out.Detached = true
		return out, background.Detach(ws.Caller, ws.Repo)
	}

	// From before the old attempt ends, other dispatchers know that the task is seen to. Without the lock, the worst
	// is that they do not wait for it.
	if unlock, err := repeatLock(ws.Repo, a.Task).Take(ctx, time.Second); err == nil {
		defer unlock()
	}
	if err := a.makeWay(ctx, ws, to); err != nil {
		return report{}, err
	}
	if ws.DryRun {
		return newReport(), nil // the old attempt was not really stopped, and would be in the way
	}

	if a.Cause == UsageLimit && to == "" { // whoever asks for this thinks that the limit is over
		if err := pause.End(ctx, ws.Repo, a.order.Kind, time.Now()); err != nil {
			return report{}, err
		}
	}

	out, err := req.dispatch(ctx, ws)
	return req.conclude(ctx, ws, out, err)
}

// inputToRepeat returns the input of a dispatch with the assignment's terms.
func (a Assignment) inputToRepeat(t terms, to string) runInput {
	t.Timeout = cmp.Or(t.Timeout, a.order.Timeout)

	// The lists are never nil, which would stand for the project's.
	in := runInput{
		To:       []string{},
		ReviewBy: append([]string{}, a.order.Reviewers...),
		Intent:   a.Intent,
		Question: a.record.Get(record.Body),
		Thread:   a.order.Thread,
		Reason:   a.order.Reason,
		Rounds:   retryRounds,
		Manual:   a.order.Manual && to == "",
		terms:    t,
	}
	if name := cmp.Or(to, a.Worker); name != manualWorker {
		in.To = []string{name}
	}

	if a.Task != "" {
		in.IDs = []string{a.Task}
	} else if a.Intent == Consult {
		in.Question = a.record.Text()
	}
	return in
}

// makeWay stops an attempt that still runs, or reopens the task that it has blocked.
func (a Assignment) makeWay(ctx context.Context, ws *workspace.Workspace, to string) error {
	if a.isLive() {
		_, err := a.cancel(ctx, ws, "rerouted to "+to)
		return err
	}
	if a.Status != record.Blocked {
		return nil
	}

	return ws.Update(ctx, func(tx *store.Tx) error {
		t, err := tx.Load(a.Task)
		if err != nil {
			return err
		}
		if t != nil && t.Standing() == record.Blocked {
			tx.Edit(t).Move(record.Open, tx.Now)
		}
		return nil
	})
}

func loadToRepeat(ctx context.Context, ws *workspace.Workspace, name string) (Assignment, error) {
	var a Assignment
	err := ws.View(ctx, func(tx *store.Tx) error {
		r, err := findToRepeat(tx, name)
		if err != nil {
			return err
		}
		a = Of(ws, tx, r)
		return nil
	})
	return a, err
}

// findToRepeat is find, but takes a task for its latest assignment of the sort that it needs now.
func findToRepeat(tx *store.Tx, name string) (*record.Record, error) {
	latest, err := find(tx, name)
	if err != nil {
		return nil, err
	}
	t, err := tx.Load(latest.Get(record.ForTask))
	if err != nil {
		return nil, err
	}
	namesAssignment := strings.HasPrefix(latest.ID, strings.ToLower(name))
	if t == nil || namesAssignment {
		return latest, nil
	}

	needed := Assign
	if t.IsInReview() {
		needed = Review
	}
	fitting, err := latestOfIntent(tx, t.ID, needed)
	if err != nil {
		return nil, err
	}
	return cmp.Or(fitting, latest), nil
}
