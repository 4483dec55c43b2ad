package worktree

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func activeLanesOf(task string) store.Query {
	return store.Belonging(task, record.Lane).And("status = ?", record.Active)
}
