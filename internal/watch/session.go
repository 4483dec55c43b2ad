package watch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/brief"
	"github.com/belay-dev/belay/internal/gate"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/team"
)

const (
	briefBudget    = 6000
	subagentBudget = 2500
)

func (w *watcher) start() error {
	team.Arrive(w.c)
	gate.PruneIfDue(w.c)
	err := w.event(func() error {
		if w.e.Forgot { // what it was told went with its context
			if err := w.tx.Exec("DELETE FROM told WHERE agent = ? AND what LIKE 'note %'", w.c.Caller.ID); err != nil {
				return err
			}
		}
		if _, err := w.isNews("brief"); err != nil {
			return err
		}
		return cmp.Or(w.forgetOld(), w.brief(), w.deliver())
	})
	if err != nil && len(w.lines) == 0 {
		_ = w.view(w.brief) // the store may still be read
	}
	return err
}

func (w *watcher) brief() error {
	budget := briefBudget
	if w.e.IsSubagent() {
		budget = subagentBudget
	}
	page, err := brief.Open(w.c, w.tx, budget)
	if err == nil {
		w.say("# Belay: the brief for this repository, which other agents share\n" + page)
	}
	return err
}

// forgetOld bounds the tables that only hooks fill.
func (w *watcher) forgetOld() error {
	old := w.tx.Now.Add(-w.c.Config.Gate.Keep).UnixMicro()
	for _, table := range []string{"aliases", "calls", "told", "writes", "seen"} {
		if err := w.tx.Exec("DELETE FROM "+table+" WHERE at < ?", old); err != nil {
			return err
		}
	}
	return nil
}

// prompt also briefs a session whose start no hook heard.
func (w *watcher) prompt() error {
	unbriefed, err := w.isNews("brief")
	if unbriefed {
		team.Arrive(w.c)
		err = w.brief()
	}
	return cmp.Or(err, w.closeCalls(), w.deliver())
}

// closeCalls ends the calls whose end was never reported. Their writes count if they came out as expected.
func (w *watcher) closeCalls() error {
	calls, err := w.take("")
	for _, c := range calls {
		c.Writes = slices.DeleteFunc(c.Writes, func(write writing) bool {
			now, _ := w.observe(write.Path)
			last, _ := w.past.Last(write.Path) // a failure comes again below
			return now.SHA256 != write.Expected || last.At.After(c.Began)
		})
		err = cmp.Or(err, w.noteWrites(c))
	}
	return err
}

// edits returns the caller's edits that are not sealed yet and, if asked, what the checks make of them.
func (w *watcher) edits(judged bool) (steps []tree.Step, findings []fault.Finding, err error) {
	var (
		family, written []string
		leases          []team.Lease
	)
	err = w.view(func() (err error) {
		if family, err = team.Family(w.c, w.tx); err == nil {
			written, err = w.past.WrittenBy(family, 1)
		}
		if err == nil {
			leases, err = team.Held(w.c, w.tx)
		}
		return err
	})
	if err != nil || len(written)+len(leases) == 0 {
		return nil, nil, err
	}
	return w.gate.Inspect(w.c, judged, func(file, writer string) bool {
		return slices.Contains(family, writer) || writer == "" && slices.ContainsFunc(leases, func(l team.Lease) bool { return l.Covers(file) })
	})
}

// stop asks the agent to go on if its edits fail a check, once for each finding and content.
func (w *watcher) stop() error {
	if err := w.event(w.closeCalls); err != nil {
		return err
	}
	steps, findings, err := w.edits(true)
	if len(findings) > 0 {
		err = w.update(func() error { return w.object(steps, findings) })
	}
	if err == nil && w.refusal == "" && w.e.IsSubagent() { // its edits are now its parent's to finish
		return w.leave(nil)
	}
	return err
}

func (w *watcher) object(steps []tree.Step, findings []fault.Finding) error {
	var fresh []fault.Finding
	for _, f := range findings {
		about := slices.DeleteFunc(slices.Clone(steps), func(s tree.Step) bool { return s.Path != f.Path })
		if len(about) == 0 {
			about = steps
		}
		if news, err := w.isNews("finding", f.Check, f.Path, text.Clip(f.Message, 200), tree.Digest(tree.Files(about))); err != nil {
			return err
		} else if news {
			fresh = append(fresh, f)
		}
	}
	if len(fresh) > 0 {
		w.refusal = "Belay: your edits fail this project's checks.\n" + listed(fault.Refuse(fresh).Issues) + "Put that right before you stop, or tell the user why it must stay."
	}
	return nil
}

func (w *watcher) end() error {
	if w.e.Cleared {
		return w.event(w.closeCalls)
	}
	closeErr := w.event(w.closeCalls)
	// A harness allows this hook about a second, and releasing matters more than naming files.
	whole := w.c.Ctx
	hurried, cancel := context.WithTimeout(whole, 500*time.Millisecond)
	defer cancel()
	w.c.Ctx = hurried
	steps, _, _ := w.edits(false)
	w.c.Ctx = whole
	var unsealed []string
	for _, s := range steps {
		unsealed = append(unsealed, s.Path)
	}
	return cmp.Or(w.leave(unsealed), closeErr)
}

func (w *watcher) leave(unsealed []string) error {
	team.Leave(w.c, true)
	return w.update(func() error { return cmp.Or(brief.Abandon(w.c, w.tx, unsealed), team.Depart(w.c, w.tx)) })
}
