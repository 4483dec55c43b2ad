package dispatch

import (
	"context"
	"fmt"
	"strconv"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/ports"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// carryOut takes an assignment from its offer to its end. Ending ctx stops only the worker, which is still accounted
// for. Also after a failure, it returns the assignment as it stands.
func (o offer) carryOut(ctx context.Context, ws *workspace.Workspace, m *meter) (Assignment, error) {
	uninterrupted := context.WithoutCancel(ctx)

	a, prompt, err := prepare(ctx, ws, o.Assignment)
	if err != nil && ctx.Err() != nil {
		return a.settleStopped(uninterrupted, ws, worker.NeverStarted(err))
	}
	if err != nil {
		return settle(uninterrupted, ws, a, worker.NeverStarted(err))
	}
	if a.order.Manual {
		return a, nil
	}

	j := worker.Job{Runner: runner.New(runner.Local, config.Runners{}, ""), Prompt: prompt}
	out := m.run(ctx, o, j, func(ctx context.Context, j worker.Job) worker.Outcome {
		return a.runWorker(ctx, ws, o.worker, j)
	})
	if ctx.Err() == nil {
		return settle(uninterrupted, ws, a, out)
	}
	return a.settleStopped(uninterrupted, ws, out)
}

// settleStopped ends an assignment that was interrupted.
func (a Assignment) settleStopped(
	ctx context.Context,
	ws *workspace.Workspace,
	out worker.Outcome,
) (Assignment, error) {
	a, cancelErr := a.edit(ctx, ws, func(_ *store.Tx, d *record.Draft) error {
		markEnded(d, record.Cancelled, "its dispatcher was stopped")
		return nil
	})
	a, err := settle(ctx, ws, a, out) // what the worker holds is freed in any case
	if err != nil {
		return a, err
	}
	return a, cancelErr
}

// runWorker runs the worker in the assignment's worktree. It adds to the job what each assignment has of its own.
func (a Assignment) runWorker(
	ctx context.Context, ws *workspace.Workspace, w worker.Worker, j worker.Job,
) worker.Outcome {
	j.ID = a.ID
	j.Dir = a.Worktree
	j.GitDir = ws.Repo.CommonDir
	j.Kept = statedir.Of(ws.Repo).Run(a.ID)
	j.Timeout = a.order.Timeout
	j.Silence = ws.Config.Dispatch.Silence
	j.Env = append(j.Env,
		"BELAY_AGENT="+a.Agent,
		"BELAY_MODEL="+a.actor.Model,
		"BELAY_TASK="+a.Task,
		"BELAY_INTENT="+string(a.Intent),
		"BELAY_ATTEMPT="+strconv.Itoa(a.Attempt),
		"BELAY_BRIEF="+a.Brief,
		"BELAY_RESULT="+a.Result,
		ports.Variable(a.Port),
	)
	j.Started = func(pid int) { a.markStarted(context.WithoutCancel(ctx), ws, pid) }

	secrets := a.secrets(ws) // now, since the worker may delete their files
	return a.hideSecrets(ws, secrets, w.Run(ctx, j))
}

func (a Assignment) markStarted(ctx context.Context, ws *workspace.Workspace, pid int) {
	_, err := a.edit(ctx, ws, func(_ *store.Tx, d *record.Draft) error {
		if d.Get(record.Status) == record.Offered {
			d.Set(record.Status, record.Running)
			d.Add(record.Comments, fmt.Sprintf("Started as process %d.", pid))
		}
		return nil
	})
	if err != nil {
		ws.Warn("its start was not recorded: %v", err)
	}
}
