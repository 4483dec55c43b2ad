package store

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// The table summaries has a small row for each op, so that finding ops reads none of them. One op of an import is over
// 100 KB.

// summarise writes an op's row.
func (tx *Tx) summarise(op *oplog.Op, seq int64) error {
	const insert = "INSERT INTO summaries (seq, at, action, author, overrides, moves) VALUES (?, ?, ?, ?, ?, ?)"

	stamp := op.Stamp()
	author := indexable(fsx.Fold(stamp.Actor.Name))
	moves := slices.ContainsFunc(op.Header.Changes, movesStatus)
	return tx.Exec(insert,
		seq, stamp.Time.UnixMicro(), indexable(op.Header.Action), author, oneIf(IsOverride(op)), oneIf(moves))
}

// movesStatus reports whether a change gives a status to a record that was there before.
func movesStatus(change oplog.Change) bool {
	writesStatus := false
	for _, w := range change.Writes {
		if w.Field == record.KindField.Name && w.Value != "" {
			return false
		}
		writesStatus = writesStatus || w.Field == record.Status.Name
	}
	return writesStatus
}

// IsOverride reports whether an op waives a rule, breaks a claim or a lease, or purges.
func IsOverride(op *oplog.Op) bool {
	breaksHold := strings.HasSuffix(op.Header.Action, ".break") // the log has no other sign of that
	return breaksHold || len(op.Header.Erases) > 0 || ReasonIn(op) != ""
}

// ReasonIn returns the reason that an op gives for going round a rule, or "".
func ReasonIn(op *oplog.Op) string {
	reason := ""
	for _, change := range op.Header.Changes {
		for _, write := range change.Writes {
			if write.Field == record.Reason.Name {
				reason = op.Value(write)
			}
		}
	}
	return reason
}

// OpFilter picks ops. Its zero value takes all but the renewals, which would drown the rest.
type OpFilter struct {
	Record        string // an id
	Author        string // in any letter case
	Action        string // whole, or its first words
	Since         time.Time
	OnlyOverrides bool
	OnlyMoves     bool // those that change the status of a record
}

// OpPlace says where an op is in this store's log, and when it was written.
type OpPlace struct {
	Seq int64
	At  time.Time
}

// FindOps returns at most limit ops that pass a filter, the latest arrival first.
func (tx *Tx) FindOps(f OpFilter, limit int) ([]OpPlace, error) {
	if err := tx.summariseUnmigrated(); err != nil {
		return nil, err
	}

	q := f.query()
	if len(tx.hidden) > 0 {
		q = q.And("EXISTS (SELECT 1 FROM ops WHERE ops.seq = summaries.seq)") // which lacks the private ones
	}
	q.Limit = limit
	if f.Action == "" {
		return tx.places(q.And("action <> ?", oplog.Renewal))
	}

	// The index has the ops of each action in their order, but not those of several.
	actions, err := tx.actionsUnder(f.Action)
	if err != nil {
		return nil, err
	}
	var found []OpPlace
	for _, action := range actions {
		some, err := tx.places(q.And("action = ?", action))
		if err != nil {
			return nil, err
		}
		found = append(found, some...)
	}
	slices.SortFunc(found, func(a, b OpPlace) int { return cmp.Compare(b.Seq, a.Seq) })
	return found[:min(len(found), limit)], nil
}

// query selects by all but the action.
func (f OpFilter) query() Query {
	q := Query{From: "summaries", Order: "summaries.seq DESC"}
	if f.Record != "" {
		q = Query{From: "history CROSS JOIN summaries", Order: "history.seq DESC"}.
			And("num = (SELECT num FROM records WHERE id = ?) AND summaries.seq = history.seq", f.Record)
	}

	if f.Author != "" {
		q = q.And("author = ?", indexable(fsx.Fold(f.Author)))
	}
	if f.OnlyOverrides {
		q = q.And("overrides = 1")
	}
	if f.OnlyMoves {
		q = q.And("moves = 1")
	}
	if !f.Since.IsZero() {
		// A sync brings ops late, so older ones may come between. The + has the first looked for by its time.
		const isRecent = "at >= ? AND summaries.seq >= (SELECT MIN(s.seq + 0) FROM summaries s WHERE s.at >= ?)"
		q = q.And(isRecent, f.Since.UnixMicro(), f.Since.UnixMicro())
	}
	return q
}

func (tx *Tx) places(q Query) ([]OpPlace, error) {
	var places []OpPlace
	var seq, at int64
	err := tx.Each(q.sql("summaries.seq, at"), q.Args, []any{&seq, &at}, func() error {
		places = append(places, OpPlace{Seq: seq, At: time.UnixMicro(at)})
		return nil
	})
	return places, err
}

// actionsUnder returns a name, and the actions in the log that start with its words.
func (tx *Tx) actionsUnder(name string) ([]string, error) {
	const next = "SELECT action FROM summaries WHERE action > ? AND action < ? ORDER BY action LIMIT 1"

	actions := []string{name}
	last := name + "."
	for {
		action, err := One[string](tx, next, last, name+"/") // which is the character after the dot
		if err != nil || action == "" {
			return actions, err
		}
		actions = append(actions, action)
		last = action
	}
}

// summariseUnmigrated gives a store that is read in an earlier format its summaries, for this transaction.
func (tx *Tx) summariseUnmigrated() error {
	if !tx.store.isUnmigrated {
		return nil
	}

	const create = `DROP TABLE IF EXISTS temp.summaries;
		CREATE TEMP TABLE summaries (seq INTEGER PRIMARY KEY, at, action, author, overrides, moves)`
	if err := tx.session.script(create); err != nil {
		return err
	}
	return tx.Ops(func(seq int64, op *oplog.Op) error { return tx.summarise(op, seq) })
}

// OpAt verifies and returns the op at a place that FindOps gave.
func (tx *Tx) OpAt(seq int64) (*oplog.Op, error) {
	var id string
	var line []byte
	if err := tx.Scan("SELECT id, line FROM ops WHERE seq = ?", []any{seq}, &id, &line); err != nil {
		return nil, err
	}

	op, err := oplog.Parse(line)
	if err != nil {
		return nil, damagedOp(id, err)
	}
	return op, nil
}
