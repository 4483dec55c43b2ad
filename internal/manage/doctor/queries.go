package doctor

import (
	"github.com/belay-dev/belay/internal/ledger/store"
)

func countOps(tx *store.Tx) (int, error) {
	return store.One[int](tx, "SELECT COUNT(*) FROM ops")
}

func conflictedIDs(tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, "SELECT id FROM records WHERE conflicted = 1 ORDER BY born")
}

// linkedUnfinishedTasks returns those that have a prerequisite or a parent, oldest first.
func linkedUnfinishedTasks(tx *store.Tx) ([]string, error) {
	const query = `SELECT id FROM records WHERE kind = 'task' AND status NOT IN ('done', 'dropped')
		AND id IN (SELECT src FROM links WHERE type IN ('after', 'parent')) ORDER BY born`

	return store.Column[string](tx, query)
}

// writeNothing makes a write that changes no value.
func writeNothing(tx *store.Tx) error {
	return tx.Exec("UPDATE project SET id = id")
}
