package hookrule

import (
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/session/brief"
)

const (
	briefBudget    = 6000
	subagentBudget = 2500

	briefSubject = "brief"
)

func (h *hook) start(ctx context.Context) error {
	gate.PruneIfDue(ctx, h.ws)

	var forgetErr error
	if h.event.Forgot { // what it was told went with its context
		forgetErr = h.timeline.Untell(ctx, h.agent, brief.NoteSubject)
	}

	briefErr := h.brief(ctx)
	h.warnOfConfig(ctx)
	h.warnOfOutage(ctx)

	lookErr := h.lookAround(ctx)
	deliverErr := h.deliver(ctx)
	return errors.Join(forgetErr, briefErr, lookErr, deliverErr)
}

// lookAround copies a person's work before the agent sets to its own, also from tools that no hook hears of.
func (h *hook) lookAround(ctx context.Context) error {
	if h.event.IsSubagent() {
		return nil
	}
	const wait = 300 * time.Millisecond
	err := h.timeline.Within(ctx, wait, func(rec *timeline.Recorder) error { return rec.Look(ctx) })
	if fault.Is(err, fault.Locked) { // another is looking, which serves as well
		return nil
	}
	return Warned(err)
}

func (h *hook) brief(ctx context.Context) error {
	lease.MarkStart(h.ws)
	h.touchPresence(ctx)

	budget := briefBudget
	if h.event.IsSubagent() {
		budget = subagentBudget
	}

	told := []string{briefSubject}
	err := h.view(ctx, func(tx *store.Tx) error {
		page, subjects, err := brief.Open(ctx, h.ws, tx, budget)
		if err != nil {
			return err
		}
		h.say("# Belay: the brief for this repository, which other agents share\n" + page)
		told = append(told, subjects...)
		return nil
	})
	return errors.Join(err, h.timeline.Tell(ctx, h.agent, told...))
}

// prompt also briefs a session whose start no hook heard.
func (h *hook) prompt(ctx context.Context) error {
	untold, briefErr := h.timeline.Untold(ctx, h.agent, time.Time{}, briefSubject)
	if len(untold) > 0 {
		briefErr = h.brief(ctx)
	}

	closeErr := h.closeTurn(ctx)
	lookErr := h.lookAround(ctx)
	deliverErr := h.deliver(ctx)
	return errors.Join(briefErr, closeErr, lookErr, deliverErr)
}

// closeTurn ends the caller's calls whose end was never reported, and the background commands that its harness says
// have ended.
func (h *hook) closeTurn(ctx context.Context) error {
	isOver := func(c timeline.Call) bool {
		if c.Background {
			return h.agent.Leads(c.Agent) && h.event.HasEnded(c.ID, c.Job)
		}
		return c.Agent.ID == h.agent.ID && !h.event.IsMidTurn
	}
	end := func(rec *timeline.Recorder, c *timeline.Call) {
		if c.Kind == timeline.Running && !c.Background && !c.Refused && h.event.CommandsLinger() {
			rec.Detach(c, "")
		} else {
			rec.End(c)
		}
	}
	return Warned(h.closeCalls(ctx, isOver, end))
}

func (h *hook) end(ctx context.Context) error {
	if h.event.Cleared {
		return h.closeTurn(ctx)
	}

	// A harness allows this hook about a second, and releasing matters more than a last look or naming files.
	hurried, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	isOwn := func(c timeline.Call) bool { return h.agent.Leads(c.Agent) }
	_ = h.closeCalls(hurried, isOwn, (*timeline.Recorder).End) // a later look finds the same changes
	steps, _, _ := h.edits(hurried, false)

	var unrecorded []string
	for _, s := range steps {
		unrecorded = append(unrecorded, s.Path)
	}

	leaveErr := h.leave(ctx, unrecorded)
	withdrawErr := h.timeline.Withdraw(isOwn)
	return errors.Join(leaveErr, withdrawErr)
}

// Leave ends the session of an agent that has no hook to do so.
func Leave(ctx context.Context, ws *workspace.Workspace) error {
	h := &hook{ws: ws, timeline: timeline.Of(ws.Repo, ws.Config), agent: timeline.AgentOf(ws.Caller)}
	return h.leave(ctx, nil)
}

// leave releases what the caller holds. That is a write to the store, and no decision waits for it.
func (h *hook) leave(ctx context.Context, unrecorded []string) error {
	const wait = 3 * time.Second
	lease.MarkFinish(h.ws, true)
	endErr := h.timeline.EndSession(ctx, h.agent)
	if h.storeErr != nil { // its leases lapse instead
		return endErr
	}
	err := h.ws.Store.UpdateWithin(ctx, wait, h.ws.Writer(ctx), func(tx *store.Tx) error {
		if err := brief.Abandon(ctx, h.ws, tx, unrecorded); err != nil {
			return err
		}
		return agent.EndSession(h.ws.Caller, tx)
	})
	lease.RememberLeases(ctx, h.ws)
	return errors.Join(endErr, err)
}
