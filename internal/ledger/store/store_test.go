package store_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestFailedUpdateLeavesNothing(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		before := r.digest()
		failure := errors.New("late failure")
		err := r.try(func(tx *store.Tx) error {
			tx.Create(record.Task).Set(record.Title, "Half")
			return errors.Join(tx.Seal(), failure)
		})
		if !errors.Is(err, failure) || len(r.ops()) > 0 || r.digest() != before {
			t.Errorf("got %v and %d ops", err, len(r.ops()))
		}
	})
}

func TestOpsThatCannotApplyAreKept(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		a := on.replica(t, "a")
		b := on.replica(t, "b")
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
			_, err := tx.Quarantine([]byte("junk"), "it is no op")
			newer := bytes.Replace(ops[0].Line, []byte(`"v":1`), []byte(`"v":2`), 1)
			for _, line := range [][]byte{ops[1].Line, newer} {
				_, ingestErr := tx.Ingest(line)
				err = errors.Join(err, ingestErr)
			}
			return err
		})
		if got := kept(); !slices.Equal(got, []string{store.Held, store.Newer, store.Quarantined}) || b.get(id) != nil {
			t.Errorf("kept %v", got)
		}
		b.ingest(ops[:1])
		if got := kept(); slices.Contains(got, store.Held) || b.get(id).Get(record.Title) != "Second" {
			t.Errorf("with its predecessor here, the op is not applied; kept %v", got)
		}
	})
}

func TestReplayFindsADamagedTable(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		for _, damage := range []string{
			"UPDATE records SET title = 'Wrong'", "DELETE FROM backlog", "DELETE FROM tallies",
			"DELETE FROM summaries",
		} {
			r := on.replica(t, "a")
			r.create(record.Task, "Right")
			matches := func() (same bool) {
				r.do(func(tx *store.Tx) (err error) {
					same, err = tx.MatchesLog(t.Context())
					return err
				})
				return same
			}
			r.do(func(tx *store.Tx) error { return tx.Exec(damage) })
			if matches() {
				t.Errorf("%s went unnoticed", damage)
			}
			r.do((*store.Tx).Rebuild)
			if !matches() {
				t.Errorf("a rebuild does not repair %s", damage)
			}
		}
	})
}

// A replay writes each list at once, so it is the measure for lists that grew and changed by steps.
func TestTheIndexFollowsEditsAnywhereInAList(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		first := r.create(record.Task, "Common word0")
		r.do(func(tx *store.Tx) error {
			for i := range 400 { // three rows of one list, and more lists than one query reads
				tx.Create(record.Task).Set(record.Title, fmt.Sprint("Common word", i))
			}
			return nil
		})
		last := r.create(record.Task, "Common word399")
		r.create(record.Trap, "Common word399")
		for _, id := range []string{first, last} {
			r.edit(id, func(d *record.Draft) { d.Set(record.Title, "Rare word7") })
		}
		r.do(func(tx *store.Tx) error {
			same, err := tx.MatchesLog(t.Context())
			if !same {
				t.Error("the index differs from a replay's")
			}
			return err
		})
	})
}

func TestReplayFindsDamagedPostings(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		r.create(record.Task, "Right")
		r.do(func(tx *store.Tx) error {
			check(t, tx.MergeBacklog())
			check(t, tx.Exec("DELETE FROM postings"))
			same, err := tx.MatchesLog(t.Context())
			if same {
				t.Error("it went unnoticed")
			}
			return err
		})
	})
}

func TestLaterFormatIsRefused(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		r.do(func(tx *store.Tx) error {
			if on == "" {
				return tx.Exec("PRAGMA user_version = 999")
			}
			return tx.Exec("UPDATE format SET number = 999")
		})
		if _, err := r.home.Open(t.Context()); !fault.Is(err, fault.TooNew) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnyTextCanBeStored(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		var long strings.Builder
		for long.Len() < 4000 {
			long.WriteString(store.NewID() + "/") // which no engine can compress
		}
		path := long.String() + "x"
		r.do(func(tx *store.Tx) error {
			d := tx.Create(record.Trap)
			d.Set(record.Title, path)
			d.Add(record.Paths, path)
			return nil
		})
		origin := oplog.Origin{Project: "project", Actor: oplog.Actor{ID: "b", Name: "\x00"}}
		puts := []oplog.Put{{Field: "title", Value: "a\x00b?", Free: true}, {Field: "ref", Value: path, Free: true}}
		op, err := oplog.Seal(origin, []oplog.Edit{{Record: "foreign", Base: &oplog.State{}, Puts: puts}}, rand.Reader)
		check(t, err)
		r.ingest([]*oplog.Op{op})
		r.do(func(tx *store.Tx) error {
			found, err := tx.IDs(store.Labelled(store.LabelStem, path))
			if same, _ := tx.MatchesLog(t.Context()); len(found) != 1 || !same {
				t.Errorf("found %v; a replay agrees: %v", found, same)
			}
			return err
		})
	})
}

func TestWritersTakeTurns(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		id := r.create(record.Task, "Count")
		var all sync.WaitGroup
		for range 16 {
			all.Go(func() { r.edit(id, func(d *record.Draft) { d.Set(record.Body, d.Get(record.Body)+"x") }) })
		}
		all.Wait()
		if len(r.get(id).Get(record.Body)) != 16 {
			t.Errorf("the body is %q", r.get(id).Get(record.Body))
		}
	})
}

// The deadlines differ, since it matters what a waiter is doing when its own passes.
func TestAWaitThatIsCutShortSaysSo(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		r.do(func(*store.Tx) error {
			for wait := range time.Duration(20) {
				ctx, cancel := context.WithTimeout(t.Context(), wait*time.Millisecond)
				err := r.Update(ctx, store.Writer{}, func(*store.Tx) error { return nil })
				if !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("after %d ms: %v", wait, err)
				}
				cancel()
			}
			return nil
		})
	})
}

// Otherwise the time of an import grows with the square of its size.
func TestThePlannerSeesATableFill(t *testing.T) {
	backend(server.Get(t).URL).replica(t, "a").do(func(tx *store.Tx) error {
		for range 1000 {
			tx.Create(record.Task).Set(record.Title, "One of many")
		}
		check(t, tx.Seal())
		const estimate = "SELECT CAST(reltuples AS BIGINT) FROM pg_class WHERE oid = CAST('records' AS regclass)"
		rows, err := store.One[int](tx, estimate)
		if rows < 100 {
			t.Errorf("it reckons with %d records", rows)
		}
		return err
	})
}

func TestAwaitEndsWithAWrite(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		woken := make(chan error)
		go func() { woken <- r.Await(t.Context(), 0) }()
		select {
		case err := <-woken:
			t.Fatalf("woken before any write: %v", err)
		case <-time.After(100 * time.Millisecond):
		}
		r.create(record.Task, "Wake up")
		check(t, <-woken)
	})
}

func TestARequestLandsOnce(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		w := store.Writer{Actor: oplog.Actor{ID: "a"}, Request: store.NewID()}
		for _, want := range []error{nil, store.ErrRepeat} {
			err := r.Update(t.Context(), w, func(tx *store.Tx) error {
				tx.Create(record.Trap).Set(record.Title, "Once")
				return nil
			})
			if !errors.Is(err, want) || len(r.ops()) != 1 || r.get(w.Request) == nil {
				t.Errorf("got %v and %d ops", err, len(r.ops()))
			}
		}
	})
}

func TestAdoptionFreesForeignOpsInEitherOrder(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		other := on.replica(t, "other")
		other.Project = "apart"
		id := other.create(record.Task, "From apart")
		other.do(func(tx *store.Tx) error { return tx.Adopt("project") })
		ops := other.ops()
		for _, order := range [][]*oplog.Op{ops, {ops[1], ops[0]}} {
			r := on.replica(t, "a")
			r.ingest(order[:1])
			if r.get(id) != nil {
				t.Error("a foreign op was applied")
			}
			r.ingest(order[1:])
			if r.digest() != other.digest() {
				t.Error("the adoption did not free it")
			}
		}
	})
}

func TestAnErasureHoldsInEitherOrder(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		const secret = "open sesame"
		a := on.replica(t, "a")
		offline := on.replica(t, "offline")
		fresh := on.replica(t, "fresh")
		id := a.create(record.Task, "Say "+secret)
		leaked := a.ops()
		offline.ingest(leaked)
		offline.edit(id, func(d *record.Draft) { d.Set(record.Body, "We said "+secret+" twice") })
		a.do(func(tx *store.Tx) error {
			_, err := tx.Purge(store.Secret{Text: secret})
			return err
		})
		backwards := a.ops()
		slices.Reverse(backwards)
		fresh.ingest(slices.Concat(backwards[:1], leaked))
		offline.ingest(backwards)
		exchange(offline, a)
		exchange(a, fresh)
		for _, r := range []replica{a, offline, fresh} {
			got := r.get(id)
			if r.digest() != a.digest() || got.Get(record.Title) != "Say [erased]" ||
				got.Get(record.Body) != "We said [erased] twice" {
				t.Errorf("%s has %+v", r.name, got.State)
			}

			hasSecret := func(op *oplog.Op) bool { return bytes.Contains(op.Line, []byte(secret)) }
			if slices.ContainsFunc(r.ops(), hasSecret) {
				t.Errorf("%s still has the secret", r.name)
			}
		}
	})
}

// A server holds no private records.
func TestPrivateRecordsAreEmbeddedOnlyOnRequest(t *testing.T) {
	r := backend("").replica(t, "a")
	r.do(func(tx *store.Tx) error {
		d := tx.Create(record.Trap)
		d.Set(record.Title, "Mine alone")
		d.Set(record.Private, "true")
		return nil
	})
	r.do(func(tx *store.Tx) error {
		without, withoutErr := tx.IDs(store.Unembedded("model", 0, false))
		with, err := tx.IDs(store.Unembedded("model", 0, true))
		if len(without) != 0 || len(with) != 1 {
			t.Errorf("it would send %v, and on request %v", without, with)
		}
		return errors.Join(withoutErr, err)
	})
}

func TestACommitReachesTheDriveOnMacOS(t *testing.T) {
	backend("").replica(t, "a").do(func(tx *store.Tx) error {
		isOn, err := store.One[bool](tx, "PRAGMA fullfsync")
		if !isOn {
			t.Error("fullfsync is off")
		}
		return err
	})
}
