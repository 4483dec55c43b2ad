package store

import (
	"encoding/json"
	"math"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// row is a record with its numbers in this store. The zero row is no record.
type row struct {
	*record.Record
	num int64 // its place in the order in which records arrived
	seq int64 // of the op that last changed it

	bucket bucket // in which it is counted
}

func (r row) exists() bool { return r.Record != nil }

// rawRow is a row whose state is not decoded yet.
type rawRow struct {
	num, seq   int64
	id, status string
	state      []byte
	conflicted bool
	isQueued   bool
}

func (tx *Tx) eachRaw(q Query, visit func(rawRow) error) error {
	q, err := tx.paged(q)
	if err != nil {
		return err
	}

	var r rawRow
	query := q.sql("records.num, seq, id, status, state, conflicted, queue IS NOT NULL")
	dest := []any{&r.num, &r.seq, &r.id, &r.status, &r.state, &r.conflicted, &r.isQueued}
	return tx.Each(query, q.Args, dest, func() error { return visit(r) })
}

func (r rawRow) decode() (*record.Record, error) {
	var state oplog.State
	if err := json.Unmarshal(r.state, &state); err != nil {
		return nil, fault.New(fault.Damaged, "the row of record %s is damaged: %v", r.id, err).
			WithHint("`belay rebuild` restores it from the log.")
	}

	decoded := record.New(r.id, state)
	decoded.Retired = r.status == record.Superseded
	decoded.Conflicted = r.conflicted
	return decoded, nil
}

func (tx *Tx) rows(q Query) ([]row, error) {
	var rows []row
	err := tx.eachRaw(q, func(raw rawRow) error {
		r, err := raw.decode()
		if err != nil {
			return err
		}
		counted := bucket{kind: indexable(r.Kind.Name), status: raw.status, isQueued: raw.isQueued}
		rows = append(rows, row{Record: r, num: raw.num, seq: raw.seq, bucket: counted})
		return nil
	})
	return rows, err
}

func (tx *Tx) row(id string) (row, error) {
	rows, err := tx.rows(withID(id))
	if err != nil || len(rows) == 0 {
		return row{}, err
	}
	return rows[0], nil
}

func (tx *Tx) rowsByID(ids []string) (map[string]row, error) {
	byID := map[string]row{}
	for _, q := range Among("id", ids) {
		rows, err := tx.rows(q)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			byID[r.ID] = r
		}
	}
	return byID, nil
}

func withID(id string) Query { return Query{Where: "id = ?", Args: []any{id}} }

// save writes what follows from a record's own state: its row, its links, its labels and its words.
func (tx *Tx) save(old, r row, added *newRows) error {
	tx.ringFree = nil

	values, err := r.values()
	if err != nil {
		return err
	}
	if old.exists() {
		err = tx.Exec(updateRow, values...)
	} else {
		err = added.addRecord(tx, values)
	}
	if err != nil {
		return err
	}

	tx.recount(old, r.bucket)

	if err := tx.retag(old, r); err != nil {
		return err
	}
	if err := linksTable.replace(tx, tx.insertLink, r.ID, linksOf(old.Record), linksOf(r.Record)); err != nil {
		return err
	}
	insertLabel := func(values ...any) error { return added.labels.add(tx, values...) }
	if err := labelsTable.replace(tx, insertLabel, r.num, labelsOf(old.Record), labelsOf(r.Record)); err != nil {
		return err
	}
	return tx.index.replace(tx, r.num, documentOf(old.Record), documentOf(r.Record))
}

// A row is inserted and updated with the arguments that row.values returns.
const (
	rowColumns = "kind, status, ref, author, born, seq, priority, queue, holder, held_until, renew_at, " +
		"conflicted, expires, provenance, title, state"
	rowPlaceholders = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"

	updateRow = "UPDATE records SET (" + rowColumns + ") = (" + rowPlaceholders + ") WHERE id = ? AND num = ?"
)

// values returns the row's values for rowColumns, and then its id and its number.
func (r row) values() ([]any, error) {
	state, err := r.Encode()
	if err != nil {
		return nil, err
	}

	var ref, holder, heldUntil, renewAt any // NULL unless the record has them
	if value := r.Get(record.Ref); value != "" {
		ref = indexable(value)
	}
	if claim, ok := r.Claim(); ok {
		holder = indexable(claim.Agent)
		heldUntil = claim.ExpiresAt.UnixMicro()
		renewAt = claim.RenewAt().UnixMicro()
	}

	return []any{
		indexable(r.Kind.Name),
		indexable(r.Standing()),
		ref,
		storable(r.AuthorName()),
		bornOf(r.Record),
		r.seq,
		r.Int(record.Priority),
		queueOf(r.Record),
		holder,
		heldUntil,
		renewAt,
		oneIf(len(r.Conflicts()) > 0),
		expiryOf(r.Record),
		provenanceOf(r.Record),
		storable(r.Get(record.Title)),
		state,
		r.ID,
		r.num,
	}, nil
}

// bornOf orders records by their birth. Those of one op share a time, so their place in it keeps their order.
func bornOf(r *record.Record) int64 { return r.CreatedAt().UnixMicro() + int64(r.Place) }

func expiryOf(r *record.Record) int64 {
	at := r.ExpiresAt()
	if at.IsZero() {
		return math.MaxInt64
	}
	return at.UnixMicro()
}

// Weak stands for an automatic record's provenance in its row, if its confidence is low.
const Weak = "weak"

func provenanceOf(r *record.Record) string {
	if r.IsWeak() {
		return Weak
	}
	return indexable(r.Provenance())
}

// oneIf spells a truth for a column that holds numbers.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
