package gate

import (
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// newestChanges selects the changes of all worktrees, newest first.
func newestChanges() store.Query {
	q := store.Of(record.Change)
	q.Order = "born DESC"
	return q
}

// changesByDigest returns the latest changes whose digests start with a prefix, latest first.
func changesByDigest(tx *store.Tx, prefix string) ([]*record.Record, error) {
	q := store.Digested(prefix)
	q.Order = "labels.num DESC"
	q.Limit = history.LookBack
	return tx.Records(q)
}

// changesOf returns the changes that an author made for a task, latest first. Either may be "", for any.
func changesOf(tx *store.Tx, author, task string) ([]*record.Record, error) {
	var q store.Query
	if task != "" {
		q = store.Linking(task, record.ForTask)
	}
	if author != "" {
		q = q.And("author = ?", author)
	}

	q = q.And("kind = ?", record.Change.Name)
	q.Order = "num DESC"
	return tx.Records(q)
}

// lastDecidedReview returns a task's latest review that has a verdict, or nil.
func lastDecidedReview(tx *store.Tx, task string) (*record.Record, error) {
	return tx.First(store.Belonging(task, record.Review).And("status <> ?", record.Submitted))
}
