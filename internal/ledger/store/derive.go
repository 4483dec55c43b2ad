package store

import (
	"cmp"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Some facts about a record follow from other records: whether a task still
// waits, and whether a note or a handoff is superseded. They are kept in its row so that
// reading them costs nothing, and are a function of the ops like all the rest.

// queueOf returns a record's place in the ready queue, were it waiting for nothing.
func queueOf(r *record.Record) any {
	if r.Kind == record.Task && r.Standing() == record.Open {
		return r.Int(record.Priority)
	}
	return nil
}

// affected lists the records whose derived facts may differ now that old has become r.
// known says that other records may have linked to it before this op.
func (tx *Tx) affected(old, r *record.Record, known bool) ([]string, error) {
	var ids []string
	if r.Kind == record.Task {
		if len(r.List(record.After)) > 0 {
			ids = append(ids, r.ID)
		}
		// A task that is not here yet counts as unfinished.
		if was := old != nil && old.Kind.Finished(old.Standing()); !known || was == r.Kind.Finished(r.Standing()) {
			return ids, nil
		}
		dependents, err := tx.Sources(r.ID, record.After)
		return append(ids, dependents...), err
	}
	if r.Kind.Field(record.Supersedes.Name) == nil {
		return nil, nil
	}
	if ids = r.List(record.Supersedes); !known && len(ids) == 0 {
		return nil, nil
	} else if old != nil {
		ids = append(ids, old.List(record.Supersedes)...)
	}
	// A note bears on those it supersedes, on their rivals, and so on the notes
	// three links away. If it can be part of a ring, it bears on the whole ring.
	newer, err := tx.Sources(r.ID, record.Supersedes)
	if err != nil {
		return nil, err
	}
	group := []string{r.ID}
	away := map[string]int{r.ID: 0}
	for i := 0; i < len(group) && (len(newer) > 0 || away[group[i]] < 3); i++ {
		near, err := Column[string](tx, `SELECT dst FROM links WHERE src = ? AND type = 'supersedes'
			UNION ALL SELECT src FROM links WHERE dst = ? AND type = 'supersedes'`, group[i], group[i])
		if err != nil {
			return nil, err
		}
		for _, id := range append(near, ids...) {
			if _, met := away[id]; !met {
				group, away[id] = append(group, id), away[group[i]]+1
			}
		}
	}
	if len(group) == 1 && old == nil {
		return nil, nil
	}
	return group, nil
}

// settle recomputes some records' derived facts. It need not read the rows that were just saved.
func (tx *Tx) settle(ids []string, saved map[string]row) (err error) {
	var tasks []row
	for _, id := range ids {
		r, have := saved[id]
		if !have {
			r, err = tx.row(id)
		}
		switch {
		case r.Record == nil:
		case r.Kind == record.Task:
			tasks = append(tasks, r)
		default:
			err = tx.retire(r)
		}
		if err != nil {
			return err
		}
	}
	return tx.requeue(tasks)
}

// requeue puts tasks in the ready queue, or takes them out while they wait.
func (tx *Tx) requeue(tasks []row) error {
	ids := make([]string, len(tasks))
	for i, r := range tasks {
		ids[i] = r.ID
	}
	waits, err := tx.unfinished(ids)
	for _, r := range tasks {
		queue := queueOf(r.Record)
		if len(waits[r.ID]) > 0 {
			queue = nil
		}
		if err == nil {
			err = tx.Exec("UPDATE records SET queue = ? WHERE num = ?", queue, r.num)
		}
	}
	return err
}

// retire works out whether a note is superseded, or has rivals.
func (tx *Tx) retire(r row) (err error) {
	before := documentOf(r.Record)
	if r.Retired, err = tx.isRetired(r.ID); err != nil {
		return err
	}
	rivals, err := tx.Rivals(r.Record)
	if err != nil {
		return err
	}
	conflicted := flag(len(rivals) > 0 || len(r.Conflicts()) > 0)
	if err := tx.Exec("UPDATE records SET status = ?, conflicted = ? WHERE num = ?", r.Standing(), conflicted, r.num); err != nil {
		return err
	}
	return tx.index.replace(tx, r.num, before, documentOf(r.Record))
}

// Unfinished lists the prerequisites that a task still waits for.
func (tx *Tx) Unfinished(id string) ([]string, error) {
	waits, err := tx.unfinished([]string{id})
	return waits[id], err
}

func (tx *Tx) unfinished(ids []string) (waits map[string][]string, err error) {
	const query = "SELECT src, dst, COALESCE((SELECT status FROM records WHERE id = dst AND kind = 'task'), '') FROM links WHERE type = 'after' AND "
	var src, dst, status string
	waits = map[string][]string{}
	for _, q := range Among("src", ids) {
		err = cmp.Or(err, tx.Each(query+q.Where+" ORDER BY src, dst", q.Args, []any{&src, &dst, &status}, func() error {
			if !record.Task.Finished(status) {
				waits[src] = append(waits[src], dst)
			}
			return nil
		}))
	}
	return waits, err
}

// isRetired reports whether a note is superseded by one that it does not in
// turn supersede: the members of a ring all stay live.
func (tx *Tx) isRetired(id string) (bool, error) {
	newer, err := tx.Sources(id, record.Supersedes)
	if err != nil {
		return false, err
	}
	for _, other := range newer {
		if ring, err := tx.Cycle(other, record.Supersedes, []string{id}); err != nil || ring == nil {
			return err == nil, err
		}
	}
	return false, nil
}

// Rivals lists the live notes that contest a live note: those that supersede
// the same note as it does, and those in a ring of supersession with it.
func (tx *Tx) Rivals(r *record.Record) ([]string, error) {
	if r.Standing() != record.Active || len(r.List(record.Supersedes)) == 0 {
		return nil, nil
	}
	// Whatever supersedes a live note is in a ring with it.
	others, err := Column[string](tx, `SELECT src FROM links WHERE dst = ? AND type = 'supersedes' UNION
		SELECT b.src FROM links a JOIN links b ON b.dst = a.dst AND b.type = a.type WHERE a.src = ? AND a.type = 'supersedes'`, r.ID, r.ID)
	if err != nil {
		return nil, err
	}
	var rivals []string
	for _, id := range others {
		other, err := tx.row(id)
		if err != nil {
			return nil, err
		}
		// The other's row may not be settled yet, so work it out.
		retired, err := tx.isRetired(id)
		if err != nil {
			return nil, err
		}
		if id != r.ID && !retired && other.Get(record.Status) == record.Active {
			rivals = append(rivals, id)
		}
	}
	slices.Sort(rivals)
	return rivals, nil
}
