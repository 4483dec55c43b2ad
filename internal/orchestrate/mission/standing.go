package mission

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
)

// find returns the mission of a name, or else that of the task of that name.
func find(tx *store.Tx, name string) (*record.Record, error) {
	r, notFound := tx.Get(name, record.Missions)
	if notFound == nil {
		return r, nil
	}
	t, err := tx.Get(name, record.Tasks)
	if err != nil {
		return nil, notFound
	}

	r, err = OfTask(tx, t.ID)
	if err == nil && r == nil {
		return nil, notFound
	}
	return r, err
}

// OfTask returns the latest mission that has worked on a task, or nil.
func OfTask(tx *store.Tx, taskID string) (*record.Record, error) {
	return tx.First(store.Belonging(taskID, record.Mission))
}

// Standing is what keeps a mission from going on by itself.
type Standing struct {
	LacksEngine bool   // it reads as running, and no process drives it
	RaiseBudget string // the options that `mission resume` needs, with placeholders, once a budget is used up
}

// StandingOf reads a mission's standing.
func StandingOf(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, id string) (Standing, error) {
	m, err := read(ws, tx, id)
	if err != nil {
		return Standing{}, err
	}

	needsEngineHere := m.Status == record.Running && !m.terms.ByHand && m.record.Get(record.Clone) == ws.Clone
	return Standing{
		LacksEngine: needsEngineHere && engineLock(ws.Repo, m.ID).IsFree(ctx),
		RaiseBudget: m.optionsToRaise(),
	}, nil
}

func (m Mission) optionsToRaise() string {
	isUsedUp := func(b budget.Budget) bool {
		_, isOver := b.Exceeded(m.Spent)
		return isOver
	}

	options := ""
	if isUsedUp(budget.Budget{Time: m.terms.Budget.Time}) {
		options += " --max-time TIME"
	}
	if isUsedUp(budget.Budget{Tokens: m.terms.Budget.Tokens}) {
		options += " --max-tokens TOKENS"
	}
	if isUsedUp(budget.Budget{Cost: m.terms.Budget.Cost}) {
		options += " --max-cost COST"
	}
	return options
}
