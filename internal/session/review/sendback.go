package review

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// SendBack opens a task in review again, for a reason that no reviewer has given: its work does not go together with
// others'. Any pass lapses. It returns the id of the new round.
func SendBack(tx *store.Tx, task *record.Record, why string) (string, error) {
	last, err := Latest(tx, task)
	if err != nil {
		return "", err
	}

	w := work{base: last.Get(record.Base), patterns: last.List(record.Paths), files: last.Files, authors: last.Authors}
	w.repo.Worktree = last.Get(record.Worktree)
	round := addRound(tx, last.Get(record.Clone), task, w, record.ChangesRequested, record.Open)
	round.Set(record.Body, why)
	tx.Edit(task).Add(record.Comments, why)
	return round.Base.ID, nil
}
