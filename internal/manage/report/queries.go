package report

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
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
	return tx.WithStatus(store.Of(record.Task, record.Open), record.Open).And("queue IS NULL")
}

func pendingNotesByAge() store.Query {
	return store.Query{Where: "status = ?", Args: []any{record.Pending}, Order: "born"}
}

func pendingNotesByKind() store.Query {
	q := pendingNotesByAge()
	q.Order = "kind, born"
	return q
}

// latestChangesUnder selects the latest applied changes that wrote a file or below a folder, once for each such file.
// It may select those of a name that only starts like the path, too.
func latestChangesUnder(path string, limit int) store.Query {
	q := store.Labels(store.LabelFile).And("status = ?", record.Applied)
	if path != "." {
		q = q.And("value >= ? AND value < ?", path, path+"0") // 0 is the character after /
	}
	q.Order = "labels.num DESC"
	q.Limit = limit
	return q
}
