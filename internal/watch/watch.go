// Package watch protects the edits that agents make with their harnesses' own
// tools. It hears of them through hooks, so it works if the model never calls Belay.
package watch

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate"
	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/team"
)

const (
	// Harnesses cut what is longer, or hide it in a file.
	answerBudget = 8500
	// A hook holds up its agent, so it waits only so long for a lock.
	patience = 3 * time.Second
)

// watcher answers one event in one worktree.
type watcher struct {
	c    *action.Call
	gate gate.Gate
	e    harness.Event
	work Work
	tree *tree.Tree

	dirty []git.Entry
	asked bool // for dirty

	// Inside a transaction:
	tx   *store.Tx
	past *history.Past

	refusal string
	lines   []string // of context
	size    int
}

// Answer handles an event for the caller's worktree, given what its tool does there.
func Answer(c *action.Call, g gate.Gate, e harness.Event, work Work) (a harness.Answer, err error) {
	w := &watcher{c: c, gate: g, e: e, work: work, tree: tree.At(c.Repo.Root)}
	switch e.Moment {
	case harness.Start:
		err = w.start()
	case harness.Prompt:
		err = w.event(w.prompt)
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

// within runs fn in a transaction of either sort.
func (w *watcher) within(transact func(*action.Call, func(*store.Tx) error) error, fn func() error) error {
	return transact(w.c, func(tx *store.Tx) error {
		w.tx, w.past = tx, history.New(w.c, tx)
		defer w.past.Close()
		return fn()
	})
}

func (w *watcher) view(fn func() error) error { return w.within((*action.Call).View, fn) }

// update gives up if it has to wait for the store, though not if fn itself is slow.
func (w *watcher) update(fn func() error) error {
	return w.within(func(c *action.Call, fn func(*store.Tx) error) error {
		return impatiently(c, func(c *action.Call, entered func()) error {
			return c.Update(func(tx *store.Tx) error {
				entered()
				return fn(tx)
			})
		})
	}, fn)
}

func impatiently(c *action.Call, wait func(c *action.Call, entered func()) error) error {
	limited := *c
	var cancel func()
	limited.Ctx, cancel = context.WithCancel(c.Ctx)
	defer cancel()
	timer := time.AfterFunc(patience, cancel)
	defer timer.Stop()
	err := wait(&limited, func() { timer.Stop() })
	if fault.Is(err, fault.Cancelled) && c.Ctx.Err() == nil {
		return fault.New(fault.Locked, "another process has been writing for %s", patience)
	}
	return err
}

// event is update for a new event of the agent, which shows that its last tool has run.
func (w *watcher) event(fn func() error) error {
	var only string
	if w.work.further { // what this same event has begun in other worktrees must stay
		only = w.c.Here()
	}
	return w.update(func() error {
		if err := team.Unreserve(w.c, w.tx, only); err != nil {
			return err
		}
		if err := w.tx.Exec("UPDATE calls SET running = FALSE WHERE agent = ? AND ? IN ('', worktree) AND running", w.c.Caller.ID, only); err != nil {
			return err
		}
		return fn()
	})
}

// isNews reports whether the caller is told something for the first time.
func (w *watcher) isNews(what ...string) (bool, error) {
	return store.One[bool](w.tx, "INSERT INTO told (agent, what, at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING TRUE",
		w.c.Caller.ID, strings.Join(what, " "), w.tx.Micros())
}

// tell adds a line of context, unless the caller has had it. One that has no room now waits for the next answer.
func (w *watcher) tell(what, format string, args ...any) error {
	line := text.Line(fmt.Sprintf(format, args...))
	if w.e.Mute || w.size+len(line) >= answerBudget {
		return nil
	}
	news, err := w.isNews(what)
	if news {
		w.say(line)
	}
	return err
}

func (w *watcher) say(line string) { w.lines, w.size = append(w.lines, line), w.size+len(line)+1 }
