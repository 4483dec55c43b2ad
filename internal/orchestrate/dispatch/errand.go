package dispatch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/session/review"
)

// Errand is a run whose sender has the worktree, writes the brief, and judges what comes of it.
type Errand struct {
	Title, Task, Role string
	Skills            []string // those of its role
	Attempt           int
	Worker            worker.Worker
	Repo              git.Repo
	Before            string     // a commit of its files at the start; without one its changes are thrown away, and it is no author
	Job               worker.Job // but for what each assignment has of its own
	// Brief is called as the worker, with the place for its result.
	Brief func(own *action.Call, tx *store.Tx, a Assignment) (string, error)
	// Equip may put files beside the brief.
	Equip func(dir string) error
}

// Return is how an errand ended.
type Return struct {
	Assignment
	Answer  string // all that it said at its end
	Verdict review.Ruling
}

// Send runs an errand as an assignment, to its end. ctx ends the worker, and c outlasts it.
func Send(ctx context.Context, c *action.Call, e Errand) (Return, error) {
	a, unlock, err := e.offer(c.Ctx, c.Workspace)
	defer unlock()
	if err != nil {
		return Return{}, err
	}
	prompt, err := action.Reading(e.Brief)(a.asWorker(c.Ctx, c.Workspace), a)
	if err == nil {
		err = a.station(c.Ctx, c.Workspace, e.Repo, prompt)
	}
	if err == nil && e.Equip != nil {
		err = e.Equip(filepath.Dir(a.Brief))
	}
	var out worker.Outcome
	if e.Job.Prompt = prompt; err != nil {
		out.Report = harness.Report{Fault: "never started: " + err.Error()}
	} else {
		out = a.run(ctx, c, e.Worker, e.Job)
	}
	said, _ := a.readResult(c.Console) // settle reports that
	said = cmp.Or(said, &result{})
	a, err = desk{}.settle(c.Ctx, c.Workspace, a, out)
	return Return{a, worker.Clean(said.Summary + "\n" + out.Answer), said.Verdict}, err
}

func (e Errand) offer(ctx context.Context, ws *workspace.Workspace) (a Assignment, unlock func(), err error) {
	unlock = func() {}
	err = ws.Update(ctx, func(tx *store.Tx) error {
		d := job{intent: Phase, worker: e.Worker, order: order{Timeout: e.Job.Timeout, Role: e.Role, Skills: e.Skills}}.draft(ws, tx)
		d.SetText(e.Title)
		d.Set(record.ForTask, e.Task)
		d.Set(record.Attempt, strconv.Itoa(e.Attempt))
		d.Set(record.Worktree, e.Repo.Worktree)
		d.Set(record.Base, e.Before)
		r, err := tx.Saved(d)
		if err != nil {
			return err
		}
		a = Of(ws, tx, r)
		held, err := watch(ctx, ws.Repo, a.ID, 0) // before anyone can see it
		if held != nil {
			unlock = held
		}
		return err
	})
	return a, unlock, err
}

// Reap settles the assignments of this clone whose dispatcher has died, and ends their processes.
func Reap(ctx context.Context, ws *workspace.Workspace) error {
	_, err := desk{}.reap(ctx, ws, "", false)
	return err
}

// Log returns the brief and the output of an assignment, if they are in this clone.
func Log(repo git.Repo, id string) (brief, output string, found bool) {
	told, err := os.ReadFile(filepath.Join(folder(repo, id), briefFile))
	said, logErr := os.ReadFile(filepath.Join(folder(repo, id), worker.LogFile))
	return string(told), string(said), cmp.Or(err, logErr) == nil
}

func (a Assignment) checkIsOwn() error {
	if a.Intent != Phase {
		return nil
	}
	return fault.New(fault.Conflict, "assignment %s is part of a mission", record.Short(a.ID)).WithHint("`belay mission cancel` stops that, and `belay mission resume` tries again.")
}
