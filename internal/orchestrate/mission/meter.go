package mission

import (
	"slices"
	"sync"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
)

// meter has what the runs that are under way have used, which the store learns only at their ends. With it, parallel
// phases share one budget.
type meter struct {
	mu      sync.Mutex
	byPhase map[string][]Run // all of a phase's runs, of which the last may go on
}

func newMeter() *meter { return &meter{byPhase: map[string][]Run{}} }

func (mt *meter) note(phaseID string, runs []Run) {
	mt.mu.Lock()
	defer mt.mu.Unlock()
	mt.byPhase[phaseID] = runs
}

// spent returns what a mission has used, with the runs that its phases do not have yet.
func (mt *meter) spent(m Mission) budget.Spent {
	mt.mu.Lock()
	defer mt.mu.Unlock()

	spent := m.Spent
	for _, p := range m.Phases {
		if runs := mt.byPhase[p.ID]; len(runs) > len(p.Runs) {
			addRuns(&spent, runs[len(p.Runs):]...)
		}
	}
	return spent
}

// addUnbookedRuns gives the phases those runs that have ended and are not in their evidence, as when their engine was
// killed.
func (m *Mission) addUnbookedRuns(ws *workspace.Workspace, tx *store.Tx) error {
	if m.Task == "" {
		return nil // it is a draft
	}
	ended, err := dispatch.EndedRuns(ws, tx, m.Task)
	if err != nil {
		return err
	}

	for _, run := range ended {
		at := slices.IndexFunc(m.Phases, func(p Phase) bool { return p.ID == run.Phase })
		if at < 0 {
			continue // it is of another mission
		}
		p := &m.Phases[at]
		if slices.ContainsFunc(p.Runs, func(r Run) bool { return r.Assignment == run.ID }) {
			continue
		}

		model := run.Actor().Model
		r := Run{Assignment: run.ID, Role: run.Role, Agent: run.Agent, Model: model, At: run.At, Usage: *run.Usage}
		if run.Role != "" { // a plain command costs nothing
			r.Cost = budget.CostOf(ws.Config, r.Usage, model, run.Model)
		}
		p.Runs = append(p.Runs, r)
	}
	return nil
}

func addRuns(spent *budget.Spent, runs ...Run) {
	for _, r := range runs {
		spent.Add(r.Usage, r.Cost)
	}
}
