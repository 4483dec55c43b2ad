package mission

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/platform/term"
)

type missionInput struct {
	ID string `json:"id" is:"required word" doc:"The mission"`
}

func show(c *action.Call, in missionInput) (Mission, error) {
	m, err := loadWithPrompt(c.Ctx, c.Workspace, in.ID)
	if err != nil {
		return Mission{}, err
	}

	m.Next = m.next()
	m.Reason = m.currentReason()

	needsEngineHere := m.Status == record.Running && !m.terms.ByHand && m.record.Get(record.Clone) == c.Clone
	if needsEngineHere && lacksEngine(c.Ctx, c.Workspace, m.ID) {
		c.Warn("mission %s has lost its engine; `belay mission resume %[1]s` continues it", record.Short(m.ID))
	}
	return m, nil
}

// next says how a mission goes on that does not do so by itself.
func (m Mission) next() string {
	id := record.Short(m.ID)
	switch {
	case m.Status == record.Drafted:
		return "`belay mission start " + id + "` starts it."
	case m.Status == record.Running && m.terms.ByHand && m.hasAnswer():
		return "The approval has its answer, and `belay loop step " + id + "` acts on it."
	case m.Status == record.Running || m.Status == record.Completed:
		return ""
	default:
		asking, isAsking := m.find(Phase.awaitsApproval)
		return m.howToGoOn(isAsking && asking.Approval.Status == record.Expired)
	}
}

// hasAnswer reports whether an approval has been answered, and no engine has acted on that yet.
func (m Mission) hasAnswer() bool {
	return m.hasPhase(func(p Phase) bool { return p.Approval.isAnswered() })
}

// currentReason is the stored one, unless that asks for an approval which has been answered since.
func (m Mission) currentReason() string {
	asking, isAsking := m.find(Phase.awaitsApproval)
	_, isOverBudget := m.terms.Budget.Exceeded(m.Spent)
	if m.Status != record.Blocked || !isAsking || !asking.Approval.isAnswered() || isOverBudget ||
		m.hasPhase(m.isDeadEnd) {
		return m.Reason
	}
	return "the phase " + asking.Name + " waits " + asking.detail()
}

// loadWithPrompt adds the prompt of the phase that waits to be done or judged by hand.
func loadWithPrompt(ctx context.Context, ws *workspace.Workspace, id string) (Mission, error) {
	var m Mission
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		m, err = read(ws, tx, id)
		if err != nil {
			return err
		}
		m.Prompt, err = m.promptByHand(ctx, ws, tx)
		return err
	})
	return m, err
}

func (m Mission) promptByHand(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) (string, error) {
	p, found := m.find(Phase.awaitsHand)
	if !found || m.Status != record.Running {
		return "", nil
	}

	b, err := newBriefing(tx, m, p, p.Awaits == handVerdict)
	if err != nil {
		return "", err
	}
	return b.Write(ctx, ws, tx, "")
}

type listed struct {
	record.Item
	Recipe string       `json:"recipe"`
	At     time.Time    `json:"at"`
	Spent  budget.Spent `json:"spent"`
}

func (l listed) Print(p *term.Page) { p.Row(record.Short(l.ID), l.Status, l.Recipe+": "+l.Title) }

func list(c *action.Call, tx *store.Tx, in action.Paging) (action.List[listed], error) {
	return action.ListRecords(tx, missionsNewestFirst(), in, func(r *record.Record) (listed, error) {
		m, err := read(c.Workspace, tx, r.ID)
		if err != nil {
			c.Warn("%v", err) // one that is damaged must not hide the others
		}
		return listed{Item: m.Item, Recipe: m.Recipe, At: m.At, Spent: m.Spent}, nil
	})
}
