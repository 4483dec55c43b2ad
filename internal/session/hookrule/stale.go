package hookrule

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/stale"
)

// staleReads words the changes to definitions that the caller has read, and of which it has not been told.
func staleReads(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, room int) ([]string, error) {
	if ws.Caller.Person {
		return nil, nil
	}
	files, err := stale.For(ws.Caller, t).TakeNews(ctx)
	if fault.Is(err, fault.Locked) { // the next call tells
		return nil, nil
	}

	var said, left []string
	for _, f := range files {
		line := secret.Redact(f.Describe(room / min(len(files), 3)))
		if len(line) > room && len(said) > 0 {
			left = append(left, text.Clip(f.Path, 100))
			continue
		}
		said = append(said, line)
		room -= len(line)
	}
	if len(left) > 0 {
		said = append(said, "definitions that you have read were also changed in "+text.Some(left, 8))
	}
	return said, Warned(err)
}

// objectToGoneNames asks the agent once to mend its lines that use a name which another has taken away.
func (h *hook) objectToGoneNames(ctx context.Context) error {
	uses, err := stale.For(h.ws.Caller, h.timeline).Dangling(ctx)
	if err != nil {
		return Warned(err)
	}

	subjects := make([]string, len(uses))
	for i, use := range uses {
		subjects[i] = strings.Join([]string{"gone", h.ws.Repo.Worktree, use.File, use.Path, use.In, use.Name}, " ")
	}
	untold, err := h.timeline.Untold(ctx, h.agent, time.Time{}, subjects...)
	if err != nil || len(untold) == 0 {
		return err
	}

	var issues fault.Issues
	for i, use := range uses {
		if slices.Contains(untold, subjects[i]) {
			issues.Add(fmt.Sprintf("%s:%d", use.File, use.Lines[0]), "%s", use.Describe())
		}
	}
	h.refusal += "Belay: lines of yours use a name that is gone.\n" + listed(issues) +
		"Put that right before you stop, or tell the user why it must stay.\n"
	return h.timeline.Tell(ctx, h.agent, untold...)
}
