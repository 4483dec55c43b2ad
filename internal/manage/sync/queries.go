package sync

import "github.com/belay-dev/belay/internal/ledger/store"

// repeatedRefs returns the refs that name more than one record.
func repeatedRefs(tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, `
		SELECT ref FROM records
		WHERE ref IS NOT NULL AND status <> 'removed'
		GROUP BY ref HAVING COUNT(*) > 1
		ORDER BY ref`)
}

// foreignProjects returns the other projects whose ops a sync has brought.
func foreignProjects(tx *store.Tx) ([]string, error) {
	const query = "SELECT DISTINCT detail FROM unapplied WHERE reason = ? ORDER BY detail"
	return store.Column[string](tx, query, store.Foreign)
}
