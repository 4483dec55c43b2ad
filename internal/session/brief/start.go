package brief

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type startInput struct {
	Task   string   `json:"task" is:"word" doc:"Claim this task"`
	Next   bool     `json:"next" doc:"Claim the best ready task"`
	Paths  []string `json:"paths" is:"pattern" doc:"Files, folders or globs that you will work on"`
	Budget int      `json:"budget" is:"min=100 max=1000000 default=6000" doc:"The most bytes in the brief"`
}

// Check implements action.Checker.
func (in *startInput) Check(issues *fault.Issues) {
	if in.Next && in.Task != "" {
		issues.Add("next", "cannot be given with task")
	}
}

func (in *startInput) asksForTask() bool { return in.Next || in.Task != "" }

type started struct {
	briefing
	Task *record.Item `json:"task"`
}

func start(c *action.Call, in startInput) (started, error) {
	transact := c.View
	if in.asksForTask() {
		transact = c.Update
	}

	var out started
	err := transact(c.Ctx, func(tx *store.Tx) error {
		t, err := taskToStart(c.Workspace, tx, in)
		hasClaimed := t != nil && in.asksForTask()
		if len(in.Paths) > 0 && !hasClaimed { // this holds for a claim that failed, too
			c.Warn("paths are leased only when start claims a task; `belay lease take` leases them without one")
		}
		if err != nil {
			return err
		}

		if t != nil {
			out.Task = new(t.Item(tx.Now))
		}
		out.briefing, err = compose(c.Ctx, c.Workspace, tx, t, in.Paths, in.Budget)
		return err
	})
	if err != nil {
		return started{}, err
	}

	lease.MarkStart(c.Workspace)
	noteAsTold(c.Ctx, c.Workspace, out.briefing)
	return out, nil
}

// taskToStart returns the task that the caller will work on, or nil if there is none. It claims one, and leases its
// paths, only if the caller asked for one.
func taskToStart(ws *workspace.Workspace, tx *store.Tx, in startInput) (*record.Record, error) {
	t, err := namedOrHeldTask(ws.Caller, tx, in.Task)
	if err != nil || !in.asksForTask() {
		return t, err
	}

	if t == nil {
		t, err = task.Best(ws, tx)
		if err != nil {
			return nil, err
		}
	}
	if t == nil {
		ws.Warn("no task is ready; `belay task ready --explain` says what the others wait for")
		return nil, nil
	}
	return claimWithPaths(ws, tx, t, in.Paths)
}

// claimWithPaths claims a task, leases what is free of its own paths and some others, and returns it as it then is.
func claimWithPaths(ws *workspace.Workspace, tx *store.Tx, t *record.Record, paths []string) (*record.Record, error) {
	if _, err := task.Claim(ws.Caller, ws.Config, tx, t, 0); err != nil {
		return nil, err
	}

	want := lease.Request{Paths: slices.Concat(t.List(record.Paths), paths), Task: t.ID}
	if err := lease.TakeFree(ws, tx, want); err != nil {
		return nil, err
	}

	if err := tx.Seal(); err != nil {
		return nil, err
	}
	return tx.Load(t.ID)
}

// namedOrHeldTask returns the named task, or else the one that the caller holds, or nil.
func namedOrHeldTask(caller workspace.Caller, tx *store.Tx, name string) (*record.Record, error) {
	id, err := tx.CurrentTask(name, caller.ID)
	if err != nil || id == "" {
		return nil, err
	}
	return tx.Load(id)
}
