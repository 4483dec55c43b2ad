package store

import (
	"cmp"
	"errors"
	"math"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// The sorts of op that a sync treats apart.
const (
	sortPrivate = "private"
	sortErasure = "erasure"
)

func sortOf(op *oplog.Op) string {
	switch {
	case op.Header.Private:
		return sortPrivate
	case len(op.Header.Erases) > 0:
		return sortErasure
	default:
		return ""
	}
}

// Line is an op as it is stored and passed on.
type Line struct {
	ID               string
	Seq              int64 // 0 if it is not applied
	Bytes            []byte
	Private, Erasure bool
}

// Seq returns the number of the last op that was applied.
func (tx *Tx) Seq() (int64, error) { return One[int64](tx, "SELECT COALESCE(MAX(seq), 0) FROM ops") }

func (tx *Tx) lines(from string, args ...any) (lines []Line, err error) {
	var (
		l    Line
		sort string
	)
	err = tx.Each("SELECT id, sort, line, "+from, args, []any{&l.ID, &sort, &l.Bytes, &l.Seq}, func() error {
		l.Private, l.Erasure = sort == sortPrivate, sort == sortErasure
		lines = append(lines, l)
		return nil
	})
	return lines, err
}

// paged visits a query's lines a few at a time, so that visit may run any statement.
func paged(page func(after Line) ([]Line, error), visit func(Line) error) error {
	for last := (Line{}); ; {
		lines, err := page(last)
		if len(lines) == 0 || err != nil {
			return err
		}
		for _, last = range lines {
			if err := visit(last); err != nil {
				return err
			}
		}
	}
}

func (tx *Tx) applied(visit func(Line) error) error {
	return paged(func(after Line) ([]Line, error) {
		return tx.lines("seq FROM ops WHERE seq > ? ORDER BY seq LIMIT 32", after.Seq)
	}, visit)
}

// Lines visits every op: the applied ones in the order of their arrival, and then those that are set aside.
func (tx *Tx) Lines(visit func(Line) error) error {
	if err := tx.applied(visit); err != nil {
		return err
	}
	return paged(func(after Line) ([]Line, error) {
		return tx.lines("0 FROM unapplied WHERE id > ? AND reason <> ? ORDER BY id LIMIT 32", after.ID, Quarantined)
	}, visit)
}

// Line returns the op with an id. Its ID is empty if there is none.
func (tx *Tx) Line(id string) (Line, error) {
	lines, err := tx.lines("seq FROM ops WHERE id = ? UNION ALL SELECT id, sort, line, 0 FROM unapplied WHERE id = ?", id, id)
	return append(lines, Line{})[0], err
}

// Ops verifies and visits the applied ops in the order of their arrival.
func (tx *Tx) Ops(visit func(seq int64, op *oplog.Op) error) error {
	return tx.applied(func(l Line) error {
		op, err := oplog.Parse(l.Bytes)
		if err == nil && op.ID != l.ID {
			err = errors.New("it does not match its id")
		}
		if err != nil {
			return damagedOp(l.ID, err)
		}
		return visit(l.Seq, op)
	})
}

// Back visits the applied ops, or those on one record, from the latest arrival back, until visit has had enough.
func (tx *Tx) Back(record string, visit func(*oplog.Op) (enough bool)) error {
	query, args := "seq FROM ops WHERE seq < ?", []any{int64(math.MaxInt64)}
	if record != "" {
		query, args = query+" AND seq IN (SELECT seq FROM history WHERE num = (SELECT num FROM records WHERE id = ?))", append(args, record)
	}
	for {
		lines, err := tx.lines(query+" ORDER BY seq DESC LIMIT 256", args...)
		if len(lines) == 0 || err != nil {
			return err
		}
		for _, l := range lines {
			op, err := oplog.Parse(l.Bytes)
			if err != nil {
				return damagedOp(l.ID, err)
			}
			if args[0] = l.Seq; visit(op) {
				return nil
			}
		}
	}
}

var queryTables = []string{"records", "history", "links", "labels", "postings", "kin", "erased"}

// Rebuild makes the query tables again from the ops.
func (tx *Tx) Rebuild() error {
	tx.index, tx.lastNum = indexBuffer{}, 0
	for _, table := range queryTables {
		if err := tx.Exec("DELETE FROM " + table); err != nil {
			return err
		}
	}
	if err := tx.Exec("UPDATE project SET documents = 0, words = 0"); err != nil {
		return err
	}
	return tx.Ops(func(seq int64, op *oplog.Op) error { return tx.apply(op, seq) })
}

// SeqOf returns an op's place in this store's log, or 0 if it has none.
func (tx *Tx) SeqOf(op string) (int64, error) {
	return One[int64](tx, "SELECT seq FROM ops WHERE id = ?", op)
}

// OpsAfter returns the next ops after one, or the first ones if the log lacks that.
func (tx *Tx) OpsAfter(op string, limit int) (ops []*oplog.Op, err error) {
	seq, err := tx.SeqOf(op)
	lines, linesErr := tx.lines("seq FROM ops WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit)
	for _, l := range lines {
		op, err := oplog.Parse(l.Bytes)
		if err != nil {
			return nil, damagedOp(l.ID, err)
		}
		ops = append(ops, op)
	}
	return ops, cmp.Or(err, linesErr)
}
