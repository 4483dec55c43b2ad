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
	Foreign     = "foreign"     // its project has not been adopted
	Quarantined = "quarantined" // it is no op
)

// Arrival is what Ingest made of a line.
type Arrival struct {
	ID        string
	Op        *oplog.Op // nil unless its format is known
	IsNew     bool
	Tainted   bool  // it held text that has been purged
	Malformed error // why it is no op; it was not kept
}

// Ingest adds an op that was written elsewhere. Ops may come in any order and
// more than once. None is dropped: local rules do not apply to them, and one
// that cannot be applied is kept aside.
func (tx *Tx) Ingest(line []byte) (a Arrival, err error) {
	op, parseErr := oplog.Parse(line)
	if parseErr != nil && !errors.Is(parseErr, oplog.ErrNewer) {
		return Arrival{Malformed: parseErr}, nil
	}
	if line, a.Tainted, err = tx.withoutErased(op.ID, line); err != nil {
		return a, err
	} else if a.Tainted {
		op, parseErr = oplog.Parse(line)
	}
	if a.ID = op.ID; parseErr == nil {
		a.Op = op
	}
	known, err := One[bool](tx, "SELECT TRUE FROM ops WHERE id = ? UNION ALL SELECT TRUE FROM unapplied WHERE id = ?", op.ID, op.ID)
	switch a.IsNew = !known; {
	case known || err != nil:
		return a, err
	case a.Op == nil:
		return a, tx.setAside(op, Newer, "")
	}
	return a, tx.admit(op)
}

// admit applies an op, and those that waited for it.
func (tx *Tx) admit(first *oplog.Op) error {
	for queue := []*oplog.Op{first}; len(queue) > 0; queue = queue[1:] {
		op := queue[0]
		reason, detail, err := tx.obstacle(op)
		if err == nil && reason != "" {
			err = tx.setAside(op, reason, detail)
		} else if err == nil {
			var freed []*oplog.Op
			if err = tx.append(op); err == nil {
				freed, err = tx.release(op)
			}
			queue = append(queue, freed...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// obstacle says why an op cannot be applied now. An erasure is obeyed whatever its project.
func (tx *Tx) obstacle(op *oplog.Op) (reason, detail string, err error) {
	ours, err := tx.IsKin(op.Header.Project)
	if !ours && err == nil {
		ours, err = tx.IsKin(op.Header.Adopts)
	}
	if err != nil || !ours && len(op.Header.Erases) == 0 {
		return Foreign, op.Header.Project, err
	}
	for _, need := range op.Needs() {
		if known, err := tx.has(need); !known {
			return Held, need, err
		}
	}
	return "", "", nil
}

func (tx *Tx) has(op string) (bool, error) {
	return One[bool](tx, "SELECT TRUE FROM ops WHERE id = ?", op)
}

// setAside also marks the op as unsent, since it gets no place in the log by which a sync could tell.
func (tx *Tx) setAside(op *oplog.Op, reason, detail string) error {
	if err := tx.Exec("INSERT INTO unapplied (id, reason, detail, sort, line) VALUES (?, ?, ?, ?, ?)", op.ID, reason, detail, sortOf(op), op.Line); err != nil || op.Header.Private {
		return err
	}
	return tx.Exec("INSERT INTO unsent (remote, op) SELECT name, ? FROM remotes WHERE TRUE ON CONFLICT DO NOTHING", op.ID)
}

// release carries out what an op says beyond its records, and takes out the ops that it may have freed.
func (tx *Tx) release(op *oplog.Op) (freed []*oplog.Op, err error) {
	if len(op.Header.Erases) > 0 {
		return nil, tx.obey(op.Header.Erases)
	}
	query, args := "DELETE FROM unapplied WHERE detail = ? AND reason = ? RETURNING line", []any{op.ID, Held}
	if op.Header.Adopts != "" {
		query, args = "DELETE FROM unapplied WHERE reason = ? RETURNING line", []any{Foreign}
	}
	lines, err := Column[[]byte](tx, query, args...)
	for _, line := range lines {
		waiting, err := oplog.Parse(line)
		if err != nil {
			return nil, damagedOp("that was set aside", err)
		}
		freed = append(freed, waiting)
	}
	return freed, err
}

// Quarantine keeps the start of bytes that should have been ops, and reports whether they are new.
func (tx *Tx) Quarantine(data []byte, why string) (bool, error) {
	const most = 1 << 20
	return One[bool](tx, "INSERT INTO unapplied (id, reason, detail, sort, line) VALUES (?, ?, ?, '', ?) ON CONFLICT DO NOTHING RETURNING TRUE",
		fsx.Sum(append([]byte(why), data...)), Quarantined, key(why), append([]byte{}, data[:min(len(data), most)]...))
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
func (tx *Tx) Unapplied() (all []Aside, err error) {
	var a Aside
	err = tx.Each("SELECT reason, COUNT(*), MIN(detail) FROM unapplied GROUP BY reason ORDER BY reason", nil, []any{&a.Reason, &a.Count, &a.Detail}, func() error {
		all = append(all, a)
		return nil
	})
	return all, err
}

// IsKin reports whether a project is the store's own, or was joined to it.
func (tx *Tx) IsKin(project string) (bool, error) {
	if project == "" || project == tx.store.Project {
		return project != "", nil
	}
	return One[bool](tx, "SELECT TRUE FROM kin WHERE project = ?", project)
}

// Adopt says, in an op, that another project and this one are the same.
func (tx *Tx) Adopt(project string) error {
	if isKin, err := tx.IsKin(project); isKin || err != nil {
		return err
	}
	origin := tx.origin()
	origin.Adopts = project
	return tx.write(origin, nil)
}
