package gate

import (
	"context"
	"slices"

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

// judge runs the checks that are data, and refuses a change that has findings. The verdict names the guards that are
// still to run. A rollback is not judged: it restores a tree that was, and must stay possible.
func judge(ctx context.Context, ws *workspace.Workspace, ch *change) (check.Verdict, error) {
	if ch.method == history.Rollback || len(ch.steps) == 0 {
		return check.Verdict{}, nil
	}

	verdict, err := runChecks(ctx, ws, ch)
	if err != nil {
		return check.Verdict{}, err
	}

	findings := slices.Concat(verdict.Findings, guard.Untrusted(ws.Repo, verdict.Guards))
	if len(findings) > 0 {
		return check.Verdict{}, refuseChange(ch, findings)
	}
	return verdict, nil
}

// runChecks runs the policy's checks, and the change's own, on the worktree as it would be.
func runChecks(ctx context.Context, ws *workspace.Workspace, ch *change) (check.Verdict, error) {
	policy, err := Policy(ctx, ws)
	if err != nil {
		return check.Verdict{}, err
	}

	source := newWorktreeSource(ctx, ws.Repo)
	defer source.tree.Close()

	snapshot := newSnapshot(ws.Repo, ws.Config, ch.judgedSteps(), source)
	snapshot.Parts = ch.branchParts
	return check.Run(ctx, snapshot, withChecks(policy, ch.checks)), nil
}

// FindingsAfter returns what some checks that are data would find in the worktree after some steps.
func FindingsAfter(ctx context.Context, repo git.Repo, steps []tree.Step, checks []config.Check) []fault.Finding {
	source := newWorktreeSource(ctx, repo)
	defer source.tree.Close()

	return check.Run(ctx, check.NewSnapshot(steps, source), checks).Findings
}

// newSnapshot returns a snapshot on which checks of every kind can run.
func newSnapshot(repo git.Repo, cfg config.Config, steps []tree.Step, source check.Source) *check.Snapshot {
	snapshot := check.NewSnapshot(steps, source)
	snapshot.Advisories = func(ctx context.Context, packages []osv.Package) (osv.Report, error) {
		from, err := advisorySource(repo, cfg)
		if err != nil {
			return osv.Report{}, err
		}
		return osv.Look(ctx, from, packages), nil
	}
	return snapshot
}

func refuseChange(ch *change, findings []fault.Finding) error {
	refusal := fault.Refuse(findings)
	if ch.method.Seals() {
		return refusal.WithHint(
			"Nothing was recorded, and your edits are still in the tree. Put each finding right, then try again.")
	}
	return refusal.WithHint("Nothing was written. Put each finding right, then send the whole change again.")
}

// worktreeSource is the caller's tree as a check.Source.
type worktreeSource struct {
	repo git.Repo
	tree *tree.Whole
}

func newWorktreeSource(ctx context.Context, repo git.Repo) worktreeSource {
	return worktreeSource{repo: repo, tree: tree.WholeOf(ctx, repo)}
}

// List implements check.Source.
func (w worktreeSource) List(ctx context.Context, under string) ([]string, error) {
	return w.repo.Files(ctx, under)
}

// Read implements check.Source.
func (w worktreeSource) Read(_ context.Context, path string) (tree.File, error) {
	return w.tree.Observe(path)
}

// Has implements check.Source.
func (w worktreeSource) Has(_ context.Context, path string) (bool, error) {
	return w.tree.Has(path)
}
