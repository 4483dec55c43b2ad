package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// judge runs the checks that are data, and returns the guards that apply. A
// rollback is not judged: it restores a tree that was, and must stay possible.
func judge(ctx context.Context, ws *workspace.Workspace, ch *change) ([]config.Check, error) {
	if ch.method == history.Rollback || len(ch.steps) == 0 {
		return nil, nil
	}
	verdict, err := runChecks(ctx, ws, *ch)
	if ch.passed = verdict.Passed; err != nil {
		return nil, err
	}
	return verdict.Guards, refusal(*ch, slices.Concat(verdict.Findings, guard.Untrusted(ws.Repo, verdict.Guards)))
}

func runChecks(ctx context.Context, ws *workspace.Workspace, ch change) (check.Verdict, error) {
	policy, err := Policy(ctx, ws)
	snapshot := capture(ctx, ws.Repo, ws.Config, ch.judged(), worktree{action.Shim(ctx, ws), tree.At(ws.Repo.Root)})
	snapshot.Parts = ch.parts
	return check.Run(snapshot, union(policy, ch.checks)), err
}

// capture returns the snapshot that checks judge.
func capture(ctx context.Context, repo git.Repo, cfg config.Config, steps []tree.Step, source check.Source) *check.Snapshot {
	s := check.Capture(steps, source)
	s.Look = func(packages []osv.Package) (osv.Report, error) {
		from, err := advisories(repo, cfg)
		return osv.Look(ctx, from, packages), err
	}
	return s
}

func refusal(ch change, findings []fault.Finding) error {
	switch {
	case len(findings) == 0:
		return nil
	case ch.method.Seals():
		return fault.Refuse(findings).WithHint("Nothing was recorded, and your edits are still in the tree. Put each finding right, then try again.")
	default:
		return fault.Refuse(findings).WithHint("Nothing was written. Put each finding right, then send the whole change again.")
	}
}

func runGuards(ctx context.Context, ws *workspace.Workspace, ch change, guards []config.Check) ([]check.Result, error) {
	verdict, err := inCopy(ctx, ws, ch.judged(), guards, func(scratch *guard.Copy) error {
		// The slow pass holds no lock. The second makes the copy one instant of the tree.
		if err := scratch.Mirror(ctx); err != nil {
			return err
		}
		return Alone(ctx, ws, func() error { return scratch.Mirror(ctx) })
	})
	return verdict.Passed, cmp.Or(err, refusal(ch, verdict.Findings))
}

func inCopy(ctx context.Context, ws *workspace.Workspace, steps []tree.Step, guards []config.Check, fill func(*guard.Copy) error) (check.Verdict, error) {
	if ws.Origin.Surface == workspace.HTTP {
		return check.Verdict{}, fault.New(fault.Refused, "this change needs the guard %s, and no command runs for a caller over HTTP", guards[0].Name()).WithHint("Make it in a clone of your own.")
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
	return scratch.Run(ctx, steps, guards)
}

// worktree is the caller's tree as a check.Source.
type worktree struct {
	c    *action.Call
	tree *tree.Tree
}

func (w worktree) List(under string) ([]string, error) { return w.c.Repo.Files(w.c.Ctx, under) }

func (w worktree) Read(path string) (tree.File, error) { return w.tree.Observe(path) }

func (w worktree) Has(path string) (bool, error) { return w.tree.Has(path) }
