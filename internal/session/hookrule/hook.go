// Package hookrule holds the hooks' rules: what is denied before a tool runs, and what is told after it.
// It hears of calls through hooks, so it works if the model never calls Belay. The timeline does the recording.
//
// No decision waits for the store's write lock, and none needs the store to be there.
package hookrule

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/presence"
)

const (
	// Harnesses cut what is longer, or hide it in a file.
	answerBudget = 8500
	// A hook holds up its agent, so it waits only so long for another's look.
	lookWait = 5 * time.Second
)

// hook answers one event in one worktree.
type hook struct {
	ws       *workspace.Workspace
	event    harness.Event
	work     Work
	tree     *tree.Tree
	timeline timeline.Timeline
	agent    timeline.Agent

	storeErr error      // why the store cannot be read
	others   othersWork // as a command has left the worktree

	// The answer so far.
	refusal string
	lines   []string // of context
	size    int      // of those lines
	news    []news
}

// news is a line of context that an agent gets once.
type news struct{ subject, line string }

// Answer handles an event for the caller's worktree, given what its tool does there. unready is why the workspace
// could not be opened in full, if it could not.
//
// A step that fails does not hold up those that do not need it, so the answer counts even beside an error.
func Answer(
	ctx context.Context, ws *workspace.Workspace, e harness.Event, work Work, unready error,
) (harness.Answer, error) {
	h := &hook{
		ws:       ws,
		event:    e,
		work:     work,
		tree:     tree.At(ws.Repo.Root),
		timeline: timeline.Of(ws.Repo, ws.Config),
		agent:    timeline.AgentOf(ws.Caller),
	}
	if ws.Store == nil {
		h.storeErr = unready
	}

	err := h.handle(ctx)
	return harness.Answer{Refusal: fit(h.refusal), Context: fit(strings.Join(h.lines, "\n"))}, err
}

func (h *hook) handle(ctx context.Context) error {
	switch h.event.Moment {
	case harness.Start:
		return h.start(ctx)
	case harness.Prompt:
		return h.prompt(ctx)
	case harness.BeforeTool:
		return h.beforeTool(ctx)
	case harness.AfterTool:
		return h.afterTool(ctx)
	case harness.Stop:
		return h.stop(ctx)
	case harness.End:
		return h.end(ctx)
	}
	return nil
}

// fit makes a text safe to show, and short enough for a harness.
func fit(said string) string { return text.Clip(secret.Redact(text.Safe(said)), answerBudget) }

// view reads the store, unless that is out of reach or damaged, in which case it only notes why.
func (h *hook) view(ctx context.Context, fn func(*store.Tx) error) error {
	if h.storeErr != nil {
		return nil
	}
	err := h.ws.View(ctx, fn)
	if fault.Is(err, fault.Unreachable) || fault.Is(err, fault.Damaged) {
		h.storeErr = err
		return nil
	}
	return err
}

// touchPresence notes that the agent is at work, if the store can be reached.
func (h *hook) touchPresence(ctx context.Context) {
	if h.storeErr == nil {
		presence.Touch(ctx, h.ws, h.storeWait())
	}
}

func (h *hook) say(line string) {
	h.lines = append(h.lines, line)
	h.size += len(line) + 1
}

// tell queues a line of context, which tellNews adds unless the caller has had it.
func (h *hook) tell(subject, format string, args ...any) {
	h.news = append(h.news, news{subject, text.Line(fmt.Sprintf(format, args...))})
}

// tellNews adds the queued lines that are new to the caller. One that has no room now waits for the next answer.
func (h *hook) tellNews(ctx context.Context) error {
	subjects := make([]string, len(h.news))
	for i, n := range h.news {
		subjects[i] = n.subject
	}
	untold, err := h.timeline.Untold(ctx, h.agent, time.Time{}, subjects...)
	if err != nil {
		return err
	}

	var told []string
	for _, n := range h.news {
		isNew := slices.Contains(untold, n.subject) && !slices.Contains(told, n.subject)
		if isNew && h.size+len(n.line) < answerBudget {
			h.say(n.line)
			told = append(told, n.subject)
		}
	}
	return h.timeline.Tell(ctx, h.agent, told...)
}

// markTold notes that the caller is told of a subject, and reports whether that is the first time.
func (h *hook) markTold(ctx context.Context, subject string) (bool, error) {
	untold, err := h.timeline.Untold(ctx, h.agent, time.Time{}, subject)
	if err != nil || len(untold) == 0 {
		return false, err
	}
	return true, h.timeline.Tell(ctx, h.agent, subject)
}

// storeWait is how long a hook waits to note its agent's presence and renew its leases. If it cannot, a later one does.
func (h *hook) storeWait() time.Duration {
	if h.event.Moment == harness.BeforeTool {
		return 50 * time.Millisecond
	}
	return 400 * time.Millisecond
}
