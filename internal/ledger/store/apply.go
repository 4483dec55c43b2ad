package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/failpoint"
)

// append stores an op whose needs are met, and applies it. There is one writer at a time, so the ops' numbers commit
// in order.
func (tx *Tx) append(op *oplog.Op) error {
	seq, err := tx.nextSeq()
	if err != nil {
		return err
	}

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

// nextSeq numbers a new op. It asks the database only for a transaction's first.
func (tx *Tx) nextSeq() (int64, error) {
	if tx.lastSeq == 0 {
		last, err := tx.Seq()
		if err != nil {
			return 0, err
		}
		tx.lastSeq = last
	}
	tx.lastSeq++
	return tx.lastSeq, nil
}

// apply folds one op into its records. Their rows are saved at once, unless more ops are coming.
func (tx *Tx) apply(op *oplog.Op, seq int64) error {
	if err := tx.applyTerms(op.Header); err != nil {
		return err
	}
	if err := tx.summarise(op, seq); err != nil {
		return err
	}
	if err := tx.fold(op, seq); err != nil {
		return err
	}

	if tx.isBatching && len(tx.unsaved.inOrder) < maxUnsaved {
		return nil
	}
	return tx.saveFolded()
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
		if tx.erased != nil && !slices.Contains(tx.erased[e.Op], e.Body) {
			tx.erased[e.Op] = append(tx.erased[e.Op], e.Body)
		}
	}
	return nil
}

// queryTables are those that follow from the log.
var queryTables = []string{
	"records",
	"history",
	"links",
	"labels",
	"postings",
	"backlog",
	"tallies",
	"tagged",
	"tag_tallies",
	"summaries",
	"kin",
	"erased",
}

// Rebuild makes the query tables again from the ops.
func (tx *Tx) Rebuild() error {
	if err := tx.finishErasures(); err != nil { // or else the first statement below would
		return err
	}

	tx.unsaved = unsaved{}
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
	restore := tx.setBatching(true)
	defer restore()

	if err := log.Ops(func(seq int64, op *oplog.Op) error { return tx.apply(op, seq) }); err != nil {
		return err
	}
	return tx.saveFolded()
}
