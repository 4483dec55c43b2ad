package gate

import (
	"cmp"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/check"
	"github.com/belay-dev/belay/internal/gate/guard"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Admit judges what a commit changes from an ancestor as one change, by the caller's policy and the
// ancestor's. Its guards run on that commit's own files, whatever the caller's tree holds.
func Admit(c *action.Call, from, to string) ([]check.Result, error) {
	objects := c.Repo.Objects(c.Ctx)
	defer objects.Close()
	b, err := openBranch(c, objects, from, to)
	if err != nil {
		return nil, err
	}
	policy, err := Policy(c)
	audit := b.audit()
	if len(audit.Steps) == 0 || err != nil {
		return nil, err
	}
	snapshot := capture(c, audit.Steps, b)
	if len(audit.Manifests) > 0 {
		snapshot.Parts = audit.Parts()
	}
	verdict := check.Run(snapshot, union(policy, check.Policy(b.policy)))
	findings := slices.Concat(verdict.Findings, guard.Untrusted(c.Repo, verdict.Guards))
	if len(findings) == 0 && len(verdict.Guards) > 0 {
		var guarded check.Verdict
		guarded, err = inCopy(c, audit.Steps, verdict.Guards, func(scratch *guard.Copy) error { return scratch.Checkout(c.Ctx, to) })
		verdict.Passed, findings = append(verdict.Passed, guarded.Passed...), guarded.Findings
	}
	if len(findings) > 0 {
		return nil, cmp.Or(err, error(fault.Refuse(findings)))
	}
	return verdict.Passed, err
}
