package store

import (
	"errors"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fsx"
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
func (tx *Tx) Ingest(line []byte) (Arrival, error) {
	arrivals, err := tx.IngestAll([][]byte{line}, fsx.Forever)
	if err != nil {
		return Arrival{}, err
	}
	return arrivals[0], nil
}

// IngestAll is Ingest for some lines, with fewer statements. It takes the first, and goes on while it may.
func (tx *Tx) IngestAll(lines [][]byte, mayGoOn func() bool) ([]Arrival, error) {
	restore := tx.setBatching(true)
	defer restore()

	arrivals := make([]Arrival, len(lines))
	ops := map[int]*oplog.Op{} // by line
	for i, line := range lines {
		op, err := oplog.Parse(line)
		switch {
		case err == nil:
			arrivals[i] = Arrival{ID: op.ID, Op: op}
		case errors.Is(err, oplog.ErrNewer):
			arrivals[i] = Arrival{ID: op.ID}
		default:
			arrivals[i] = Arrival{Malformed: err}
			continue
		}
		ops[i] = op
	}

	isKnown, err := tx.lookAhead(slices.Collect(maps.Values(ops)))
	if err != nil {
		return nil, err
	}
	for i := range arrivals {
		if i > 0 && !mayGoOn() {
			return arrivals[:i], nil
		}
		op, isOp := ops[i]
		if !isOp {
			continue
		}

		arrivals[i].IsNew = !isKnown[op.ID]
		isKnown[op.ID] = true
		if err := tx.takeIn(op, &arrivals[i]); err != nil {
			return nil, err
		}
	}
	return arrivals, nil
}

// takeIn keeps an op if it is new, and completes its arrival.
func (tx *Tx) takeIn(op *oplog.Op, arrival *Arrival) error {
	op, tainted, err := tx.withoutErased(op)
	if err != nil {
		return err
	}
	arrival.Tainted = tainted
	isNewer := arrival.Op == nil
	if !isNewer {
		arrival.Op = op
	}
	if !arrival.IsNew {
		return nil
	}

	tx.unpurged.arrived(op.ID)
	if isNewer {
		return tx.setAside(op, Newer, "")
	}
	return tx.admit(op)
}

// withoutErased strips an arriving op of the bodies that have been purged, and reports whether it had any.
func (tx *Tx) withoutErased(op *oplog.Op) (*oplog.Op, bool, error) {
	digests, err := tx.erasedIn(op.ID)
	if err != nil {
		return nil, false, err
	}
	if len(digests) == 0 {
		return op, false, nil
	}

	line, removed := oplog.Strip(op.Line, digests...)
	if len(removed) == 0 {
		return op, false, nil
	}
	stripped, err := oplog.Parse(line)
	if err != nil && !errors.Is(err, oplog.ErrNewer) {
		return nil, false, err
	}
	return stripped, true, nil
}

// admit applies an op, and those that waited for it. It sets aside any that cannot be applied yet.
func (tx *Tx) admit(first *oplog.Op) error {
	for queue := []*oplog.Op{first}; len(queue) > 0; queue = queue[1:] {
		freed, err := tx.admitOne(queue[0])
		if err != nil {
			return err
		}
		queue = append(queue, freed...)
	}
	return nil
}

// admitOne returns the ops that may have waited for this one.
func (tx *Tx) admitOne(op *oplog.Op) ([]*oplog.Op, error) {
	isForeign, err := tx.isForeign(op.Header)
	if err != nil {
		return nil, err
	}
	if isForeign {
		return nil, tx.setAside(op, Foreign, op.Header.Project)
	}

	missing, err := tx.firstMissing(op.Needs())
	if err != nil {
		return nil, err
	}
	if missing != "" {
		return nil, tx.setAside(op, Held, missing)
	}

	if err := tx.append(op); err != nil {
		return nil, err
	}
	switch {
	case len(op.Header.Erases) > 0:
		return nil, tx.obey(op.Header.Erases)
	case op.Header.Adopts != "":
		return tx.takeForeign()
	default:
		return tx.takeHeldFor(op.ID)
	}
}

// isForeign reports whether an op has to wait for its project's adoption. An erasure is obeyed whatever its project.
func (tx *Tx) isForeign(h oplog.Header) (bool, error) {
	if len(h.Erases) > 0 {
		return false, nil
	}

	for _, project := range []string{h.Project, h.Adopts} {
		isKin, err := tx.IsKin(project)
		if err != nil || isKin {
			return false, err
		}
	}
	return true, nil
}

// firstMissing returns the first of some ops that has not been applied, or "".
func (tx *Tx) firstMissing(ops []string) (string, error) {
	for _, id := range ops {
		isHere, err := tx.hasOp(id)
		if err != nil {
			return "", err
		}
		if !isHere {
			return id, nil
		}
	}
	return "", nil
}

// IsKin reports whether a project is the store's own, or was joined to it.
func (tx *Tx) IsKin(project string) (bool, error) {
	if project == "" {
		return false, nil
	}
	if project == tx.store.Project {
		return true, nil
	}
	return One[bool](tx, "SELECT TRUE FROM kin WHERE project = ?", project)
}

// Adopt says, in an op, that another project and this one are the same.
func (tx *Tx) Adopt(project string) error {
	isKin, err := tx.IsKin(project)
	if err != nil || isKin {
		return err
	}

	op, err := tx.newOp(oplog.Terms{Adopts: project}, nil)
	if err != nil {
		return err
	}
	return tx.admit(op) // which frees that project's ops
}
