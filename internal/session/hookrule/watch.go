// Package hookrule holds the hooks' rules: what is denied before a tool runs, and what is told after it.
// It hears of calls through hooks, so it works if the model never calls Belay. The timeline does the recording.
//
// No verdict waits for the store's write lock, and none needs the store to be there.
package hookrule

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	// Harnesses cut what is longer, or hide it in a file.
	answerBudget = 8500
	// A hook holds up its agent, so it waits only so long for another's look.
	patience = 5 * time.Second
)

// watcher answers one event in one worktree.
type watcher struct {
	c        *action.Call
	e        harness.Event
	work     Work
	tree     *tree.Tree
	timeline timeline.Timeline
	agent    timeline.Agent

	storeErr error // why the store cannot be read

	refusal string
	lines   []string // of context
	size    int
	news    []news
}

// news is a line of context that an agent gets once.
type news struct{ subject, line string }

// Answer handles an event for the caller's worktree, given what its tool does there.
func Answer(ctx context.Context, ws *workspace.Workspace, e harness.Event, work Work, unready error) (a harness.Answer, err error) {
	w := &watcher{
		c: action.Shim(ctx, ws), e: e, work: work, tree: tree.At(ws.Repo.Root),
		timeline: timeline.Of(ws.Repo, ws.Config), agent: timeline.AgentOf(ws.Caller),
	}
	if ws.Store == nil {
		w.storeErr = unready
	}
	switch e.Moment {
	case harness.Start:
		err = w.start()
	case harness.Prompt:
		err = w.prompt()
	case harness.BeforeTool:
		err = w.beforeTool()
	case harness.AfterTool:
		err = w.afterTool()
	case harness.Stop:
		err = w.stop()
	case harness.End:
		err = w.end()
	}
	return harness.Answer{Refusal: fit(w.refusal), Context: fit(strings.Join(w.lines, "\n"))}, err
}

func fit(said string) string { return text.Clip(secret.Redact(text.Safe(said)), answerBudget) }

// view reads the store, unless that is out of reach, in which case it only notes why.
func (w *watcher) view(fn func(*store.Tx) error) error {
	if w.storeErr != nil {
		return nil
	}
	err := w.c.View(w.c.Ctx, fn)
	if fault.Is(err, fault.Unreachable) {
		w.storeErr = err
		return nil
	}
	return err
}

// record runs fn as the one who looks at a worktree now, and stores what it noted.
func (w *watcher) record(t timeline.Timeline, fn func(*timeline.Recorder) error) error {
	return t.Within(w.c.Ctx, patience, fn)
}

func (w *watcher) say(line string) {
	w.lines = append(w.lines, line)
	w.size += len(line) + 1
}

// tell queues a line of context, which tellNews adds unless the caller has had it.
func (w *watcher) tell(subject, format string, args ...any) {
	w.news = append(w.news, news{subject, text.Line(fmt.Sprintf(format, args...))})
}

// tellNews adds the queued lines that are new to the caller. One that has no room now waits for the next answer.
func (w *watcher) tellNews() error {
	subjects := make([]string, len(w.news))
	for i, n := range w.news {
		subjects[i] = n.subject
	}
	untold, err := w.timeline.Untold(w.c.Ctx, w.agent, time.Time{}, subjects...)
	if err != nil {
		return err
	}
	var told []string
	for _, n := range w.news {
		if slices.Contains(untold, n.subject) && !slices.Contains(told, n.subject) && w.size+len(n.line) < answerBudget {
			w.say(n.line)
			told = append(told, n.subject)
		}
	}
	return w.timeline.Tell(w.c.Ctx, w.agent, told...)
}

// isNews reports whether the caller is told something for the first time.
func (w *watcher) isNews(subject string) (bool, error) {
	untold, err := w.timeline.Untold(w.c.Ctx, w.agent, time.Time{}, subject)
	if err != nil || len(untold) == 0 {
		return false, err
	}
	return true, w.timeline.Tell(w.c.Ctx, w.agent, subject)
}
