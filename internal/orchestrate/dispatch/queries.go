package dispatch

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// assignmentsNewestFirst selects a task's assignments, or with no task all of them.
func assignmentsNewestFirst(task string, onlyLive bool) store.Query {
	q := store.Of(record.Assignment)
	if task != "" {
		q = store.Belonging(task, record.Assignment)
	}
	if onlyLive {
		q = q.And("status IN (?, ?)", record.Offered, record.Running)
	}
	q.Order = "born DESC"
	return q
}

// reviewsBy selects the rounds of a task's review that an agent has written, newest first.
func reviewsBy(task, author string) store.Query {
	return store.Belonging(task, record.Review).And("author = ?", author)
}
