package mission

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// pacing is input that says how an engine runs.
type pacing struct {
	Wait   bool `json:"wait" doc:"Wait for approvals, instead of ending as blocked"`
	Detach bool `json:"detach" doc:"Go on in the background, and wait for approvals. A tool call always does"`
	Notify bool `json:"notify" doc:"Send you the outcome as mail, as detach does"`
}

// launch sets a mission running, and gives it an engine.
type launch struct {
	tools   action.Catalogue
	options options
	pacing  pacing
}

// finder reads or writes the mission that is to be launched. It is called twice: first in a rehearsal.
type finder func(*workspace.Workspace, *store.Tx) (Mission, error)

// run returns once the mission has stopped, a loop waits for its next step, or another process has taken over.
func (l launch) run(ctx context.Context, ws *workspace.Workspace, find finder) (Mission, error) {
	m, err := l.rehearse(ctx, ws, find)
	if err != nil || ws.DryRun {
		return m, err
	}

	m, unlock, err := l.beginLocked(ctx, ws, find)
	if err != nil {
		return Mission{}, err
	}

	// A server's client waits only so long.
	detaches := (l.pacing.Detach || ws.Origin.IsServed()) && !m.terms.ByHand
	if detaches {
		unlock()
		return m, detach(ctx, ws, m.ID)
	}
	defer unlock()
	return l.drive(ctx, ws, m)
}

// rehearse tries all that could refuse the mission, so that a refusal writes nothing.
func (l launch) rehearse(ctx context.Context, ws *workspace.Workspace, find finder) (Mission, error) {
	rehearsal := ws.Fork()
	rehearsal.DryRun = true

	var m Mission
	err := rehearsal.Update(ctx, func(tx *store.Tx) error {
		found, err := find(rehearsal, tx)
		if err != nil {
			return err
		}
		m, err = l.begin(rehearsal, tx, found)
		return err
	})
	if err != nil {
		return Mission{}, err
	}
	return m, m.checkSteps(ctx, ws, m.stepsLeft(), "")
}

// beginLocked takes the engine's lock before the commit, so that nobody sees the mission running without it. After a
// failure, it is not held.
func (l launch) beginLocked(
	ctx context.Context, ws *workspace.Workspace, find finder,
) (m Mission, unlock func(), err error) {
	unlock = func() {}
	err = ws.Update(ctx, func(tx *store.Tx) error {
		found, err := find(ws, tx)
		if err != nil {
			return err
		}
		release, err := found.lockEngine(ctx, ws.Repo)
		if err != nil {
			return err
		}
		unlock = release

		m, err = l.begin(ws, tx, found)
		return err
	})
	if err != nil {
		unlock()
		return Mission{}, nil, err
	}
	return m, unlock, nil
}

// begin marks a mission as running, on the terms that the options give it.
func (l launch) begin(ws *workspace.Workspace, tx *store.Tx, m Mission) (Mission, error) {
	d := tx.Edit(m.record)
	if err := l.options.apply(m.recipe, &m.terms); err != nil {
		return Mission{}, err
	}

	if m.Status == record.Drafted {
		roles, err := castRoles(ws, tx, l.tools, m.recipe, m.terms)
		if err != nil {
			return Mission{}, err
		}
		m.terms.Roles = roles
		d.Set(record.ForTask, m.createTask(tx))
		d.Set(record.Clone, ws.Clone)
	}
	if clone := d.Get(record.Clone); clone != ws.Clone {
		return Mission{}, fault.New(fault.Conflict, "mission %s has its worktree in the clone %s", m.Item, clone).
			WithHint("Resume it there.")
	}
	d.SetJSON(record.Terms, m.terms)

	if err := m.clearObstacles(tx); err != nil {
		return Mission{}, err
	}
	if err := m.move(tx, record.Running, ""); err != nil {
		return Mission{}, err
	}
	return readSaved(ws, tx, m.ID)
}

// createTask makes the task that has the mission's lane, and through which its work is reviewed.
func (m Mission) createTask(tx *store.Tx) (id string) {
	d := tx.Create(record.Task)
	d.SetText(m.Goal)
	d.Set(record.Status, record.InProgress)
	d.Add(record.Related, m.ID)
	return d.Base.ID
}

// clearObstacles has expired approvals asked for again, and gives the phases that stopped the mission another cycle.
func (m Mission) clearObstacles(tx *store.Tx) error {
	for _, p := range m.withStatus(record.Failed, record.Blocked, record.Waiting) {
		// If the mission still runs, its engine died before it could act on the phase. The next one does.
		if m.isDeadEnd(p) && m.Status != record.Running {
			p.markRedone(tx)
		}
		if !p.awaitsApproval() {
			continue
		}

		approval, err := mail.ApprovalOf(tx, p.Request)
		if err != nil {
			return err
		}
		if approval.Status == record.Expired {
			p.write(tx, record.Open)
		}
	}
	return nil
}

// drive runs an engine, whose lock the caller holds. It fails unless the mission has completed or a loop waits.
func (l launch) drive(ctx context.Context, ws *workspace.Workspace, m Mission) (Mission, error) {
	own := ws.Fork()
	own.Origin.Surface = workspace.CommandLine
	e := newEngine(own, l.tools, m.ID, l.pacing.Wait)
	failure := e.run(ctx, m)

	m, loadErr := loadWithPrompt(context.WithoutCancel(ctx), own, m.ID)
	ws.AddWarnings(own.Warnings()...)
	if failure == nil {
		failure = loadErr
	}
	if failure == nil {
		failure = m.failure(e.stoppedAtExpiry)
	}

	if l.pacing.Notify {
		err := m.notify(ctx, own)
		if failure == nil {
			failure = err
		}
	}

	m.wasStreamed = ws.Streams()
	if failure != nil && loadErr == nil {
		return m, action.Partial{Done: m, Cause: failure}
	}
	return m, failure
}

func (m Mission) notify(ctx context.Context, ws *workspace.Workspace) error {
	var page term.Page
	m.Print(&page)
	return supervisor.Notify(ctx, ws, m.Task, "Your mission has stopped.\n"+page.String())
}

// failure returns the error for a mission that has stopped short, or nil.
func (m Mission) failure(approvalHasExpired bool) error {
	var code fault.Code
	switch m.Status {
	case record.Failed:
		code = fault.Failed
	case record.Blocked:
		code = fault.Blocked
	case record.Cancelled:
		code = fault.Cancelled
	default:
		return nil
	}

	return fault.New(code, "mission %s ended as %s: %s", record.Short(m.ID), m.Status, text.Abridge(m.Reason, 600)).
		WithHint("%s", m.howToGoOn(approvalHasExpired))
}

func (m Mission) howToGoOn(approvalHasExpired bool) string {
	id := record.Short(m.ID)
	resumeIt := "`belay mission resume " + id + "`"
	_, isOverBudget := m.terms.Budget.Exceeded(m.Spent)
	asking, isAsking := m.find(Phase.awaitsApproval)

	switch {
	case m.Status == record.Cancelled:
		return "Its work so far stays in its worktree."
	case isOverBudget:
		return resumeIt + " takes a larger --max-time, --max-tokens or --max-cost."
	case isAsking && asking.Approval.isAnswered():
		return "The approval has its answer, and " + resumeIt + " acts on it."
	case isAsking && !approvalHasExpired:
		approveIt := "`belay request resolve " + record.Short(asking.Request) + " approve`"
		return "A person runs " + approveIt + ", and then " + resumeIt + "."
	default:
		return "`belay mission show " + id + "` has the evidence, and " + resumeIt + " goes on from there."
	}
}
