package brief

import (
	"context"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/text"
)

// addSharing says how to commit, if other agents have uncommitted work in the caller's worktree.
func (c *composer) addSharing(ctx context.Context) {
	if c.ws.Caller.ID == "" || c.ws.Caller.Person {
		return
	}
	others, err := timeline.Of(c.ws.Repo, c.ws.Config).Sharers(ctx, timeline.AgentOf(c.ws.Caller))
	if err != nil {
		c.ws.Warn("the brief does not say who else has work in this tree: %v", err)
	}
	if len(others) == 0 {
		return
	}

	line := "It holds uncommitted work of " + clipped(text.Some(others, 5)) +
		". Commit with `belay commit -m MESSAGE`, which takes only your lines."
	c.add(section{heading: "You share this tree", entries: []lazyEntry{plainEntry(line)}})
}
