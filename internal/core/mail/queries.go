package mail

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// agentNames returns the names of all who have called with this store, the latest seen first.
func agentNames(tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, "SELECT name FROM agents ORDER BY seen_at DESC")
}

// authorNames returns the folded names of those who have written records, in any clone.
func authorNames(tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, "SELECT DISTINCT value FROM labels WHERE name = ? LIMIT 1000", store.LabelAuthor)
}

// unreadBy selects the mail for a name, or for anyone, that is not acknowledged, oldest first.
func unreadBy(name string) store.Query {
	q := store.Labelled(store.LabelTo, fsx.Fold(name), Anyone).And("status = ?", record.Unread)
	q.Order = "labels.num"
	return q
}

// sentBy narrows a query to one sender's mail.
func sentBy(q store.Query, name string) store.Query {
	const where = "EXISTS (SELECT 1 FROM labels l WHERE l.name = ? AND l.value = ? AND l.num = records.num)"
	return q.And(where, store.LabelAuthor, fsx.Fold(name))
}

// inThread narrows a query to a thread, whose id is that of its first message.
func inThread(q store.Query, thread string) store.Query {
	const where = `id IN (SELECT src FROM links WHERE dst = ? AND type = 'thread'
		UNION ALL SELECT id FROM records WHERE id = ?)`
	return q.And(where, thread, thread)
}

// wholeThread selects a thread's messages, oldest first.
func wholeThread(thread string) store.Query {
	return inThread(store.Query{Order: "born"}, thread)
}

// standingHandoffs selects the handoffs that are not superseded, newest first. A task's id narrows them to its own.
func standingHandoffs(task string) store.Query {
	q := store.Of(record.Handoff)
	if task != "" {
		q = store.Belonging(task, record.Handoff)
	}
	q.Order = "born DESC"
	return q.And("status = ?", record.Active)
}

// Undecided selects the requests that a person can still decide, oldest first.
func Undecided(tx *store.Tx) store.Query {
	// Each half has an index, so the cost does not grow with the settled requests.
	const where = `records.num IN (
		SELECT num FROM records WHERE status = 'waiting' AND kind = 'request'
		UNION SELECT num FROM records WHERE ` + isConflictedRequest + `) AND expires > ?`

	return store.Query{Where: where, Args: []any{tx.Micros()}, Order: "born"}
}

// The || keeps the query from using the index of all requests instead of that of the conflicts.
const isConflictedRequest = "conflicted = 1 AND kind || '' = 'request' AND status || '' <> 'removed'"

func conflictedRequests() store.Query { return store.Query{Where: isConflictedRequest} }
