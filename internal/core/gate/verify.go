package gate

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate/check"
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

func (v verified) Print(p *term.Page) {
	p.Line("Verified %s from %.12s to %.12s: %s, %d exempt, %s passed.",
		text.Count(v.Files, "changed file"), v.Base, v.Head, text.Count(len(v.Manifests), "manifest"), v.Exempt, text.Count(len(v.Checks), "check"))
	if len(v.NotRun) > 0 {
		p.Aside("Guards are not run here: %s.", text.Some(v.NotRun, 10))
	}
}

// verify reads only commits. Neither the store nor the branch's own policy has a say.
func verify(c *action.Call, in verifyInput) (verified, error) {
	if c.Repo.Root == "" {
		return verified{}, c.Unready
	}
	objects := c.Repo.Objects(c.Ctx)
	defer objects.Close()
	b, err := openBranch(c.Ctx, c.Workspace, objects, in.Base, "HEAD")
	if err != nil {
		return verified{}, err
	}
	audit := b.audit()
	out := verified{Base: b.base, Head: b.head, Files: len(audit.Steps), Exempt: audit.Exempt, Manifests: []string{}, NotRun: []string{}}
	for _, m := range audit.Manifests {
		out.Manifests = append(out.Manifests, m.Predicate.Digest)
	}
	if _, edited := b.steps[config.Path]; edited && !b.adopts {
		c.Warn("the branch changes %s; the base's policy was applied", config.Path)
	}
	var findings []fault.Finding
	for _, gap := range audit.Gaps {
		findings = append(findings, fault.Finding{Check: "manifests", Path: gap.Path, Message: gap.Why})
	}
	var verdict check.Verdict
	if len(audit.Steps) > 0 {
		snapshot := capture(c.Ctx, c.Repo, c.Config, audit.Steps, b)
		snapshot.Parts = audit.Parts()
		verdict = check.Run(snapshot, check.Policy(b.policy))
	}
	if findings = append(findings, verdict.Findings...); len(findings) > 0 {
		return out, fault.Refuse(findings).WithHint("On the branch, put the checks' findings right, run `belay change seal --base %s`, and commit .belay/changes. "+
			"If the base has what a check misses, merge it first.", b.base[:12])
	}
	out.Checks = append([]check.Result{}, verdict.Passed...)
	for _, g := range verdict.Guards {
		out.NotRun = append(out.NotRun, g.Name())
	}
	return out, nil
}
