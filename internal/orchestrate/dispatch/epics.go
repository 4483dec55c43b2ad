package dispatch

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// spentEpics holds the ids of the epics whose work was all in their parts, so that a worker would find nothing to do.
type spentEpics map[string]bool

func findSpentEpics(tx *store.Tx, tasks []*record.Record) (spentEpics, error) {
	spent := spentEpics{}
	for _, t := range tasks {
		if t.Standing() != record.Open || hasOwnWork(t) {
			continue
		}

		q := store.Linking(t.ID, record.Parent).And("status = ?", record.Done)
		q.Limit = 1
		doneParts, err := tx.IDs(q)
		if err != nil {
			return nil, err
		}
		spent[t.ID] = len(doneParts) > 0
	}
	return spent, nil
}

// hasOwnWork reports whether a task has an open step, or has been sent back by a review.
func hasOwnWork(t *record.Record) bool {
	hasOpenStep := slices.ContainsFunc(t.Steps(), func(s record.Step) bool { return !s.Done })
	return hasOpenStep || t.Get(record.LastReview) != ""
}

func (s spentEpics) hasWork(t *record.Record) bool { return !s[t.ID] }

// explain says of the spent ones among some ready tasks why they get no worker.
func (s spentEpics) explain(ready []taskState) {
	for i, t := range ready {
		if s[t.ID] {
			ready[i].Why = "is left to close, since its parts are finished: `belay task done " + record.Short(
				t.ID,
			) + "`"
		}
	}
}

// spentEpics leaves out an epic that was named once its parts were finished, since then only it can be meant.
func (d *dispatcher) spentEpics(tx *store.Tx, tasks []*record.Record) (spentEpics, error) {
	spent, err := findSpentEpics(tx, tasks)
	if err != nil {
		return nil, err
	}

	if d.meantEpics == nil {
		d.meantEpics, err = namedWithoutParts(tx, d.IDs)
		if err != nil {
			return nil, err
		}
	}
	for id := range d.meantEpics {
		delete(spent, id)
	}
	return spent, nil
}

// namedWithoutParts returns the ids of the tasks that are named one by one, and have no unfinished part.
func namedWithoutParts(tx *store.Tx, names []string) (map[string]bool, error) {
	ids := map[string]bool{}
	for _, name := range names {
		r, err := recordNamed(tx, name)
		if err != nil {
			return nil, err
		}
		parts, _, err := tx.Count(store.UnfinishedParts(r.ID))
		if err != nil {
			return nil, err
		}
		if parts == 0 {
			ids[r.ID] = true
		}
	}
	return ids, nil
}
