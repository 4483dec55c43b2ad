package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Admit judges what a commit changes from an ancestor as one change, by the caller's policy and the ancestor's. Its
// guards run on that commit's own files, whatever the caller's tree holds, and where the task's work was done.
func Admit(
	ctx context.Context, ws *workspace.Workspace, task, from, to string, more ...config.Check,
) ([]check.Result, error) {
	commit, err := ws.Repo.Commit(ctx, to)
	if err != nil {
		return nil, err
	}
	passed, guards, err := Vet(ctx, ws, from, commit, more...)
	if err != nil || len(guards) == 0 {
		return passed, err
	}

	guarded, err := RunGuards(ctx, ws, task, commit, guards)
	if err != nil {
		return nil, err
	}
	return append(passed, guarded...), nil
}

// Vet is Admit without running the guards. It returns those that are due, which are all trusted.
func Vet(
	ctx context.Context, ws *workspace.Workspace, from, to string, more ...config.Check,
) (passed []check.Result, guards []config.Check, _ error) {
	objects := ws.Repo.Objects(ctx)
	defer objects.Close()

	b, err := openBranch(ctx, ws.Repo, objects, from, to)
	if err != nil {
		return nil, nil, err
	}
	policy, err := Policy(ctx, ws)
	if err != nil {
		return nil, nil, err
	}
	if err := checkEachCommit(ctx, b, leakChecks(policy)); err != nil {
		return nil, nil, err
	}

	audit := b.audit()
	if len(audit.Steps) == 0 {
		return nil, nil, nil
	}
	snapshot := newSnapshot(ws.Repo, ws.Config, audit.Steps, b)
	if len(audit.Manifests) > 0 {
		snapshot.Parts = audit.Parts()
	}

	checks := append(WithChecks(policy, check.Policy(b.baseConfig)), more...)
	verdict := check.Run(ctx, snapshot, checks)
	findings := slices.Concat(
		verdict.Findings,
		guard.Untrusted(ws.Repo, verdict.Guards),
		strayRepositories(audit.Steps),
	)
	if len(findings) > 0 {
		return nil, nil, fault.Refuse(findings)
	}
	return verdict.Passed, verdict.Guards, nil
}

// RunGuards runs some guards that Vet has returned on a commit's files, where a task's work was done.
func RunGuards(
	ctx context.Context, ws *workspace.Workspace, task, commit string, guards []config.Check,
) ([]check.Result, error) {
	guarded, err := runInCopy(ctx, ws, task, guard.Tree{Commit: commit}, guards)
	if err != nil {
		return nil, err
	}
	if len(guarded.Findings) > 0 {
		return nil, fault.Refuse(guarded.Findings)
	}
	return guarded.Passed, nil
}

// JudgeTree returns what the caller's checks that are data find in the step from one of git's trees to another.
func JudgeTree(ctx context.Context, ws *workspace.Workspace, from, to string) ([]fault.Finding, error) {
	objects := ws.Repo.Objects(ctx)
	defer objects.Close()

	b := newBranch(ws.Repo, objects, from, to)
	if err := b.readSteps(ctx, from); err != nil {
		return nil, err
	}
	policy, err := Policy(ctx, ws)
	if err != nil {
		return nil, err
	}

	steps := b.audit().Steps
	verdict := check.Run(ctx, newSnapshot(ws.Repo, ws.Config, steps, b), policy)
	return append(verdict.Findings, strayRepositories(steps)...), nil
}

// Leaks refuses commits that hold a credential, before they leave the machine.
func Leaks(ctx context.Context, ws *workspace.Workspace, from, to string) error {
	objects := ws.Repo.Objects(ctx)
	defer objects.Close()

	b, err := openBranch(ctx, ws.Repo, objects, from, to)
	if err != nil {
		return err
	}
	policy, err := Policy(ctx, ws)
	if err != nil {
		return err
	}

	checks := leakChecks(policy)
	verdict := check.Run(ctx, check.NewSnapshot(b.audit().Steps, b), checks)
	if len(verdict.Findings) > 0 {
		return fault.Refuse(verdict.Findings)
	}
	return checkEachCommit(ctx, b, checks)
}

// leakChecks picks a policy's checks for credentials.
func leakChecks(policy []config.Check) []config.Check {
	var checks []config.Check
	for _, c := range policy {
		if c.Kind == config.NoSecrets || c.Kind == config.NoEnvFiles {
			checks = append(checks, c)
		}
	}
	return checks
}

// checkEachCommit refuses a credential in a commit that would come along, even if a later one has taken it out. The
// versions that the branch ends with are left to the check of the whole branch.
func checkEachCommit(ctx context.Context, b *branch, checks []config.Check) error {
	commits, err := b.repo.Beyond(ctx, b.head, b.base)
	if err != nil {
		return err
	}

	isFinal := func(s tree.Step) bool { return s.After.Image == b.steps[s.Path].After.Image }
	for _, commit := range commits {
		upToCommit, err := openBranch(ctx, b.repo, b.objects, b.base, commit)
		if err != nil {
			return err
		}

		steps := slices.DeleteFunc(upToCommit.audit().Steps, isFinal)
		verdict := check.Run(ctx, check.NewSnapshot(steps, upToCommit), checks)
		if len(verdict.Findings) > 0 {
			e := fault.Refuse(verdict.Findings)
			e.Message = fmt.Sprintf("in commit %.12s, %s", commit, e.Message)
			return e.WithHint(
				"A later commit does not take it out of the history. Rewrite that branch, or have the work done anew.")
		}
	}
	return nil
}

// strayRepositories finds nested repositories that were committed without being made submodules. Their files would not
// come along.
func strayRepositories(steps []tree.Step) []fault.Finding {
	if slices.ContainsFunc(steps, func(s tree.Step) bool { return s.Path == ".gitmodules" }) {
		return nil
	}

	var findings []fault.Finding
	for _, s := range steps {
		if s.After.Mode == git.Submodule && s.Before.Mode != git.Submodule {
			findings = append(findings, fault.Finding{
				Check:   "submodules",
				Path:    s.Path,
				Message: "is a repository of its own and no submodule, so it would be an empty folder",
			})
		}
	}
	return findings
}
