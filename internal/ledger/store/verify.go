package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// Digest sums up the state. It is equal on stores that hold the same ops,
// in whatever order they came.
func (tx *Tx) Digest() (string, error) {
	return tx.sum(
		table{11, `SELECT id, kind, status, COALESCE(ref, ''), author, born, COALESCE(queue, -1),
			COALESCE(held_until, 0), conflicted, title, state FROM records ORDER BY id`},
		table{3, "SELECT src, type, dst FROM links ORDER BY src, type, dst"},
		table{3, "SELECT name, value, id FROM labels JOIN records USING (num) ORDER BY name, value, id"},
	)
}

// localDigest sums up the query tables that depend on the order of arrival.
func (tx *Tx) localDigest() (string, error) {
	var (
		h          = sha256.New()
		name, last string
		list       []byte
	)
	// Where a list is cut into rows depends on how its writes were batched.
	postingsErr := tx.Each("SELECT term || ' ' || kind, list FROM postings ORDER BY term, kind, start", nil, []any{&name, &list}, func() error {
		if name != last {
			fmt.Fprintf(h, "%q", name)
		}
		last = name
		_, err := h.Write(list)
		return err
	})
	rest, err := tx.sum(
		table{2, "SELECT documents, words FROM project"},
		table{2, "SELECT num, seq FROM history ORDER BY num, seq"},
	)
	return hex.EncodeToString(h.Sum(nil)) + rest, cmp.Or(postingsErr, err)
}

type table struct {
	columns int
	query   string
}

func (tx *Tx) sum(tables ...table) (string, error) {
	h := sha256.New()
	for _, t := range tables {
		values, dest := make([][]byte, t.columns), make([]any, t.columns)
		for i := range dest {
			dest[i] = &values[i]
		}
		err := tx.Each(t.query, nil, dest, func() error {
			for _, value := range values {
				fmt.Fprintf(h, "%d:%s", len(value), value)
			}
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// Integrity returns what the database engine finds wrong with its file.
func (tx *Tx) Integrity() ([]string, error) { return tx.store.engine.integrity(tx) }

// MatchesLog verifies every op, replays them into a scratch store, and
// reports whether the query tables are what the ops call for.
func (tx *Tx) MatchesLog(ctx context.Context) (same bool, err error) {
	scratch, discard, err := Scratch(ctx, tx.store.Project)
	if err != nil {
		return false, err
	}
	defer discard()
	err = scratch.Update(ctx, Writer{DryRun: true}, func(replay *Tx) error {
		if err := tx.Ops(func(seq int64, op *oplog.Op) error { return replay.apply(op, seq) }); err != nil {
			return err
		}
		if err := replay.index.flush(replay); err != nil {
			return err
		}
		for _, digest := range []func(*Tx) (string, error){(*Tx).Digest, (*Tx).localDigest} {
			have, err := digest(tx)
			if err != nil {
				return err
			}
			if want, err := digest(replay); err != nil || have != want {
				return err
			}
		}
		same = true
		return nil
	})
	return same, err
}
