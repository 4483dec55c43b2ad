package mission

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// GuardRunner implements that of workspace.Rules. A guard runs the code that it judges, so it gets the strictest runner
// of the phases that this code may have come from.
func GuardRunner(ctx context.Context, ws *workspace.Workspace, task string) (proc.Runner, error) {
	var used []runner.Name
	err := ws.View(ctx, func(tx *store.Tx) error {
		tasks, err := tasksAtHand(ws, tx)
		if err != nil {
			return err
		}
		if task != "" {
			tasks = append(tasks, task)
		}
		used, err = runnersUsedFor(tx, tasks)
		return err
	})
	if err != nil {
		return nil, err
	}

	name := runner.Strictest(used)
	if name == runner.Local {
		return nil, nil
	}
	if err := checkRunner(ctx, ws, name); err != nil {
		e := *fault.From(err)
		e.Message = "guards run on this work only in the runner that it was done in, and " + e.Message
		return nil, &e
	}

	user, err := config.LoadUser()
	if err != nil {
		return nil, err
	}
	dir, _ := config.UserDir() // without one, it only remembers nothing
	return runner.ForGuards(name, user.Runners, dir), nil
}

// tasksAtHand returns the task that the caller was dispatched for, and the one whose lane it is in. What a call says
// of its task does not count, since an agent chooses that.
func tasksAtHand(ws *workspace.Workspace, tx *store.Tx) ([]string, error) {
	var tasks []string
	if ws.Caller.Assigned != "" {
		assignment, err := tx.Load(ws.Caller.Assigned)
		if err != nil {
			return nil, err
		}
		if assignment != nil && assignment.Get(record.ForTask) != "" {
			tasks = append(tasks, assignment.Get(record.ForTask))
		}
	}

	lanes, err := worktree.Lanes(ws, tx)
	if err != nil {
		return nil, err
	}
	for _, lane := range lanes {
		if lane.Worktree == ws.Repo.Worktree {
			tasks = append(tasks, lane.Task)
		}
	}
	return tasks, nil
}

// runnersUsedFor returns where the phases of some tasks' missions have run, on whichever machine.
func runnersUsedFor(tx *store.Tx, tasks []string) ([]runner.Name, error) {
	var used []runner.Name
	for _, task := range tasks {
		missions, err := tx.Records(store.Belonging(task, record.Mission))
		if err != nil {
			return nil, err
		}

		for _, m := range missions {
			phases, err := readPhases(tx, m.ID)
			if err != nil {
				return nil, err
			}
			for _, p := range phases {
				used = append(used, p.Runner)
			}
		}
	}
	return used, nil
}
