package store

import "github.com/belay-dev/belay/internal/ledger/oplog"

// Each arriving op raises three questions: whether it is here already, whether any op waits for it, and what its
// records are. They are asked for many ops at once, since for a small op they would cost more than applying it.

// lookAhead returns those of some ops that the store has. It leaves the other answers in the transaction.
func (tx *Tx) lookAhead(ops []*oplog.Op) (isKnown map[string]bool, err error) {
	ids := make([]string, len(ops))
	for i, op := range ops {
		ids[i] = op.ID
	}

	isKnown = map[string]bool{}
	if err := tx.markFound(isKnown, "ops", "id", ids); err != nil {
		return nil, err
	}
	if err := tx.markFound(isKnown, "unapplied", "id", ids); err != nil {
		return nil, err
	}

	tx.isAwaited = make(map[string]bool, len(ids))
	var records []string
	for _, op := range ops {
		if isKnown[op.ID] {
			continue
		}
		tx.isAwaited[op.ID] = false
		for _, change := range op.Header.Changes {
			records = append(records, change.Record)
		}
	}
	if err := tx.markFound(tx.isAwaited, "unapplied", "detail", ids); err != nil {
		return nil, err
	}
	return isKnown, tx.fetchForFolding(records)
}

// markFound adds those of some values to a set that a table has in a column.
func (tx *Tx) markFound(set map[string]bool, table, column string, values []string) error {
	for _, q := range Among(column, values) {
		found, err := Column[string](tx, "SELECT "+column+" FROM "+table+" WHERE "+q.Where, q.Args...)
		if err != nil {
			return err
		}
		for _, value := range found {
			set[value] = true
		}
	}
	return nil
}
