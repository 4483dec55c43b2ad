package store

import "github.com/belay-dev/belay/internal/ledger/record"

// Some facts about a record follow from other records: whether a task still waits (derive_tasks.go), and whether a note
// or a handoff is superseded (derive_notes.go). They are kept in its row so that reading them costs nothing, and are a
// function of the ops like all the rest.

// affected lists the records whose derived facts may differ now that old, which is nil for a new record, has become r.
// mayBeLinked says that other records may have linked to it before this op.
func (tx *Tx) affected(old, r *record.Record, mayBeLinked bool) ([]string, error) {
	switch {
	case r.Kind == record.Task:
		return tx.affectedByTask(old, r, mayBeLinked)
	case r.Kind.Field(record.Supersedes.Name) != nil:
		return tx.affectedByNote(old, r, mayBeLinked)
	default:
		return nil, nil
	}
}

// derive works out some records' derived facts again. It need not read the rows that were just saved.
func (tx *Tx) derive(ids []string, saved map[string]row) error {
	var tasks []row
	for _, id := range ids {
		r, err := tx.savedOrStored(id, saved)
		if err != nil {
			return err
		}
		if !r.exists() {
			continue
		}

		if r.Kind == record.Task {
			tasks = append(tasks, r)
			continue
		}
		if err := tx.deriveNote(r); err != nil {
			return err
		}
	}
	return tx.requeue(tasks)
}

func (tx *Tx) savedOrStored(id string, saved map[string]row) (row, error) {
	if r, ok := saved[id]; ok {
		return r, nil
	}
	return tx.row(id)
}
