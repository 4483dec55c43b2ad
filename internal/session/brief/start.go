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
	"github.com/belay-dev/belay/internal/platform/term"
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

type briefing struct {
	Brief  string `json:"brief"`
	Cursor string `json:"cursor"`
	Cut    bool   `json:"cut"`
}

func (b briefing) Print(p *term.Page) { p.Text(b.Brief) }

type started struct {
	briefing
	Task *record.Item `json:"task"`
}

func start(c *action.Call, in startInput) (out started, err error) {
	transact := c.View
	if in.Next || in.Task != "" {
		transact = c.Update
	}
	err = transact(c.Ctx, func(tx *store.Tx) error {
		task, err := takeUp(c.Workspace, tx, in)
		if len(in.Paths) > 0 && (task == nil || !in.Next && in.Task == "") {
			c.Warn("paths are leased only when start claims a task; `belay lease take` leases them without one")
		}
		if err != nil {
			return err
		}
		if task != nil {
			out.Task = new(task.Item(tx.Now))
		}
		out.briefing, err = compose(c.Ctx, c.Workspace, tx, task, in.Paths, in.Budget)
		return err
	})
	if err == nil {
		lease.Arrive(c.Workspace)
	}
	return out, err
}

// takeUp returns the task that the caller will work on, or nil. It claims one,
// and leases its paths, only if the caller asked for one.
func takeUp(ws *workspace.Workspace, tx *store.Tx, in startInput) (t *record.Record, err error) {
	if t, err = inHand(ws.Caller, tx, in.Task); err != nil || !in.Next && in.Task == "" {
		return t, err
	}
	if t == nil {
		if t, err = task.Best(tx); err == nil && t == nil {
			ws.Warn("no task is ready; `belay task ready --explain` says what the others wait for")
		}
	}
	if t == nil {
		return nil, err
	}
	if _, err := task.Claim(ws.Caller, ws.Config, tx, t, 0); err != nil {
		return nil, err
	}
	if err := lease.TakeFree(ws, tx, lease.Request{Paths: slices.Concat(t.List(record.Paths), in.Paths), Task: t.ID}); err != nil {
		return nil, err
	}
	if err := tx.Seal(); err != nil {
		return nil, err
	}
	return tx.Load(t.ID)
}

// inHand returns the named task, or else the one that the caller holds, or nil.
func inHand(caller workspace.Caller, tx *store.Tx, name string) (*record.Record, error) {
	id, err := tx.TaskInHand(name, caller.ID)
	if id == "" {
		return nil, err
	}
	return tx.Load(id)
}

type contextInput struct {
	Paths  []string `json:"paths" is:"pattern" doc:"Files, folders or globs. Default: your task's"`
	Since  string   `json:"since" is:"word" doc:"The cursor of an earlier reply"`
	Budget int      `json:"budget" is:"min=100 max=1000000 default=6000" doc:"The most bytes in the brief"`
}

// Check implements action.Checker.
func (in *contextInput) Check(issues *fault.Issues) {
	if _, ok := store.ParseCursor(in.Since); in.Since != "" && !ok {
		issues.Add("since", "is not a cursor that start or context returned")
	}
}

func briefOnly(c *action.Call, tx *store.Tx, in contextInput) (briefing, error) {
	if since, ok := store.ParseCursor(in.Since); ok {
		return news(c.Ctx, c.Workspace, tx, since, in.Paths, in.Budget)
	}
	task, err := inHand(c.Caller, tx, "")
	if err != nil {
		return briefing{}, err
	}
	return compose(c.Ctx, c.Workspace, tx, task, in.Paths, in.Budget)
}
