package app

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/orchestrate/role"
)

// A role's tools run outside its runner. One that is too local to be served over HTTP must be known to be harmless.
func TestNoToolOfARoleReachesPastTheProject(t *testing.T) {
	harmless := []string{
		"code.refresh", "deps.check", "dispatch.workers", "emit", "memory.policy", "registry.add", "registry.discover",
		"registry.remove", "restore", "test", "timeline", "timeline.dismiss", "timeline.show", "verify",
	}
	for _, a := range New().Actions {
		if role.MayBeGiven(a.Spec) && !a.OverHTTP && !slices.Contains(harmless, a.Name) {
			t.Errorf("a role may be given %s", a.Name)
		}
	}
}
