package mission

import (
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// storedMission is a mission in a store, with no worktree, whose phases a test ends by hand.
type storedMission struct {
	t  *testing.T
	ws *workspace.Workspace
	id string
}

// startMission stores a running mission. Its phases are as for toml.
func startMission(t *testing.T, ws *workspace.Workspace, given terms, phases ...string) storedMission {
	t.Helper()
	s := storedMission{t: t, ws: ws}
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Mission)
		s.id = d.Base.ID
		d.SetText("A goal")
		d.Set(record.Status, record.Running)
		d.Set(record.Recipe, toml(phases...))
		d.Set(record.Clone, ws.Clone)
		d.SetJSON(record.Terms, given)
		d.Set(record.ForTask, Mission{Item: record.Item{ID: s.id}, Goal: "A goal"}.createTask(tx))
		return nil
	})
	return s
}

func (s storedMission) load() Mission {
	s.t.Helper()
	m, err := load(s.t.Context(), s.ws, s.id)
	if err != nil {
		s.t.Fatal(err)
	}
	return m
}

func (s storedMission) update(change func(*store.Tx, Mission) error) {
	s.t.Helper()
	m := s.load()
	wstest.Update(s.t, s.ws, func(tx *store.Tx) error { return change(tx, m) })
}

// openDue begins the phases that are due.
func (s storedMission) openDue() {
	s.t.Helper()
	s.update(func(tx *store.Tx, m Mission) error {
		for i, step := range m.dueSteps() {
			m.createPhase(tx, step, Evidence{Number: len(m.Phases) + i + 1})
		}
		return nil
	})
}

// end gives a step's current phase a status, and some evidence.
func (s storedMission) end(name, status string, evidence Evidence) {
	s.t.Helper()
	s.update(func(tx *store.Tx, m Mission) error {
		p := m.current(name)
		evidence.Number = p.Number
		evidence.Merged = status == record.Passed
		p.Evidence = evidence
		p.write(tx, status)
		return nil
	})
}

// advance has an engine take one step.
func (s storedMission) advance() {
	s.t.Helper()
	if _, err := newEngine(s.ws, nil, s.id, false).advance(s.t.Context(), s.load()); err != nil {
		s.t.Fatal(err)
	}
}

func (s storedMission) resume() {
	s.t.Helper()
	s.update(func(tx *store.Tx, m Mission) error {
		_, err := launch{}.begin(s.ws, tx, m)
		return err
	})
}

// claim begins an attempt at a step's current phase.
func (s storedMission) claim(by performer, name string) (*attempt, error) {
	a := &attempt{performer: by, held: s.t.Context(), ws: s.ws}
	id := s.load().current(name).ID
	return a, s.ws.Update(s.t.Context(), func(tx *store.Tx) error { return a.claim(tx, s.id, id) })
}

// codeOf returns "" for no error.
func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}
