package gate

import (
	"bytes"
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

// Policy returns the checks that bind the caller. For an agent those include HEAD's, so that editing the policy frees
// no change from it.
func Policy(ctx context.Context, ws *workspace.Workspace) ([]config.Check, error) {
	checks := check.Policy(ws.Config)
	if ws.Caller.Person {
		return checks, nil
	}

	committed, err := checksInHead(ctx, ws.Repo, ws.Config)
	if err != nil {
		return nil, err
	}
	return WithChecks(checks, committed), nil
}

// checksInHead returns the checks of HEAD's config, or none if that is the worktree's.
//
// Asking git would cost a tenth of a small change. So a cache holds the config's sum and HEAD's position for which the
// answer was none.
func checksInHead(ctx context.Context, repo git.Repo, cfg config.Config) ([]config.Check, error) {
	cache := statedir.Of(repo).PolicyCache(repo.Worktree)
	key := fmt.Append(nil, cfg.Sum, "@", repo.Mark())
	cached, err := os.ReadFile(cache)
	if err == nil && bytes.Equal(cached, key) {
		return nil, nil
	}

	objects := repo.Objects(ctx)
	defer objects.Close()

	committed, found, err := config.At(objects, "HEAD")
	if err != nil && !fault.Is(err, fault.Invalid) { // the valid checks of a faulty file still bind
		return nil, err
	}

	if !found || committed.Sum == cfg.Sum {
		_ = os.WriteFile(cache, key, 0o666) // it only saves work
		return nil, nil
	}
	return check.Policy(committed), nil
}

// WithChecks appends those of more that checks lacks.
func WithChecks(checks, more []config.Check) []config.Check {
	for _, c := range more {
		if !slices.ContainsFunc(checks, c.Equal) {
			checks = append(checks, c)
		}
	}
	return checks
}

// IdleChecks names the checks that a slip in a pattern may have turned off.
func IdleChecks(ctx context.Context, repo git.Repo, cfg config.Config) []string {
	files, err := repo.Files(ctx, ".")
	if err != nil {
		return []string{"the files that they match cannot be listed: " + err.Error()}
	}

	var idle []string
	for _, c := range check.Policy(cfg) {
		idle = append(idle, idlePatterns(c, files)...)
	}
	return idle
}

// idlePatterns describes a check's patterns that match none of the files. Its paths may well match nothing, as when
// they are denied, so only their letter case is doubted.
func idlePatterns(c config.Check, files []string) []string {
	var idle []string
	for _, pattern := range append([]string{c.When}, c.Paths...) {
		covers := func(file string) bool { return glob.Covers(pattern, file) }
		if pattern == "" || slices.ContainsFunc(files, covers) {
			continue
		}

		coversInAnyCase := func(file string) bool {
			return glob.Covers(strings.ToLower(pattern), strings.ToLower(file))
		}
		similar := slices.IndexFunc(files, coversInAnyCase)
		message := fmt.Sprintf("in %s, %q matches no file", c.Name(), pattern)
		switch {
		case similar >= 0:
			idle = append(idle, message+", though there is "+files[similar])
		case pattern == c.When:
			idle = append(idle, message)
		}
	}
	return idle
}
