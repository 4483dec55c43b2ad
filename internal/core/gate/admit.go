package gate

import (
	"cmp"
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

// Admit judges what a commit changes from an ancestor as one change, by the caller's policy and the
// ancestor's. Its guards run on that commit's own files, whatever the caller's tree holds.
func Admit(ctx context.Context, ws *workspace.Workspace, from, to string, more ...config.Check) ([]check.Result, error) {
	objects := ws.Repo.Objects(ctx)
	defer objects.Close()
	b, err := openBranch(ctx, ws, objects, from, to)
	if err != nil {
		return nil, err
	}
	policy, err := Policy(ctx, ws)
	audit := b.audit()
	if err = cmp.Or(err, b.checkHistory(policy)); len(audit.Steps) == 0 || err != nil {
		return nil, err
	}
	snapshot := capture(ctx, ws.Repo, ws.Config, audit.Steps, b)
	if len(audit.Manifests) > 0 {
		snapshot.Parts = audit.Parts()
	}
	verdict := check.Run(snapshot, append(union(policy, check.Policy(b.policy)), more...))
	findings := slices.Concat(verdict.Findings, guard.Untrusted(ws.Repo, verdict.Guards), b.emptyFolders())
	if len(findings) == 0 && len(verdict.Guards) > 0 {
		var guarded check.Verdict
		guarded, err = inCopy(ctx, ws, audit.Steps, verdict.Guards, func(scratch *guard.Copy) error { return scratch.Checkout(ctx, to) })
		verdict.Passed, findings = append(verdict.Passed, guarded.Passed...), guarded.Findings
	}
	if len(findings) > 0 {
		return nil, cmp.Or(err, error(fault.Refuse(findings)))
	}
	return verdict.Passed, err
}

// Leaks refuses commits that hold a credential, before they leave the machine.
func Leaks(ctx context.Context, ws *workspace.Workspace, from, to string) error {
	objects := ws.Repo.Objects(ctx)
	defer objects.Close()
	b, err := openBranch(ctx, ws, objects, from, to)
	policy, policyErr := Policy(ctx, ws)
	if err := cmp.Or(err, policyErr); err != nil {
		return err
	}
	if findings := check.Run(check.Capture(b.audit().Steps, b), againstLeaks(policy)).Findings; len(findings) > 0 {
		return fault.Refuse(findings)
	}
	return b.checkHistory(policy)
}

func againstLeaks(policy []config.Check) []config.Check {
	return slices.DeleteFunc(slices.Clone(policy), func(c config.Check) bool { return c.Kind != config.NoSecrets && c.Kind != config.NoEnvFiles })
}

// checkHistory refuses a credential in a commit that would come along, even if a later one has taken it out.
func (b *branch) checkHistory(policy []config.Check) error {
	policy = againstLeaks(policy)
	commits, err := b.c.Repo.Beyond(b.c.Ctx, b.head, b.base)
	for _, commit := range commits {
		one, err := openBranch(b.c.Ctx, b.c.Workspace, b.objects, b.base, commit)
		if err != nil {
			return err
		}
		steps := slices.DeleteFunc(one.audit().Steps, func(s tree.Step) bool { return s.After.Image == b.steps[s.Path].After.Image })
		if findings := check.Run(check.Capture(steps, one), policy).Findings; len(findings) > 0 {
			e := fault.Refuse(findings).WithHint("A later commit does not take it out of the history. Rewrite that branch, or have the work done anew.")
			e.Message = fmt.Sprintf("in commit %.12s, %s", commit, e.Message)
			return e
		}
	}
	return err
}

// emptyFolders finds nested repositories that were committed without being made submodules. Their files would not come along.
func (b *branch) emptyFolders() (findings []fault.Finding) {
	_, declared := b.steps[".gitmodules"]
	for path, s := range b.steps {
		if s.After.Mode == git.Submodule && s.Before.Mode != git.Submodule && !declared {
			findings = append(findings, fault.Finding{Check: "submodules", Path: path, Message: "is a repository of its own and no submodule, so it would be an empty folder"})
		}
	}
	return findings
}
