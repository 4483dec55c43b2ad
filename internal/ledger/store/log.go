package store

import (
	"errors"
	"math"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fault"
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
	ID      string
	Seq     int64 // 0 if it is not applied
	Bytes   []byte
	Private bool
	Erasure bool
}

// The starts of the queries that Tx.lines takes.
const (
	selectApplied   = "SELECT id, sort, line, seq FROM ops"
	selectUnapplied = "SELECT id, sort, line, 0 FROM unapplied"
)

func (tx *Tx) lines(query string, args ...any) ([]Line, error) {
	var lines []Line
	var l Line
	var sort string
	err := tx.Each(query, args, []any{&l.ID, &sort, &l.Bytes, &l.Seq}, func() error {
		l.Private = sort == sortPrivate
		l.Erasure = sort == sortErasure
		lines = append(lines, l)
		return nil
	})
	return lines, err
}

// Seq returns the number of the last op that was applied.
func (tx *Tx) Seq() (int64, error) { return One[int64](tx, "SELECT COALESCE(MAX(seq), 0) FROM ops") }

// SeqOf returns an op's place in this store's log, or 0 if it has none.
func (tx *Tx) SeqOf(op string) (int64, error) {
	return One[int64](tx, "SELECT seq FROM ops WHERE id = ?", op)
}

// hasOp reports whether an op has been applied.
func (tx *Tx) hasOp(id string) (bool, error) {
	return One[bool](tx, "SELECT TRUE FROM ops WHERE id = ?", id)
}

// Line returns the op with an id. Its ID is empty if there is none.
func (tx *Tx) Line(id string) (Line, error) {
	lines, err := tx.lines(selectApplied+" WHERE id = ? UNION ALL "+selectUnapplied+" WHERE id = ?", id, id)
	if err != nil || len(lines) == 0 {
		return Line{}, err
	}
	return lines[0], nil
}

// Lines visits every op: the applied ones in the order of their arrival, and then those that are set aside.
func (tx *Tx) Lines(visit func(Line) error) error {
	if err := eachLine(tx.appliedAfter, visit); err != nil {
		return err
	}
	return eachLine(tx.unappliedAfter, visit)
}

// eachLine visits lines a page at a time, so that visit may run any statement.
func eachLine(pageAfter func(Line) ([]Line, error), visit func(Line) error) error {
	var last Line
	for {
		page, err := pageAfter(last)
		if err != nil || len(page) == 0 {
			return err
		}

		for _, l := range page {
			if err := visit(l); err != nil {
				return err
			}
		}
		last = page[len(page)-1]
	}
}

func (tx *Tx) appliedAfter(last Line) ([]Line, error) {
	return tx.lines(selectApplied+" WHERE seq > ? ORDER BY seq LIMIT 32", last.Seq)
}

func (tx *Tx) unappliedAfter(last Line) ([]Line, error) {
	return tx.lines(selectUnapplied+" WHERE id > ? AND reason <> ? ORDER BY id LIMIT 32", last.ID, Quarantined)
}

// Ops verifies and visits the applied ops in the order of their arrival.
func (tx *Tx) Ops(visit func(seq int64, op *oplog.Op) error) error {
	last, err := tx.Seq()
	if err != nil {
		return err
	}

	return eachLine(tx.appliedAfter, func(l Line) error {
		if tx.onOpRead != nil {
			tx.onOpRead(int(l.Seq), int(last))
		}
		op, err := oplog.Parse(l.Bytes)
		if err != nil {
			return damagedOp(l.ID, err)
		}
		if op.ID != l.ID {
			return damagedOp(l.ID, errWrongID)
		}
		return visit(l.Seq, op)
	})
}

// OpsAfter returns the next ops after one, or the first ones if the log lacks that.
func (tx *Tx) OpsAfter(id string, limit int) ([]*oplog.Op, error) {
	seq, err := tx.SeqOf(id)
	if err != nil {
		return nil, err
	}
	lines, err := tx.lines(selectApplied+" WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit)
	if err != nil {
		return nil, err
	}

	var ops []*oplog.Op
	for _, l := range lines {
		op, err := oplog.Parse(l.Bytes)
		if err != nil {
			return nil, damagedOp(l.ID, err)
		}
		ops = append(ops, op)
	}
	return ops, nil
}

// Back visits the applied ops, or those on one record, from the latest arrival back, until visit has had enough.
func (tx *Tx) Back(record string, visit func(*oplog.Op) (enough bool)) error {
	before := int64(math.MaxInt64)
	for {
		page, err := tx.appliedBefore(before, record)
		if err != nil || len(page) == 0 {
			return err
		}

		for _, l := range page {
			op, err := oplog.Parse(l.Bytes)
			if err != nil {
				return damagedOp(l.ID, err)
			}
			if visit(op) {
				return nil
			}
		}
		before = page[len(page)-1].Seq
	}
}

func (tx *Tx) appliedBefore(seq int64, record string) ([]Line, error) {
	const (
		earlier  = selectApplied + " WHERE seq < ?"
		onRecord = " AND seq IN (SELECT seq FROM history WHERE num = (SELECT num FROM records WHERE id = ?))"
		page     = " ORDER BY seq DESC LIMIT 256"
	)
	if record == "" {
		return tx.lines(earlier+page, seq)
	}
	return tx.lines(earlier+onRecord+page, seq, record)
}

// parseAll parses stored ops. which names them in the error for one that is damaged.
func parseAll(lines [][]byte, which string) ([]*oplog.Op, error) {
	var ops []*oplog.Op
	for _, line := range lines {
		op, err := oplog.Parse(line)
		if err != nil {
			return nil, damagedOp(which, err)
		}
		ops = append(ops, op)
	}
	return ops, nil
}

var errWrongID = errors.New("it does not match its id")

func damagedOp(which string, cause error) error {
	return fault.New(fault.Damaged, "an op %s is damaged: %v", which, cause).
		WithHint(RecoverHint)
}
