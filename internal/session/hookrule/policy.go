package hookrule

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

// checkPolicy refuses writes that fail the project's checks.
func (d *decision) checkPolicy(ctx context.Context) error {
	if len(d.writes) == 0 {
		return nil
	}
	policy, err := gate.Policy(ctx, d.ws)
	if err != nil {
		return err
	}

	var steps []tree.Step
	var rough []string
	for _, w := range d.writes {
		steps = append(steps, w.Step)
		if w.rough {
			rough = append(rough, w.Path)
		}
	}

	findings := check.PerFile(steps, rough, policy)
	findings = d.withoutIgnored(ctx, findings, policy)
	if len(findings) == 0 {
		return nil
	}
	return fault.Refuse(findings).
		WithHint("These are the project's checks, in %s. Change your edit so that it passes.", config.Path)
}

// withoutIgnored drops the findings on what git ignores. That is no part of a change, so only a check that forbids its
// path outright binds it.
func (h *hook) withoutIgnored(ctx context.Context, findings []fault.Finding, policy []config.Check) []fault.Finding {
	paths := make([]string, len(findings))
	for i, f := range findings {
		paths[i] = f.Path
	}
	ignored := h.ignored(ctx, paths)

	return slices.DeleteFunc(findings, func(f fault.Finding) bool {
		forbids := func(c config.Check) bool { return c.Name() == f.Check && c.Kind == config.PathDeny }
		return slices.Contains(ignored, f.Path) && !slices.ContainsFunc(policy, forbids)
	})
}

// ignored returns those of some paths that git ignores, each by the rules of the repository that has it.
func (h *hook) ignored(ctx context.Context, paths []string) (ignored []string) {
	byRepo := map[git.Repo][]string{}
	for _, path := range paths {
		if repo, err := git.Find(nearestFolder(h.tree.Name(path))); err == nil {
			byRepo[repo] = append(byRepo[repo], relative(repo.Root, h.tree.Name(path)))
		}
	}
	for repo, names := range byRepo {
		for _, name := range repo.Ignored(ctx, names) {
			ignored = append(ignored, relative(h.ws.Repo.Root, repo.Path(name)))
		}
	}
	return ignored
}

func (h *hook) isIgnored(ctx context.Context, path string) bool {
	return len(h.ignored(ctx, []string{path})) > 0
}
