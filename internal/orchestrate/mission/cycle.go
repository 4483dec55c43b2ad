package mission

import (
	"slices"
	"strconv"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// dueSteps returns the steps that have not begun, and wait for nothing.
func (m Mission) dueSteps() []Step {
	isPending := func(name string) bool { return !m.current(name).isThrough() }

	var due []Step
	for _, s := range m.recipe.Steps {
		hasBegun := m.current(s.Name).ID != ""
		if !hasBegun && !slices.ContainsFunc(s.After, isPending) {
			due = append(due, s)
		}
	}
	return due
}

// stepsLeft returns the steps that may yet run. If a failure can lead back, that is all of them.
func (m Mission) stepsLeft() []Step {
	if m.recipe.hasStep(func(s Step) bool { return s.OnFail != "" }) {
		return m.recipe.Steps
	}

	var left []Step
	for _, s := range m.recipe.Steps {
		if !m.current(s.Name).isThrough() {
			left = append(left, s)
		}
	}
	return left
}

// isNeeded reports whether a step's condition holds.
func (m Mission) isNeeded(s Step) bool {
	switch s.When {
	case ifFindings:
		return len(m.chore(scan).Filed) > 0
	case ifSentBack:
		return m.hasPhase(func(p Phase) bool { return p.Status == record.Failed && m.stepOf(p).OnFail == s.Name })
	default:
		return true
	}
}

// createPhase begins a step's next cycle, with what it can take over from the last.
func (m Mission) createPhase(tx *store.Tx, s Step, evidence Evidence) {
	last := m.lastCycle(s.Name)
	if last.Stands {
		evidence.Worked = true
		evidence.Answer = last.Answer
		evidence.Author = last.Author
	}
	if m.goesOnFrom(last) {
		evidence.Base = last.Base
		evidence.Commit = last.Commit
		evidence.Changed = last.Changed
	}

	d := tx.Create(record.Phase)
	d.Set(record.Title, s.Name)
	d.Set(record.ForMission, m.ID)
	d.Set(record.Cycle, strconv.Itoa(last.Cycle+1))
	d.SetJSON(record.Evidence, evidence)
	if !m.isNeeded(s) {
		d.Set(record.Status, record.Skipped)
	}
}

// lastCycle returns a step's latest phase, or the zero Phase.
func (m Mission) lastCycle(name string) Phase {
	for _, p := range slices.Backward(m.Phases) {
		if p.Name == name {
			return p
		}
	}
	return Phase{}
}

// goesOnFrom reports whether a cycle has work that only it holds, and that still rests on the phases before it.
func (m Mission) goesOnFrom(last Phase) bool {
	s := m.stepOf(last)
	if last.Commit == "" || last.Merged || last.Merge == mergeConflict || m.isInPlace(s) {
		return false
	}

	wasRedoneSince := func(name string) bool { return m.current(name).Number > last.Number }
	return !slices.ContainsFunc(s.After, wasRedoneSince)
}

// isDeadEnd reports whether a phase stops the mission: it is blocked, or has failed and gets no other cycle.
func (m Mission) isDeadEnd(p Phase) bool {
	if p.Redone {
		return false
	}
	if p.Status != record.Failed {
		return p.Status == record.Blocked
	}

	s := m.stepOf(p)
	return s.OnFail == "" || p.Final || m.failures(p.Name) >= s.maxFailures()
}

func (m Mission) failures(name string) int {
	count := 0
	for _, p := range m.Phases {
		if p.Name == name && p.Status == record.Failed {
			count++
		}
	}
	return count
}

// howItEnded returns the words that go after the name of a dead end.
func (m Mission) howItEnded(p Phase) string {
	if p.Status == record.Blocked {
		return "is blocked"
	}
	if count := m.failures(p.Name); count > 1 {
		return "failed " + text.Count(count, "time")
	}
	return "failed"
}

// redoFrom makes way for another cycle of a step, and of all that follows it.
func (m Mission) redoFrom(tx *store.Tx, name string) error {
	for _, p := range m.Phases {
		isAffected := p.Name == name || m.recipe.before(p.Name)[name]
		if p.Redone || !isAffected {
			continue
		}

		p.markRedone(tx)
		if err := p.cancel(tx); err != nil {
			return err
		}
	}
	return nil
}
