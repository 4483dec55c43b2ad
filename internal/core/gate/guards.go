package gate

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// guardProof says which change the guards have passed, with their evidence.
type guardProof struct {
	digest string
	passed []check.Result
}

// runGuards runs guards on a change that the checks have judged, and refuses it if one fails. The caller does not hold
// the lock.
func runGuards(ctx context.Context, ws *workspace.Workspace, ch *change, guards []config.Check) (guardProof, error) {
	judged, err := ch.view.forGuards(ctx)
	if err != nil {
		return guardProof{}, err
	}

	verdict, err := runInCopy(ctx, ws, "", judged, guards)
	if err != nil {
		return guardProof{}, err
	}
	if len(verdict.Findings) > 0 {
		return guardProof{}, refuseChange(ch, verdict.Findings)
	}
	return guardProof{digest: ch.digest, passed: verdict.Passed}, nil
}

// runInCopy runs one or more trusted guards on a tree. The task is the one whose work they judge, if that is not the
// workspace's own.
func runInCopy(
	ctx context.Context, ws *workspace.Workspace, task string, judged guard.Tree, guards []config.Check,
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
	return guard.Run(ctx, ws.Repo, judged, guards, runner)
}
