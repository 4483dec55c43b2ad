package hookrule

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/brief"
	"github.com/belay-dev/belay/internal/session/presence"
)

const (
	briefBudget    = 6000
	subagentBudget = 2500
)

func (w *watcher) start() error {
	gate.PruneIfDue(w.c.Ctx, w.c.Workspace)
	var forgetErr error
	if w.e.Forgot { // what it was told went with its context
		forgetErr = w.timeline.Untell(w.c.Ctx, w.agent, noteSubject)
	}
	_, toldErr := w.isNews("brief")
	briefErr := w.brief()
	w.warnOfOutage()
	return errors.Join(forgetErr, toldErr, briefErr, w.lookAround(), w.deliver())
}

// lookAround copies a person's work before the agent sets to its own, also from tools that no hook hears of.
func (w *watcher) lookAround() error {
	if w.e.IsSubagent() {
		return nil
	}
	const wait = 300 * time.Millisecond
	err := w.timeline.Within(w.c.Ctx, wait, func(rec *timeline.Recorder) error { return rec.Look(w.c.Ctx) })
	if fault.Is(err, fault.Locked) { // another is looking, which serves as well
		return nil
	}
	return Warned(err)
}

func (w *watcher) brief() error {
	lease.Arrive(w.c.Workspace)
	if w.storeErr == nil {
		presence.Touch(w.c.Ctx, w.c.Workspace, w.storeWait())
	}
	budget := briefBudget
	if w.e.IsSubagent() {
		budget = subagentBudget
	}
	return w.view(func(tx *store.Tx) error {
		page, err := brief.Open(w.c.Ctx, w.c.Workspace, tx, budget)
		if err == nil {
			w.say("# Belay: the brief for this repository, which other agents share\n" + page)
		}
		return err
	})
}

// prompt also briefs a session whose start no hook heard.
func (w *watcher) prompt() error {
	isUnbriefed, briefErr := w.isNews("brief")
	if isUnbriefed {
		briefErr = w.brief()
	}
	closeErr := w.closeTurn()
	return errors.Join(briefErr, closeErr, w.lookAround(), w.deliver())
}

// closeTurn ends the caller's calls whose end was never reported, and the background commands that its harness says have ended.
func (w *watcher) closeTurn() error {
	isOver := func(c timeline.Call) bool {
		if c.Background {
			return w.agent.Leads(c.Agent) && w.e.HasEnded(c.ID, c.Job)
		}
		return c.Agent.ID == w.agent.ID && !w.e.IsMidTurn
	}
	return Warned(w.closeCalls(isOver, func(rec *timeline.Recorder, c *timeline.Call) {
		if c.Kind == timeline.Running && !c.Background && !c.Refused && w.e.CommandsLinger() {
			rec.Detach(c, "")
		} else {
			rec.End(c)
		}
	}))
}

// edits returns the caller's edits that are not sealed yet and, if asked, what the checks make of them.
func (w *watcher) edits(judged bool) (steps []tree.Step, findings []fault.Finding, err error) {
	var (
		family []string
		leases []lease.Lease
	)
	err = w.view(func(tx *store.Tx) (err error) {
		if family, err = agent.Family(w.c.Caller, tx); err != nil {
			return err
		}
		leases, err = lease.Held(w.c.Workspace, tx)
		return err
	})
	if err != nil || w.storeErr != nil {
		return nil, nil, err
	}
	written, err := w.timeline.EditedBy(w.c.Ctx, family, 1)
	if err != nil || len(written)+len(leases) == 0 {
		return nil, nil, err
	}
	return gate.Inspect(w.c.Ctx, w.c.Workspace, judged, func(file, writer string) bool {
		isLeased := slices.ContainsFunc(leases, func(l lease.Lease) bool { return l.Covers(file) })
		return slices.Contains(family, writer) || writer == "" && isLeased
	})
}

// stop asks the agent to go on, once for each loss of its work, and once for each finding on its edits and their content.
func (w *watcher) stop() error {
	closeErr := w.closeTurn()
	if w.storeErr == nil {
		presence.Touch(w.c.Ctx, w.c.Workspace, w.storeWait())
	}
	if w.e.IsMidTurn { // its subagents' edits are half done
		return closeErr
	}
	lossErr := w.objectToLosses()
	steps, findings, err := w.edits(true)
	if err == nil {
		err = w.objectToFindings(steps, findings)
	}
	if err == nil && w.refusal == "" && w.e.IsSubagent() { // its edits are now its parent's to finish
		err = w.leave(nil)
	}
	return errors.Join(closeErr, lossErr, err)
}

func (w *watcher) objectToLosses() error {
	const most = 5
	refreshErr := Warned(w.timeline.Refresh(w.c.Ctx))
	open, err := w.timeline.Losses(w.c.Ctx)
	if err != nil {
		return err
	}
	open = slices.DeleteFunc(open, func(l timeline.Loss) bool { return !l.HoldsUp() || !l.IsOf(w.agent) })
	var said []string
	for _, lost := range timeline.ByStep(open) {
		if len(said) == most {
			break
		}
		isNews, err := w.isNews("lost " + lost[0].Step.ID())
		if err != nil {
			return err
		}
		if isNews {
			said = append(said, "- "+timeline.Describe(lost)+"\n")
		}
	}
	if len(said) > 0 {
		w.refusal = "Belay: work of yours is gone from the tree.\n" + strings.Join(said, "") +
			"Bring it back before you stop. If it is not wanted, `belay timeline dismiss` takes the same id.\n"
	}
	return refreshErr
}

func (w *watcher) objectToFindings(steps []tree.Step, findings []fault.Finding) error {
	var fresh []fault.Finding
	for _, f := range findings {
		about := slices.DeleteFunc(slices.Clone(steps), func(s tree.Step) bool { return s.Path != f.Path })
		if len(about) == 0 {
			about = steps
		}
		subject := strings.Join([]string{"finding", f.Check, f.Path, text.Clip(f.Message, 200), tree.Digest(tree.Files(about))}, " ")
		isNews, err := w.isNews(subject)
		if err != nil {
			return err
		}
		if isNews {
			fresh = append(fresh, f)
		}
	}
	if len(fresh) > 0 {
		w.refusal += "Belay: your edits fail this project's checks.\n" + listed(fault.Refuse(fresh).Issues) +
			"Put that right before you stop, or tell the user why it must stay."
	}
	return nil
}

func (w *watcher) end() error {
	if w.e.Cleared {
		return w.closeTurn()
	}
	// A harness allows this hook about a second, and releasing matters more than a last look or naming files.
	whole := w.c.Ctx
	hurried, cancel := context.WithTimeout(whole, 500*time.Millisecond)
	defer cancel()
	w.c.Ctx = hurried
	isOwn := func(c timeline.Call) bool { return w.agent.Leads(c.Agent) }
	_ = w.closeCalls(isOwn, (*timeline.Recorder).End) // a later look finds the same changes
	steps, _, _ := w.edits(false)
	w.c.Ctx = whole

	var unsealed []string
	for _, s := range steps {
		unsealed = append(unsealed, s.Path)
	}
	return errors.Join(w.leave(unsealed), w.timeline.Withdraw(isOwn))
}

// leave releases what the caller holds. That is a write to the store, and no verdict waits for it.
func (w *watcher) leave(unsealed []string) error {
	const wait = 3 * time.Second
	lease.Leave(w.c.Workspace, true)
	departErr := w.timeline.Depart(w.c.Ctx, w.agent)
	if w.storeErr != nil { // its leases lapse instead
		return departErr
	}
	err := w.c.Store.UpdateWithin(w.c.Ctx, wait, w.c.Writer(w.c.Ctx), func(tx *store.Tx) error {
		if err := brief.Abandon(w.c.Ctx, w.c.Workspace, tx, unsealed); err != nil {
			return err
		}
		return agent.Depart(w.c.Caller, tx)
	})
	lease.RememberLeases(w.c.Ctx, w.c.Workspace)
	return errors.Join(departErr, err)
}
