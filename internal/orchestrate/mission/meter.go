package mission

import "sync"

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
func (mt *meter) spent(m Mission) Spent {
	mt.mu.Lock()
	defer mt.mu.Unlock()

	spent := m.Spent
	for _, p := range m.Phases {
		if runs := mt.byPhase[p.ID]; len(runs) > len(p.Runs) {
			spent.add(runs[len(p.Runs):]...)
		}
	}
	return spent
}
