package hookrule

import (
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
)

func TestWhichChangesBreachALease(t *testing.T) {
	now := time.Now()
	leases := []lease.KnownLease{
		{Path: "hooked", AgentID: "red", IsHooked: true},
		{Path: "unhooked", AgentID: "red"},
		{Path: "elsewhere", AgentID: "red", Worktree: "other"},
		{Path: "later", AgentID: "red", TakenAt: now.Add(time.Minute)},
	}
	person := timeline.Author{Certainty: timeline.Unknown}
	subagent := by("helper")
	subagent.Agents[0].Ancestors = []string{"red"}

	tests := map[string]struct {
		path   string
		author timeline.Author
		want   bool
	}{
		"another agent":                      {"hooked", by("blue"), true},
		"the holder":                         {"hooked", by("red"), false},
		"its subagent":                       {"hooked", subagent, false},
		"a person":                           {"hooked", person, true},
		"perhaps a holder without hooks":     {"unhooked", person, false},
		"another than a holder with no hook": {"unhooked", by("blue"), true},
		"a lease in another worktree":        {"elsewhere", by("blue"), false},
		"a lease that was taken later":       {"later", by("blue"), false},
		"no lease":                           {"free", by("blue"), false},
	}
	for name, test := range tests {
		holder, got := breached(leases, "main", test.author, timeline.Change{Path: test.path, At: now})
		if got != test.want || got && holder.ID != "red" {
			t.Errorf("%s: breached is %v, for %q", name, got, holder.ID)
		}
	}
}
