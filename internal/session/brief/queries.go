package brief

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// leftForTask selects the current notes and handoffs that belong to a task, newest first.
func leftForTask(tx *store.Tx, task string) store.Query {
	return tx.Current(store.Linking(task, record.ForTask).And("kind <> ?", record.Lane.Name))
}

// prerequisitesOf selects the tasks that a task comes after.
func prerequisitesOf(task string) store.Query {
	return store.Query{
		From:  "links CROSS JOIN records",
		Where: "src = ? AND type = ? AND id = dst",
		Args:  []any{task, record.After.Name},
	}
}

// newestOfKind selects the current records of a kind, newest first.
func newestOfKind(tx *store.Tx, kind string) store.Query {
	return tx.Current(store.Query{Where: "kind = ?", Args: []any{kind}, Order: "born DESC"})
}

func latestHandoffsBy(author string, limit int) store.Query {
	q := store.Labelled(store.LabelAuthor, fsx.Fold(author)).And("status = 'active' AND kind = ?", record.Handoff.Name)
	q.Limit = limit
	return q
}
