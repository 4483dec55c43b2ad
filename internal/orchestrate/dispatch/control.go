package dispatch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

type assignmentInput struct {
	ID string `json:"id" is:"required word" doc:"An assignment, or a task for its latest one"`
}

type cancelInput struct {
	assignmentInput
	Reason string `json:"reason" is:"line" doc:"Why"`
}

// cancel says so in the store, where the dispatcher sees it, and waits for the worker to be gone.
func (d desk) cancel(c *action.Call, in cancelInput) (Assignment, error) {
	a, err := load(c.Ctx, c.Workspace, in.ID)
	if err := cmp.Or(err, a.checkIsOwn()); err != nil {
		return a, err
	}
	a, err = a.edit(c.Ctx, c.Workspace, func(_ *store.Tx, run *record.Draft) error {
		switch status, by := run.Get(record.Status), run.Base.AuthorName(); {
		case status != record.Cancelled && record.Assignment.Finished(status):
			return fault.New(fault.Conflict, "assignment %s has ended as %s", record.Short(a.ID), status)
		case !c.Caller.Person && c.Caller.Name != by && !c.Caller.Under(run.Base.First.Actor.ID):
			return fault.New(fault.Conflict, "assignment %s is %s's to stop, or a person's", record.Short(a.ID), by)
		}
		end(run, record.Cancelled, "cancelled by "+c.Caller.Name+strings.TrimSuffix(": "+in.Reason, ": "))
		return nil
	})
	if err != nil || c.DryRun {
		return a, err
	} else if !a.isOf(c.Workspace) {
		c.Warn("it runs in another clone, whose dispatcher stops it once it learns of this")
		return a, nil
	}
	unlock, err := watch(c.Ctx, c.Repo, a.ID, store.LockWait)
	if errors.Is(err, fsx.ErrBusy) {
		return a, fault.New(fault.Locked, "assignment %s is cancelled, but its dispatcher has not let go of it for %s", record.Short(a.ID), store.LockWait).WithHint("Try again.")
	}
	if err != nil {
		return a, err
	}
	defer unlock()
	return d.settle(c.Ctx, c.Workspace, a, worker.Outcome{})
}

type retryInput struct {
	assignmentInput
	terms
}

func (d desk) retry(c *action.Call, in retryInput) (report, error) { return d.again(c, in, "") }

type rerouteInput struct {
	retryInput
	To string `json:"to" is:"required word" doc:"The other worker"`
}

func (d desk) reroute(c *action.Call, in rerouteInput) (report, error) {
	return d.again(c, in.retryInput, in.To)
}

// again makes a new attempt on an assignment's terms, by another worker if one is named.
func (d desk) again(c *action.Call, in retryInput, to string) (report, error) {
	if _, err := d.reap(c.Ctx, c.Workspace, "", false); err != nil {
		return report{}, err
	}
	a, err := action.Reading(toRepeat)(c, in.ID)
	switch err := cmp.Or(err, a.checkIsOwn()); {
	case err != nil:
		return report{}, err
	case a.isLive() && to == "":
		return report{}, fault.New(fault.Conflict, "assignment %s is still %s", record.Short(a.ID), a.Status).WithHint("Wait for it, or reroute it.")
	}
	run := runInput{
		To: []string{cmp.Or(to, a.Worker)}, ReviewBy: append([]string{}, a.order.Reviewers...), Intent: a.Intent, Question: a.record.Get(record.Body),
		Thread: a.order.Thread, Reason: a.order.Reason, Rounds: 3, Manual: a.order.Manual && to == "", terms: in.terms,
	}
	if run.Timeout = cmp.Or(in.Timeout, a.order.Timeout); run.To[0] == manual {
		run.To = []string{}
	}
	if a.Task != "" {
		run.IDs = []string{a.Task}
	} else if a.Intent == Consult {
		run.Question = a.record.Text()
	}
	unlock := func() {}
	defer func() { unlock() }()
	return d.dispatch(c, run, func() error {
		// From before the old attempt ends, other dispatchers know that the task is in good hands.
		if held, _ := fsx.Lock(c.Ctx, repeating(c.Repo, a.Task), fsx.For(time.Second)); held != nil { // at worst, they do not wait for it
			unlock = held
		}
		if a.isLive() {
			_, err = d.cancel(c, cancelInput{assignmentInput{a.ID}, "rerouted to " + to})
		} else if a.Status == record.Blocked {
			err = c.Update(c.Ctx, func(tx *store.Tx) error {
				task, err := tx.Load(a.Task)
				if task != nil && task.Standing() == record.Blocked {
					tx.Edit(task).Move(record.Open, tx.Now)
				}
				return err
			})
		}
		return err
	})
}

// toRepeat takes a task for its latest assignment of the sort that it needs now.
func toRepeat(c *action.Call, tx *store.Tx, id string) (Assignment, error) {
	r, err := find(tx, id)
	if err != nil {
		return Assignment{}, err
	}
	task, err := tx.Load(r.Get(record.ForTask))
	if task == nil || strings.HasPrefix(r.ID, strings.ToLower(id)) {
		return Of(c.Workspace, tx, r), err
	}
	needed := Assign
	if task.IsInReview() {
		needed = Review
	}
	all, err := tx.Records(store.Belonging(task.ID, record.Assignment))
	if i := slices.IndexFunc(all, func(r *record.Record) bool { return Intent(r.Get(record.Intent)) == needed }); i >= 0 {
		r = all[i]
	}
	return Of(c.Workspace, tx, r), err
}

func repeating(repo git.Repo, task string) string {
	return statedir.Of(repo).RepeatLock(task)
}

// isRepeated reports whether a retry or a reroute is seeing to a task.
func isRepeated(ctx context.Context, repo git.Repo, task string) bool {
	if _, err := os.Stat(repeating(repo, task)); err != nil {
		return false
	}
	unlock, err := fsx.Lock(ctx, repeating(repo, task), fsx.For(0))
	if unlock != nil {
		unlock()
	}
	return errors.Is(err, fsx.ErrBusy)
}

type harvestInput struct {
	ID string `json:"id" is:"word" doc:"An assignment, or a task for its latest one. Default: all"`
}

func (d desk) harvest(c *action.Call, in harvestInput) (list action.List[Assignment], err error) {
	if in.ID != "" {
		a, err := load(c.Ctx, c.Workspace, in.ID)
		if in.ID = a.ID; err != nil {
			return list, err
		} else if !a.isLive() {
			return list, fault.New(fault.Conflict, "assignment %s has ended as %s, so a result no longer counts", record.Short(a.ID), a.Status).
				WithHint("`belay dispatch retry %s` makes a new attempt.", record.Short(a.ID))
		}
	}
	settled, err := d.reap(c.Ctx, c.Workspace, in.ID, true)
	list = action.List[Assignment]{Items: append([]Assignment{}, settled...), Total: len(settled)}
	if i := slices.IndexFunc(settled, func(a Assignment) bool { return a.Status != record.Succeeded && !a.isLive() }); i >= 0 && err == nil {
		err = settled[i].failure()
	}
	if err != nil && list.Total > 0 {
		err = action.Partial{Done: list, Cause: err}
	} else if in.ID != "" && list.Total == 0 && err == nil {
		err = fault.New(fault.NotFound, "assignment %s has no result to harvest yet", record.Short(in.ID)).WithHint("`belay dispatch show %s` says where it stands.", record.Short(in.ID))
	}
	return list, err
}

// reap settles this clone's assignments that nobody looks after, or one of them. A manual one waits until it is asked for and has a result, or until its time is up.
func (d desk) reap(ctx context.Context, ws *workspace.Workspace, only string, asked bool) (settled []Assignment, failure error) {
	live, err := action.Reading(func(c *action.Call, tx *store.Tx, _ struct{}) ([]Assignment, error) { return Live(c.Workspace, tx) })(action.Shim(ctx, ws), struct{}{})
	for _, a := range live {
		if !a.isOf(ws) || only != "" && a.ID != only || a.order.Manual && !asked && !a.isOverdue(time.Now()) {
			continue
		}
		unlock, err := watch(ctx, ws.Repo, a.ID, 0)
		if errors.Is(err, fsx.ErrBusy) {
			continue
		}
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		out, ended, err := a.unwatched(ctx, ws)
		if ended && !ws.DryRun {
			a, err = d.settle(ctx, ws, a, out)
		}
		if unlock(); ended && err == nil {
			settled = append(settled, a)
		}
		failure = cmp.Or(failure, err)
	}
	return settled, cmp.Or(err, failure)
}

// unwatched says whether, and how, a worker that no dispatcher looks after has ended.
func (a Assignment) unwatched(ctx context.Context, ws *workspace.Workspace) (out worker.Outcome, ended bool, err error) {
	if !a.order.Manual && !ws.DryRun {
		worker.Stop(a.ID) // or else it might still be writing
	}
	res, err := a.readResult(ws.Console)
	said, viewErr := action.Reading(ownRound)(action.Shim(ctx, ws), a)
	switch {
	case res != nil || said.Record != nil:
		return out, true, viewErr
	case !a.order.Manual:
		return worker.Outcome{Report: harness.Report{Fault: "went with its dispatcher"}}, true, viewErr
	case time.Now().After(a.At.Add(a.order.Timeout)):
		return worker.Outcome{Report: harness.Report{Fault: "left no result within " + a.order.Timeout.String()}, TimedOut: true}, true, viewErr
	}
	return out, false, cmp.Or(err, viewErr)
}

func (a Assignment) failure() error {
	return fault.New(fault.Failed, "%s's assignment %s ended as %s: %s", a.Worker, record.Short(a.ID), a.Status, text.Clip(a.Summary, 300)).
		WithHint("`belay dispatch show %s` has its log. `belay dispatch retry` and `reroute` try again.", record.Short(a.ID))
}
