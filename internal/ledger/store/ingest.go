package store

import (
	"errors"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Why an op is kept without being applied.
const (
	Held        = "held"        // an op that it needs is missing
	Newer       = "newer"       // it has a later format
	Quarantined = "quarantined" // it is malformed, or of another project
)

// Ingest adds an op that was written elsewhere. Ops may come in any order and
// more than once. None is dropped: local rules do not apply to them, and one
// that cannot be applied is kept aside.
func (tx *Tx) Ingest(line []byte) error {
	for queue := [][]byte{line}; len(queue) > 0; queue = queue[1:] {
		op, err := tx.admit(queue[0])
		if err != nil {
			return err
		}
		if op == nil {
			continue
		}
		if err := tx.append(op); err != nil {
			return err
		}
		waiting, err := Column[[]byte](tx, "DELETE FROM unapplied WHERE detail = ? AND reason = ? RETURNING line", op.ID, Held)
		if err != nil {
			return err
		}
		queue = append(queue, waiting...)
	}
	return nil
}

// admit returns the op if it is new and can be applied now.
func (tx *Tx) admit(line []byte) (*oplog.Op, error) {
	keep := func(id, reason, detail string) (*oplog.Op, error) {
		return nil, tx.Exec("INSERT INTO unapplied (id, reason, detail, line) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", id, reason, detail, line)
	}
	op, err := oplog.Parse(line)
	switch {
	case errors.Is(err, oplog.ErrNewer):
		return keep(op.ID, Newer, err.Error())
	case err != nil:
		return keep(fsx.Sum(line), Quarantined, err.Error())
	case op.Header.Project != tx.store.Project:
		return keep(op.ID, Quarantined, "it is of another project")
	}
	has := func(id string) (bool, error) {
		seq, err := One[int64](tx, "SELECT seq FROM ops WHERE id = ?", id)
		return seq > 0, err
	}
	if known, err := has(op.ID); known || err != nil {
		return nil, err
	}
	for _, need := range op.Needs() {
		if known, err := has(need); err != nil {
			return nil, err
		} else if !known {
			return keep(op.ID, Held, need)
		}
	}
	return op, nil
}

// Ops visits the applied ops in the order of their arrival.
func (tx *Tx) Ops(visit func(seq int64, op *oplog.Op) error) error {
	var (
		seq  int64
		id   string
		line []byte
	)
	return tx.Each("SELECT seq, id, line FROM ops ORDER BY seq", nil, []any{&seq, &id, &line}, func() error {
		op, err := oplog.Parse(line)
		if err == nil && op.ID != id {
			err = errors.New("it does not match its id")
		}
		if err != nil {
			return damagedOp(id, err)
		}
		return visit(seq, op)
	})
}

// Rebuild makes the query tables again from the ops.
func (tx *Tx) Rebuild() error {
	tx.index = indexBuffer{}
	for _, table := range []string{"records", "history", "links", "labels", "postings"} {
		if err := tx.Exec("DELETE FROM " + table); err != nil {
			return err
		}
	}
	if err := tx.Exec("UPDATE project SET documents = 0, words = 0"); err != nil {
		return err
	}
	return tx.Ops(func(seq int64, op *oplog.Op) error { return tx.apply(op, seq) })
}
