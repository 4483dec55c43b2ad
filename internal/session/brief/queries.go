package brief

import (
	"github.com/belay-dev/belay/internal/core/memory"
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

// newestOfKind selects the current records of a kind, newest first, but for those that are only for their paths.
func newestOfKind(tx *store.Tx, kind string) store.Query {
	const hasTag = "EXISTS (SELECT 1 FROM labels l WHERE l.name = ? AND l.value = ? AND l.num = records.num)"

	q := tx.Current(store.Query{Where: "kind = ?", Args: []any{kind}, Order: "born DESC"})
	return q.And("NOT "+hasTag, store.LabelTag, memory.ScopedTag)
}

func latestHandoffsBy(author string, limit int) store.Query {
	q := store.Labelled(store.LabelAuthor, fsx.Fold(author)).And("status = 'active' AND kind = ?", record.Handoff.Name)
	q.Limit = limit
	return q
}
