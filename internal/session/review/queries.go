package review

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Waiting selects the tasks that wait for a verdict, an agent's or a person's, the most urgent first.
func Waiting() store.Query { return store.ByUrgency(record.InReview, record.InHumanReview) }

// changesThatWrote selects a task's changes that have written files, wholly or in part.
func changesThatWrote(task string) store.Query {
	return store.Belonging(task, record.Change).And("status IN ('applied', 'interrupted')")
}

func modelOfAgent(tx *store.Tx, id string) (string, error) {
	return store.One[string](tx, "SELECT model FROM agents WHERE id = ?", id)
}
