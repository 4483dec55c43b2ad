package store

import (
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Why an op is kept without being applied.
const (
	Held        = "held"        // an op that it needs is missing
	Newer       = "newer"       // it has a later format
	Foreign     = "foreign"     // its project has not been adopted
	Quarantined = "quarantined" // it is no op
)

// setAside keeps an op without applying it.
func (tx *Tx) setAside(op *oplog.Op, reason, detail string) error {
	const keep = "INSERT INTO unapplied (id, reason, detail, sort, line) VALUES (?, ?, ?, ?, ?)"
	if err := tx.Exec(keep, op.ID, reason, detail, sortOf(op), op.Line); err != nil {
		return err
	}
	if _, isArriving := tx.isAwaited[detail]; isArriving {
		tx.isAwaited[detail] = true
	}
	if op.Header.Private {
		return nil
	}

	// The op gets no place in the log, by which a sync could tell that it is unsent.
	const markUnsent = "INSERT INTO unsent (remote, op) SELECT name, ? FROM remotes WHERE TRUE ON CONFLICT DO NOTHING"
	return tx.Exec(markUnsent, op.ID)
}

// takeHeldFor takes out the ops that were set aside for lack of one.
func (tx *Tx) takeHeldFor(op string) ([]*oplog.Op, error) {
	if isAwaited, isArriving := tx.isAwaited[op]; isArriving && !isAwaited {
		return nil, nil
	}
	return tx.takeOut("DELETE FROM unapplied WHERE detail = ? AND reason = ? RETURNING line", op, Held)
}

// takeForeign takes out the ops that were set aside for their project.
func (tx *Tx) takeForeign() ([]*oplog.Op, error) {
	return tx.takeOut("DELETE FROM unapplied WHERE reason = ? RETURNING line", Foreign)
}

func (tx *Tx) takeOut(statement string, args ...any) ([]*oplog.Op, error) {
	lines, err := Column[[]byte](tx, statement, args...)
	if err != nil {
		return nil, err
	}
	return parseAll(lines, "that was set aside")
}

// Quarantine keeps the start of bytes that should have been ops, and reports whether they are new.
func (tx *Tx) Quarantine(data []byte, why string) (bool, error) {
	const maxBytes = 1 << 20
	const keep = `INSERT INTO unapplied (id, reason, detail, sort, line) VALUES (?, ?, ?, '', ?)
		ON CONFLICT DO NOTHING RETURNING TRUE`

	id := fsx.Sum(append([]byte(why), data...))
	start := append([]byte{}, data[:min(len(data), maxBytes)]...) // never nil, which would be NULL
	return One[bool](tx, keep, id, Quarantined, indexable(why), start)
}

// ClearQuarantine forgets what was quarantined.
func (tx *Tx) ClearQuarantine() error {
	return tx.Exec("DELETE FROM unapplied WHERE reason = ?", Quarantined)
}

// Aside counts the ops that are not applied for one reason.
type Aside struct {
	Reason string
	Count  int
	Detail string // of one of them: a project, an op that is missing, or a fault
}

// Unapplied sums up what is kept aside.
func (tx *Tx) Unapplied() ([]Aside, error) {
	const query = "SELECT reason, COUNT(*), MIN(detail) FROM unapplied GROUP BY reason ORDER BY reason"

	var all []Aside
	var a Aside
	err := tx.Each(query, nil, []any{&a.Reason, &a.Count, &a.Detail}, func() error {
		all = append(all, a)
		return nil
	})
	return all, err
}
