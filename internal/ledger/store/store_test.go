package store_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestFailedUpdateLeavesNothing(t *testing.T) {
	r := newReplica(t, "a")
	before, failure := r.digest(), errors.New("late failure")
	err := r.try(func(tx *store.Tx) error {
		tx.Create(record.Task).Set(record.Title, "Half")
		return errors.Join(tx.Seal(), failure)
	})
	if !errors.Is(err, failure) || len(r.ops()) > 0 || r.digest() != before {
		t.Errorf("got %v and %d ops", err, len(r.ops()))
	}
}

func TestOpsThatCannotApplyAreKept(t *testing.T) {
	a, b := newReplica(t, "a"), newReplica(t, "b")
	id := a.create(record.Task, "First")
	a.edit(id, func(d *record.Draft) { d.Set(record.Title, "Second") })
	ops := a.ops()
	kept := func() (reasons []string) {
		b.do(func(tx *store.Tx) (err error) {
			reasons, err = store.Column[string](tx, "SELECT reason FROM unapplied ORDER BY reason")
			return err
		})
		return reasons
	}
	b.do(func(tx *store.Tx) error {
		return errors.Join(tx.Ingest(ops[1].Line), tx.Ingest([]byte("junk")), tx.Ingest(bytes.Replace(ops[0].Line, []byte(`"v":1`), []byte(`"v":2`), 1)))
	})
	if got := kept(); !slices.Equal(got, []string{store.Held, store.Newer, store.Quarantined}) || b.get(id) != nil {
		t.Errorf("kept %v", got)
	}
	b.ingest(ops[:1])
	if got := kept(); slices.Contains(got, store.Held) || b.get(id).Get(record.Title) != "Second" {
		t.Errorf("with its predecessor here, the op is not applied; kept %v", got)
	}
}

func TestReplayFindsADamagedTable(t *testing.T) {
	for _, damage := range []string{"UPDATE records SET title = 'Wrong'", "DELETE FROM postings"} {
		r := newReplica(t, "a")
		r.create(record.Task, "Right")
		matches := func() (same bool) {
			r.do(func(tx *store.Tx) (err error) {
				same, err = tx.MatchesLog(t.Context())
				return err
			})
			return same
		}
		if r.do(func(tx *store.Tx) error { return tx.Exec(damage) }); matches() {
			t.Errorf("%s went unnoticed", damage)
		}
		if r.do((*store.Tx).Rebuild); !matches() {
			t.Errorf("a rebuild does not repair %s", damage)
		}
	}
}

func TestLaterFormatIsRefused(t *testing.T) {
	r := newReplica(t, "a")
	r.do(func(tx *store.Tx) error { return tx.Exec("PRAGMA user_version = 999") })
	if _, err := store.Open(t.Context(), r.dir); !fault.Is(err, fault.TooNew) {
		t.Errorf("got %v", err)
	}
}
