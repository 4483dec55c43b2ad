package gate

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/check"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Policy returns the checks that bind the caller. For an agent those include
// HEAD's, so that editing the policy frees no change from it.
func Policy(c *action.Call) ([]config.Check, error) {
	checks := check.Policy(c.Config)
	// Asking git would cost a tenth of a small change, so a policy that HEAD adds nothing to is remembered.
	memo, spelled := filepath.Join(c.Repo.StateDir(), "policy@"+c.Repo.Worktree), []byte(c.Config.Sum)
	if known, err := os.ReadFile(memo); c.Caller.Person || err == nil && bytes.Equal(known, spelled) {
		return checks, nil
	}
	objects := c.Repo.Objects(c.Ctx)
	defer objects.Close()
	committed, found, err := config.At(objects, "HEAD")
	if fault.Is(err, fault.Invalid) { // the edit mends it
		return checks, nil
	}
	if !found || committed.Sum == c.Config.Sum {
		_ = os.WriteFile(memo, spelled, 0o666) // it only saves work
		return checks, err
	}
	return union(checks, check.Policy(committed)), err
}

func union(checks, more []config.Check) []config.Check {
	for _, c := range more {
		if !slices.ContainsFunc(checks, c.Equal) {
			checks = append(checks, c)
		}
	}
	return checks
}
