package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// Saving a record costs as much as the record is large, so saving it after each of its ops would cost the square of
// their number. Ops that come in a run are therefore folded in memory, and each record is saved once: before the next
// statement that is no part of the run, or at the commit.

// maxUnsaved is the number of records at which a run saves them and goes on.
const maxUnsaved = 1000

// unsaved is the records whose rows lag behind the log.
type unsaved struct {
	byID    map[string]*folded
	inOrder []*folded
	fetched map[string]row // the rows, or zero rows, of records whose ops are coming
}

// folded is a record with some ops that its row lacks.
type folded struct {
	id       string
	stored   row // the zero row for a new record
	state    oplog.State
	num, seq int64   // as in row
	history  []int64 // the numbers of those ops
}

// setBatching says whether the next statements are part of a run of ops. If so, they must not read the query tables.
func (tx *Tx) setBatching(isBatching bool) (restore func()) {
	was := tx.isBatching
	tx.isBatching = isBatching
	return func() { tx.isBatching = was }
}

// fold applies an op's changes in memory.
func (tx *Tx) fold(op *oplog.Op, seq int64) error {
	restore := tx.setBatching(true)
	defer restore()

	if err := tx.loadForFolding(op.Header.Changes); err != nil {
		return err
	}

	for place, change := range op.Header.Changes {
		f := tx.unsaved.byID[change.Record]
		f.state.Apply(op, place)
		f.history = append(f.history, seq)

		// After a renewal, nothing has changed for those who follow a Cursor.
		isNew := f.seq == 0
		if isNew || op.Header.Action != oplog.Renewal {
			f.seq = seq
		}
	}
	return nil
}

// loadForFolding adds the records of some changes to the unsaved ones.
func (tx *Tx) loadForFolding(changes []oplog.Change) error {
	var ids []string
	for _, change := range changes {
		if tx.unsaved.byID[change.Record] == nil {
			ids = append(ids, change.Record)
		}
	}
	if err := tx.fetchForFolding(ids); err != nil {
		return err
	}

	if tx.unsaved.byID == nil {
		tx.unsaved.byID = map[string]*folded{}
	}
	for _, id := range ids {
		f, err := tx.newFolded(id, tx.unsaved.fetched[id])
		if err != nil {
			return err
		}
		tx.unsaved.byID[id] = f
		tx.unsaved.inOrder = append(tx.unsaved.inOrder, f)
	}
	return nil
}

// fetchForFolding reads those of some records' rows that the run has not read yet.
func (tx *Tx) fetchForFolding(ids []string) error {
	if tx.unsaved.fetched == nil {
		tx.unsaved.fetched = make(map[string]row, len(ids))
	}

	var missing []string
	for _, id := range ids {
		if _, isFetched := tx.unsaved.fetched[id]; !isFetched {
			missing = append(missing, id)
		}
	}
	stored, err := tx.rowsByID(missing)
	if err != nil {
		return err
	}

	for _, id := range missing {
		tx.unsaved.fetched[id] = stored[id]
	}
	return nil
}

func (tx *Tx) newFolded(id string, stored row) (*folded, error) {
	if stored.exists() {
		return &folded{id: id, stored: stored, state: stored.Clone(), num: stored.num, seq: stored.seq}, nil
	}
	num, err := tx.nextNum()
	return &folded{id: id, num: num}, err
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

// saveFolded brings the query tables up to date with the log.
func (tx *Tx) saveFolded() error {
	all := tx.unsaved.inOrder
	tx.unsaved = unsaved{}
	if len(all) == 0 {
		return nil
	}

	linkedTo, err := tx.linkedTo(newAmong(all))
	if err != nil {
		return err
	}

	saved := make(map[string]row, len(all))
	added := tx.makeNewRows()
	var affected []string
	var needs changedNeeds
	for _, f := range all {
		next, err := tx.saveOne(f, added)
		if err != nil {
			return err
		}
		saved[f.id] = next

		mayBeLinked := f.stored.exists() || linkedTo[f.id]
		needs.note(f.stored.Record, next.Record, mayBeLinked)
		others, err := tx.affected(f.stored.Record, next.Record, mayBeLinked)
		if err != nil {
			return err
		}
		affected = append(affected, others...)
	}

	if err := added.flush(tx); err != nil {
		return err
	}

	needed, err := tx.affectedByNeeds(needs)
	if err != nil {
		return err
	}
	affected = append(affected, needed...)

	slices.Sort(affected)
	if err := tx.derive(slices.Compact(affected), saved); err != nil {
		return err
	}
	return tx.saveTallies()
}

// newAmong returns the ids of the records that have no row yet.
func newAmong(all []*folded) []string {
	var ids []string
	for _, f := range all {
		if !f.stored.exists() {
			ids = append(ids, f.id)
		}
	}
	return ids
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

// saveOne writes a record's row and its history, and returns the row.
func (tx *Tx) saveOne(f *folded, added *newRows) (row, error) {
	next := row{Record: record.New(f.id, f.state), num: f.num, seq: f.seq}
	next.Retired = f.stored.exists() && f.stored.Retired
	next.bucket = bucketOf(next.Record)
	if err := tx.save(f.stored, next, added); err != nil {
		return row{}, err
	}

	for _, seq := range f.history {
		if err := added.history.add(tx, f.num, seq); err != nil {
			return row{}, err
		}
	}
	return next, nil
}
