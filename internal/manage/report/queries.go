package report

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

func newestFirst(q store.Query) store.Query {
	q.Order = "born DESC"
	return q
}

func tasksHeldBy(tx *store.Tx, agentID string) store.Query {
	return tx.Held(record.Task).And("holder = ?", agentID)
}

// openButNotReady selects the open tasks that nobody holds, and that wait for something.
func openButNotReady(tx *store.Tx) store.Query {
	due := tx.Due()
	return tx.WithStatus(store.Of(record.Task, record.Open), record.Open).And("NOT ("+due.Where+")", due.Args...)
}

func pendingNotesByAge() store.Query {
	return store.Query{Where: "status = ?", Args: []any{record.Pending}, Order: "born"}
}

func pendingNotesByKind() store.Query {
	q := pendingNotesByAge()
	q.Order = "kind, born"
	return q
}

// latestChangesTo returns the ids of the latest applied changes that wrote a file which a pattern covers.
func latestChangesTo(tx *store.Tx, pattern string, limit int) ([]string, error) {
	query := "SELECT id, value FROM labels CROSS JOIN records WHERE records.num = labels.num AND name = ? AND status = ?"
	args := []any{store.LabelFile, record.Applied}
	stem := glob.Stem(pattern)
	if stem != "." {
		query += " AND value >= ? AND value < ?"
		args = append(args, stem, stem+"0") // 0 is the character after /
	}

	var ids []string
	var id, path string
	err := tx.Until(query+" ORDER BY labels.num DESC", args, []any{&id, &path}, func() bool {
		if glob.Covers(pattern, path) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		return len(ids) == limit
	})
	return ids, err
}
