package history

import (
	"github.com/belay-dev/belay/internal/ledger/store"
)

// changeIDsOf returns the ids of the latest changes that wrote a path, latest first.
func changeIDsOf(tx *store.Tx, path string, limit, offset int) ([]string, error) {
	q := store.Labelled(store.LabelFile, path).And("status NOT IN ('failed', 'removed')")
	q.Limit = limit
	q.Offset = offset
	return tx.IDs(q)
}
