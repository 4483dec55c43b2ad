package gate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Policy returns the checks that bind the caller. For an agent those include
// HEAD's, so that editing the policy frees no change from it.
func Policy(ctx context.Context, ws *workspace.Workspace) ([]config.Check, error) {
	checks := check.Policy(ws.Config)
	// Asking git would cost a tenth of a small change, so a policy that HEAD adds nothing to is remembered until HEAD moves.
	memo, spelled := statedir.Of(ws.Repo).PolicyCache(ws.Repo.Worktree), fmt.Append(nil, ws.Config.Sum, "@", ws.Repo.Mark())
	if known, err := os.ReadFile(memo); ws.Caller.Person || err == nil && bytes.Equal(known, spelled) {
		return checks, nil
	}
	objects := ws.Repo.Objects(ctx)
	defer objects.Close()
	committed, found, err := config.At(objects, "HEAD")
	switch {
	case fault.Is(err, fault.Invalid): // the edit mends it
		return checks, nil
	case err != nil:
		return checks, err
	case !found || committed.Sum == ws.Config.Sum:
		_ = os.WriteFile(memo, spelled, 0o666) // it only saves work
		return checks, nil
	}
	return union(checks, check.Policy(committed)), nil
}

// IdleChecks names the checks that a slip in a pattern may have turned off. Paths
// may well match nothing, as when they are denied, so only their letter case is doubted.
func IdleChecks(ctx context.Context, repo git.Repo, cfg config.Config) (idle []string) {
	files, err := repo.Files(ctx, ".")
	if err != nil {
		return []string{"the files that they match cannot be listed: " + err.Error()}
	}
	for _, rule := range check.Policy(cfg) {
		for _, pattern := range append([]string{rule.When}, rule.Paths...) {
			if pattern == "" || slices.ContainsFunc(files, func(file string) bool { return glob.Covers(pattern, file) }) {
				continue
			}
			said := fmt.Sprintf("in %s, %q matches no file", cmp.Or(rule.ID, string(rule.Kind)), pattern)
			if i := slices.IndexFunc(files, func(file string) bool { return glob.Covers(strings.ToLower(pattern), strings.ToLower(file)) }); i >= 0 {
				idle = append(idle, said+", though there is "+files[i])
			} else if pattern == rule.When {
				idle = append(idle, said)
			}
		}
	}
	return idle
}

func union(checks, more []config.Check) []config.Check {
	for _, c := range more {
		if !slices.ContainsFunc(checks, c.Equal) {
			checks = append(checks, c)
		}
	}
	return checks
}
