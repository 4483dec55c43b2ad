package worker

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/platform/proc"
)

// ForSetup returns what runs a worktree's set-up in a job's runner, and among that job's processes.
func ForSetup(j Job) proc.Runner {
	return func(ctx context.Context, command proc.Command) (proc.Outcome, error) {
		setup := j
		setup.Dir = command.Dir
		setup.Env = slices.Concat(j.Env, command.Env)
		setup.Timeout = command.Timeout
		return Exec(ctx, command.Args, nil, setup)
	}
}
