package mission

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/platform/text"
)

// advance does the most urgent thing that a running mission needs, and says what follows.
func (e *engine) advance(ctx context.Context, m Mission) (supervisor.Step, error) {
	uninterrupted := context.WithoutCancel(ctx)

	if reason, isOver := m.terms.Budget.Exceeded(m.Spent); isOver {
		return supervisor.Again, e.stop(uninterrupted, record.Blocked, reason)
	}
	if p, found := m.find(Phase.awaitsMerge); found {
		return supervisor.Again, e.merge(uninterrupted, m, p)
	}

	isBusy := e.isBusy(m)
	setbacks := m.withStatus(record.Failed, record.Blocked)
	if len(setbacks) > 0 && isBusy {
		return supervisor.Wait, nil // what runs is paid for, and may finish
	}
	if len(setbacks) > 0 {
		return supervisor.Again, e.retryOrStop(uninterrupted, m, setbacks[0])
	}

	if due := m.dueSteps(); len(due) > 0 {
		return supervisor.Again, e.openPhases(uninterrupted, m, due)
	}

	found, err := e.lookAtApprovals(uninterrupted, m)
	if err != nil {
		return supervisor.Finish, err
	}
	if len(found.decided) > 0 {
		return supervisor.Again, e.reopenDecided(uninterrupted)
	}

	unfinished := m.withStatus(record.Open, record.Running)
	if isBusy || len(unfinished) > 0 {
		return supervisor.Wait, e.startPhases(ctx, m, unfinished)
	}
	return e.conclude(uninterrupted, m, found.expired)
}

// conclude decides what becomes of a mission in which nothing runs, and nothing can start.
func (e *engine) conclude(ctx context.Context, m Mission, expired []Phase) (supervisor.Step, error) {
	waiting := m.withStatus(record.Waiting)

	switch {
	case len(waiting) == 0:
		return supervisor.Again, e.complete(ctx, m)
	case len(expired) > 0:
		e.stoppedAtExpiry = true
		last := expired[len(expired)-1]
		return supervisor.Again, e.stop(ctx, record.Blocked, "the approval of the phase "+last.Name+" has expired")
	case m.terms.ByHand:
		return supervisor.Finish, nil
	case e.waitsForApprovals:
		return supervisor.Wait, nil
	default:
		first := waiting[0]
		return supervisor.Again, e.stop(ctx, record.Blocked, "the phase "+first.Name+" waits "+first.waitsFor())
	}
}

// holder is who claims phases for the engine. Each engine of a clone is the same one.
func (e *engine) holder() oplog.Actor {
	return oplog.Actor{ID: agent.ID("engine", e.ws.Clone), Name: "engine@" + e.ws.Clone}
}

// runsElsewhere reports whether a worker has a phase. A claim in the engine's own name that is not one of its jobs is
// that of an earlier engine, which is dead, since this one has the lock.
func (e *engine) runsElsewhere(p Phase) bool {
	claim, _ := p.record.Claim()
	return p.Status == record.Running && claim.Agent != e.holder().ID
}

func (e *engine) isBusy(m Mission) bool {
	return e.jobs.Count() > 0 || slices.ContainsFunc(m.withStatus(record.Running), e.runsElsewhere)
}

// retryOrStop goes back to a failed phase's on_fail, unless that phase or another is a dead end.
func (e *engine) retryOrStop(ctx context.Context, m Mission, failed Phase) error {
	if p, found := m.find(m.isDeadEnd); found {
		why := text.Uncoloured(p.Why)
		return e.stop(ctx, p.Status, fmt.Sprintf("the phase %s %s: %s", p.Name, m.howItEnded(p), why))
	}
	return e.update(ctx, func(tx *store.Tx, m Mission) error { return m.redoFrom(tx, m.stepOf(failed).OnFail) })
}

// openPhases writes the records of steps that are due, on the mission's work as it is.
func (e *engine) openPhases(ctx context.Context, m Mission, due []Step) error {
	if m.lane == nil {
		return errNoLane
	}
	tip, err := m.lane.Tip(ctx, e.ws)
	if err != nil {
		return err
	}
	from := m.lane.Start(ctx, e.ws.Repo)

	return e.update(ctx, func(tx *store.Tx, m Mission) error {
		for i, s := range due {
			m.createPhase(tx, s, Evidence{Number: len(m.Phases) + i + 1, Start: from, Base: tip})
		}
		return nil
	})
}

// approvals is the phases whose requests no longer wait.
type approvals struct {
	decided []Phase
	expired []Phase
}

func (m Mission) approvals(tx *store.Tx) (approvals, error) {
	var found approvals
	for _, p := range m.Phases {
		if !p.awaitsApproval() {
			continue
		}

		approval, err := mail.ApprovalOf(tx, p.Request)
		if err != nil {
			return approvals{}, err
		}
		switch approval.Status {
		case record.Accepted, record.Rejected:
			found.decided = append(found.decided, p)
		case record.Expired:
			found.expired = append(found.expired, p)
		}
	}
	return found, nil
}

func (e *engine) lookAtApprovals(ctx context.Context, m Mission) (approvals, error) {
	if !m.hasPhase(Phase.awaitsApproval) {
		return approvals{}, nil
	}

	var found approvals
	err := e.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		found, err = m.approvals(tx)
		return err
	})
	return found, err
}

// reopenDecided lets the phases go on whose requests a person has decided.
func (e *engine) reopenDecided(ctx context.Context) error {
	return e.update(ctx, func(tx *store.Tx, m Mission) error {
		found, err := m.approvals(tx)
		if err != nil {
			return err
		}
		for _, p := range found.decided {
			p.write(tx, record.Open)
		}
		return nil
	})
}

// startPhases sees to those of some phases that nobody has.
func (e *engine) startPhases(ctx context.Context, m Mission, phases []Phase) error {
	limit := cmp.Or(m.terms.Parallel, e.ws.Config.Dispatch.Parallel)

	for _, p := range phases {
		s := m.stepOf(p)
		switch {
		case e.jobs.IsRunning(p.ID) || e.runsElsewhere(p):
			e.offers.forget(p.ID)
		case m.isRemote(s) && !m.isByHand(s.Role):
			if err := e.offers.offer(context.WithoutCancel(ctx), e.ws, m.ID, p); err != nil {
				return err
			}
		case e.jobs.Count() < limit:
			e.startPhase(ctx, p, m.runnerOf(s))
		}
	}
	return nil
}

func (e *engine) startPhase(ctx context.Context, p Phase, where runner.Name) {
	own := e.ws.Fork()
	by := performer{holder: e.holder(), runner: where, tools: e.tools, meter: e.meter}

	perform := func(ctx context.Context) error { return by.perform(ctx, own, e.id, p.ID) }
	e.jobs.Start(ctx, p.ID, perform, func() { e.ws.AddWarnings(own.Warnings()...) })
}
