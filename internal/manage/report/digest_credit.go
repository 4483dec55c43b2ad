package report

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/event"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// maxCredited is how many authors one entry names.
const maxCredited = 3

// creditFor names who did the work that an event tells of. Its op is often someone else's: that of the person who
// accepted the task, or who ran the mission.
func (m *model) creditFor(h heading, e event.Event) (string, error) {
	var role string
	switch h {
	case doneTasks:
		role = "accepted"
	case missions:
		role = "run"
	default:
		return e.By, nil
	}

	authors, err := m.authorsOf(e.Subject)
	if err != nil {
		return "", err
	}
	if len(authors) == 0 {
		return e.By, nil
	}

	credit := text.Some(authors, maxCredited)
	if !slices.Contains(authors, e.By) {
		credit += "; " + role + " by " + e.By
	}
	return credit, nil
}

// authorsOf returns who wrote a task's reviewed work, or played a mission's roles. It knows none for any other record.
func (m *model) authorsOf(r *record.Record) ([]string, error) {
	switch r.Kind {
	case record.Task:
		round, err := review.Latest(m.tx, r)
		return authorNames(round), err
	case record.Mission:
		return m.agentsOfMission(r)
	default:
		return nil, nil
	}
}

func (m *model) agentsOfMission(r *record.Record) ([]string, error) {
	records, err := m.tx.Records(store.Belonging(r.Get(record.ForTask), record.Assignment))
	if err != nil {
		return nil, err
	}

	var names []string
	for _, assignment := range slices.Backward(records) {
		a := dispatch.Of(m.ws, m.tx, assignment)
		if a.Intent == dispatch.Phase {
			names = append(names, a.Agent)
		}
	}
	return names, nil
}
