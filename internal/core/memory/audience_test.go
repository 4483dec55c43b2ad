package memory

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
)

func TestWhomAnAudienceMeans(t *testing.T) {
	plain := wstest.Agent("Code-Fixer-3")
	plain.Harness = "codex"
	plain.Role = "reviewer"
	dispatched := plain
	dispatched.Assigned = "an assignment"

	for _, c := range []struct {
		agent    workspace.Caller
		audience string
		want     bool
	}{
		{plain, "code-fixer-3", true},
		{plain, "codex", true},
		{plain, "reviewer", true},
		{plain, "blue", false},
		{plain, "code-fixer", false},
		{dispatched, "code-fixer", true},
		{dispatched, "code", false},
	} {
		if got := isFor(c.agent, c.audience); got != c.want {
			t.Errorf("%q means an agent assigned to %q: %v, want %v", c.audience, c.agent.Assigned, got, c.want)
		}
	}
}
