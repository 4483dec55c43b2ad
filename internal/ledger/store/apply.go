package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/failpoint"
)

// append stores an op whose needs are met, and applies it. There is one writer at a time, so the ops' numbers commit
// in order.
func (tx *Tx) append(op *oplog.Op) error {
	last, err := tx.Seq()
	if err != nil {
		return err
	}
	seq := last + 1

	err = tx.Exec("INSERT INTO ops (seq, id, sort, line) VALUES (?, ?, ?, ?)", seq, op.ID, sortOf(op), op.Line)
	if err != nil {
		return err
	}
	tx.lastOp = op.ID
	if err := failpoint.Hit("logged:" + op.Header.Action); err != nil {
		return err
	}

	return tx.apply(op, seq)
}

// apply brings the query tables up to date with one op.
func (tx *Tx) apply(op *oplog.Op, seq int64) error {
	if err := tx.applyTerms(op.Header); err != nil {
		return err
	}

	ids := make([]string, len(op.Header.Changes))
	for i, change := range op.Header.Changes {
		ids[i] = change.Record
	}
	before, err := tx.rowsByID(ids)
	if err != nil {
		return err
	}
	newIDs := slices.DeleteFunc(ids, func(id string) bool { return before[id].exists() })
	linkedTo, err := tx.linkedTo(newIDs)
	if err != nil {
		return err
	}

	saved := map[string]row{}
	var affected []string
	for place, change := range op.Header.Changes {
		old := before[change.Record]
		next, err := tx.applyChange(op, place, seq, old)
		if err != nil {
			return err
		}
		saved[next.ID] = next

		others, err := tx.affected(old.Record, next.Record, old.exists() || linkedTo[next.ID])
		if err != nil {
			return err
		}
		affected = append(affected, others...)
	}

	slices.Sort(affected)
	return tx.derive(slices.Compact(affected), saved)
}

// applyTerms keeps what an op says apart from its changes.
func (tx *Tx) applyTerms(h oplog.Header) error {
	if h.Adopts != "" {
		err := tx.Exec("INSERT INTO kin (project) VALUES (?), (?) ON CONFLICT DO NOTHING", h.Project, h.Adopts)
		if err != nil {
			return err
		}
	}

	for _, e := range h.Erases {
		err := tx.Exec("INSERT INTO erased (op, body) VALUES (?, ?) ON CONFLICT DO NOTHING", e.Op, e.Body)
		if err != nil {
			return err
		}
	}
	return nil
}

// linkedTo returns those of some ids that a record links to. A link may arrive before its target.
func (tx *Tx) linkedTo(ids []string) (map[string]bool, error) {
	linked := map[string]bool{}
	for _, q := range Among("dst", ids) {
		targets, err := Column[string](tx, "SELECT dst FROM links WHERE "+q.Where, q.Args...)
		if err != nil {
			return nil, err
		}
		for _, id := range targets {
			linked[id] = true
		}
	}
	return linked, nil
}

// applyChange folds the change at one place of an op into its record, and returns the row that it has saved.
func (tx *Tx) applyChange(op *oplog.Op, place int, seq int64, old row) (row, error) {
	var state oplog.State
	if old.exists() {
		state = old.State
	}
	state.Apply(op, place)
	next := row{Record: record.New(op.Header.Changes[place].Record, state), seq: seq}

	if old.exists() {
		next.num = old.num
		next.Retired = old.Retired
		if op.Header.Action == oplog.Renewal {
			next.seq = old.seq // for those who follow a Cursor, nothing has changed
		}
	} else {
		num, err := tx.nextNum()
		if err != nil {
			return row{}, err
		}
		next.num = num
	}

	if err := tx.save(old, next); err != nil {
		return row{}, err
	}
	return next, tx.Exec("INSERT INTO history (num, seq) VALUES (?, ?)", next.num, seq)
}

// nextNum numbers a new record. It asks the database only for a transaction's first.
func (tx *Tx) nextNum() (int64, error) {
	if tx.lastNum == 0 {
		if err := tx.Scan("SELECT COALESCE(MAX(num), 0) FROM records", nil, &tx.lastNum); err != nil {
			return 0, err
		}
	}
	tx.lastNum++
	return tx.lastNum, nil
}

// queryTables are those that follow from the log.
var queryTables = []string{"records", "history", "links", "labels", "postings", "kin", "erased"}

// Rebuild makes the query tables again from the ops.
func (tx *Tx) Rebuild() error {
	tx.index = indexBuffer{}
	tx.lastNum = 0
	for _, table := range queryTables {
		if err := tx.Exec("DELETE FROM " + table); err != nil {
			return err
		}
	}
	if err := tx.Exec("UPDATE project SET documents = 0, words = 0"); err != nil {
		return err
	}

	return tx.replay(tx)
}

// replay applies every op of a log, which may be another store's.
func (tx *Tx) replay(log *Tx) error {
	return log.Ops(func(seq int64, op *oplog.Op) error { return tx.apply(op, seq) })
}
