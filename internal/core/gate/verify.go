package gate

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type verifyInput struct {
	Base string `json:"base" is:"required line" doc:"The git ref that the branch is to be merged into"`
}

type verified struct {
	Base      string         `json:"base"`
	Head      string         `json:"head"`
	Files     int            `json:"file_count"`
	Exempt    int            `json:"exempt_count"`
	Manifests []string       `json:"manifests"`
	Checks    []check.Result `json:"checks"`
	NotRun    []string       `json:"guards_not_run"`
}

// Print implements term.Printer.
func (v verified) Print(p *term.Page) {
	files := text.Count(v.Files, "changed file")
	manifests := text.Count(len(v.Manifests), "manifest")
	checks := text.Count(len(v.Checks), "check")
	p.Line("Verified %s from %.12s to %.12s: %s, %d exempt, %s passed.",
		files, v.Base, v.Head, manifests, v.Exempt, checks)

	if len(v.NotRun) > 0 {
		p.Aside("Guards are not run here: %s.", text.Some(v.NotRun, 10))
	}
}

// handleVerify reads only commits. Neither the store nor the branch's own policy has a say.
func handleVerify(c *action.Call, in verifyInput) (verified, error) {
	if c.Repo.Root == "" {
		return verified{}, c.Unready
	}

	objects := c.Repo.Objects(c.Ctx)
	defer objects.Close()

	b, err := openBranch(c.Ctx, c.Repo, objects, in.Base, "HEAD")
	if err != nil {
		return verified{}, err
	}
	if _, edited := b.steps[config.Path]; edited && b.baseHasConfig {
		c.Warn("the branch changes %s; the base's policy was applied", config.Path)
	}

	audit := b.audit()
	var verdict check.Verdict
	if len(audit.Steps) > 0 {
		snapshot := newSnapshot(c.Repo, c.Config, audit.Steps, b)
		snapshot.Parts = audit.Parts()
		verdict = check.Run(c.Ctx, snapshot, check.Policy(b.baseConfig))
	}

	findings := append(gapFindings(audit.Gaps), verdict.Findings...)
	if len(findings) > 0 {
		return verified{}, fault.Refuse(findings).WithHint(
			"On the branch, put the checks' findings right, run `belay change seal --base %.12s`, "+
				"and commit .belay/changes. If the base has what a check misses, merge it first.", b.base)
	}
	return describeVerified(b, audit, verdict), nil
}

func gapFindings(gaps []manifest.Gap) []fault.Finding {
	var findings []fault.Finding
	for _, gap := range gaps {
		findings = append(findings, fault.Finding{Check: "manifests", Path: gap.Path, Message: gap.Why})
	}
	return findings
}

func describeVerified(b *branch, audit manifest.Audit, verdict check.Verdict) verified {
	out := verified{
		Base:      b.base,
		Head:      b.head,
		Files:     len(audit.Steps),
		Exempt:    audit.Exempt,
		Manifests: []string{},
		Checks:    append([]check.Result{}, verdict.Passed...),
		NotRun:    []string{},
	}
	for _, m := range audit.Manifests {
		out.Manifests = append(out.Manifests, m.Predicate.Digest)
	}
	for _, g := range verdict.Guards {
		out.NotRun = append(out.NotRun, g.Name())
	}
	return out
}
