package gate

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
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

// runChecks runs the policy's checks, and the change's own. Those that judge files see HEAD with the caller's lines and
// the change. That takes a look at the whole worktree, which a change without such checks is spared.
func runChecks(ctx context.Context, ws *workspace.Workspace, ch *change) (check.Verdict, error) {
	policy, err := Policy(ctx, ws)
	if err != nil {
		return check.Verdict{}, err
	}
	checks := WithChecks(policy, ch.checks)

	source := newWorktreeSource(ctx, ws.Repo)
	defer source.tree.Close()

	asWritten := newSnapshot(ws.Repo, ws.Config, ch.judgedSteps(), source)
	asWritten.Parts = ch.branchParts
	if !slices.ContainsFunc(checks, asWritten.IsJudgedAsTree) {
		return check.Run(ctx, asWritten, checks), nil
	}

	ch.view, err = viewWith(ctx, ws, ch)
	if err != nil {
		return check.Verdict{}, err
	}
	asOwn := newSnapshot(ws.Repo, ws.Config, ch.view.steps, viewSource{source, ch.view})
	asOwn.Parts = ch.branchParts

	var verdict check.Verdict
	for _, c := range checks {
		snapshot := asWritten
		if asWritten.IsJudgedAsTree(c) {
			snapshot = asOwn
		}
		verdict.Add(ctx, snapshot, c)
	}
	return verdict, nil
}

// findingsAtStop is runChecks for a hook, which must be quick. It asks whose each line is only if the worktree as a
// whole is at fault, or has other agents' lines, which may hide a fault.
func findingsAtStop(ctx context.Context, ws *workspace.Workspace, ch *change) ([]fault.Finding, error) {
	policy, err := Policy(ctx, ws)
	if err != nil {
		return nil, err
	}

	source := newWorktreeSource(ctx, ws.Repo)
	defer source.tree.Close()

	whole := check.Run(ctx, newSnapshot(ws.Repo, ws.Config, ch.judgedSteps(), source), policy)
	if len(whole.Findings) == 0 {
		sharers, err := timeline.Of(ws.Repo, ws.Config).Sharers(ctx, timeline.AgentOf(ws.Caller))
		if err != nil || len(sharers) == 0 {
			return nil, err
		}
	}

	own, err := ownFindings(ctx, ws, ch)
	if err != nil { // without the timeline, the worktree's findings are the best that is known
		return whole.Findings, nil
	}
	return own, nil
}

// ownFindings gives a change the same two tries as transact does.
func ownFindings(ctx context.Context, ws *workspace.Workspace, ch *change) ([]fault.Finding, error) {
	first, err := runChecks(ctx, ws, ch)
	if err != nil || len(first.Findings) == 0 || ch.view == nil {
		return first.Findings, err
	}
	ch.restsOn, err = ch.view.absentOwners(ctx, ws)
	if err != nil || len(ch.restsOn) == 0 {
		return first.Findings, err
	}

	second, err := runChecks(ctx, ws, ch)
	if err != nil || len(second.Findings) == 0 {
		return nil, err
	}
	return first.Findings, nil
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
	hint := "Nothing was written. Put each finding right, then send the whole change again."
	if ch.method.Seals() {
		hint = "Nothing was recorded, and your edits are still in the tree. Put each finding right, then try again."
	}
	if ch.view != nil {
		hint += ch.view.explain()
	}
	return fault.Refuse(findings).WithHint("%s", hint)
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
