package gate

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// guardProof says which change the guards have passed, with their evidence.
type guardProof struct {
	digest string
	passed []check.Result
}

// runGuards runs a change's guards in a copy of the worktree, and refuses it if one fails. The caller does not hold the
// lock.
func runGuards(ctx context.Context, ws *workspace.Workspace, ch *change, guards []config.Check) (guardProof, error) {
	mirror := func(scratch *guard.Copy) error {
		// The slow pass holds no lock. The second makes the copy one instant of the tree.
		if err := scratch.Mirror(ctx); err != nil {
			return err
		}
		return WithWorktreeLock(ctx, ws, func() error { return scratch.Mirror(ctx) })
	}

	verdict, err := runInCopy(ctx, ws, "", mirror, ch.judgedSteps(), guards)
	if err != nil {
		return guardProof{}, err
	}
	if len(verdict.Findings) > 0 {
		return guardProof{}, refuseChange(ch, verdict.Findings)
	}
	return guardProof{digest: ch.digest, passed: verdict.Passed}, nil
}

// runInCopy makes a scratch copy, has fill put the files into it, and runs one or more guards there. The task
// is the one whose work they judge, if that is not the workspace's own.
func runInCopy(
	ctx context.Context,
	ws *workspace.Workspace,
	task string,
	fill func(*guard.Copy) error,
	steps []tree.Step,
	guards []config.Check,
) (check.Verdict, error) {
	if ws.Origin.Surface == workspace.HTTP {
		return check.Verdict{}, fault.New(fault.Refused,
			"this change needs the guard %s, and no command runs for a caller over HTTP", guards[0].Name()).
			WithHint("Make it in a clone of your own.")
	}

	runner, err := ws.Terms.Rules.GuardRunner(ctx, ws, task)
	if err != nil {
		return check.Verdict{}, err
	}

	scratch, err := guard.NewCopy(ws.Repo)
	if err != nil {
		return check.Verdict{}, err
	}
	defer func() {
		if err := scratch.Remove(); err != nil {
			ws.Warn("the guards' copy of the tree could not be removed: %v", err)
		}
	}()

	if err := fill(scratch); err != nil {
		return check.Verdict{}, err
	}
	return scratch.Run(ctx, steps, guards, runner)
}
