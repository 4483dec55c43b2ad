package store_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/terms"
)

func TestGetFindsWhatANameMeans(t *testing.T) {
	const (
		first  = "aa110000000000000000"
		second = "aa220000000000000000"
		trap   = "bb110000000000000000"
	)
	tests := []struct {
		name   string
		family record.Family
		want   string // an id, or the start of an error
	}{
		{name: first, want: first},
		{name: "AA2", want: second},
		{name: "T-1", want: first},
		{name: "aa11", want: second}, // a ref goes before the start of an id
		{name: "aa", want: `"aa" is ambiguous`},
		{name: "bb", family: record.Notes, want: trap},
		{name: "bb", family: record.Tasks, want: `"bb" is a trap, not a task`},
		{name: "cc", want: `no record has the id or ref "cc"`},
	}

	conform(t, func(t *testing.T, on backend) {
		on.replica(t, "a").do(func(tx *store.Tx) error {
			add := func(id string, kind *record.Kind, ref string) {
				d := tx.Add(record.Create(id, kind))
				d.Set(record.Title, "Some title")
				d.Set(record.Ref, ref)
			}
			add(first, record.Task, "T-1")
			add(second, record.Task, "aa11")
			add(trap, record.Trap, "")
			check(t, tx.Seal())

			for _, test := range tests {
				r, err := tx.Get(test.name, test.family)
				if err != nil && !strings.HasPrefix(err.Error(), test.want) || err == nil && r.ID != test.want {
					t.Errorf("%s: got %v and %v, want %s", test.name, r, err, test.want)
				}
			}
			return nil
		})
	})
}

func TestSearchCountsATitleForMore(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		inTitle := r.create(record.Trap, "Caches go stale")
		inBody := r.create(record.Trap, "Mind this")
		r.edit(inBody, func(d *record.Draft) { d.Set(record.Body, "The cache is shared") })
		r.create(record.Trap, "Something else")
		r.create(record.Task, "Clear the cache")

		r.do(func(tx *store.Tx) error {
			found, err := tx.Search("cache", []string{"trap"}, 5)
			var got []string
			for _, r := range found {
				got = append(got, r.ID)
			}
			if want := []string{inTitle, inBody}; !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			return err
		})
	})
}

func TestACycleIsRefused(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		egg := r.create(record.Task, "Egg")
		hen := r.create(record.Task, "Hen")
		r.edit(hen, func(d *record.Draft) { d.Add(record.After, egg) })

		base := r.get(egg)
		err := r.try(func(tx *store.Tx) error {
			tx.Edit(base).Add(record.After, hen)
			return nil
		})

		want := record.Short(egg) + ` "Egg" -> ` + record.Short(hen) + ` "Hen" -> ` + record.Short(egg) + ` "Egg"`
		if !fault.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want the cycle %s", err, want)
		}
	})
}

// It asks often enough for a server to prepare the queries.
func TestADigestIsTheSameOnEitherEngineEachTime(t *testing.T) {
	inFile := backend("").replica(t, "a")
	inFile.create(record.Task, "Same everywhere")
	onServer := backend(server.Get(t).URL).replica(t, "b")
	onServer.ingest(inFile.ops())

	want := inFile.digest()
	for i := range 6 {
		if got := onServer.digest(); got != want {
			t.Fatalf("digest %d is %s, want %s", i, got, want)
		}
	}
}

// A release that knows no threads must come to the same digest.
func TestThreadsAreCheckedButAreNoPartOfTheDigest(t *testing.T) {
	r := backend("").replica(t, "a")
	id := r.create(record.Task, "Ask")
	r.edit(id, func(d *record.Draft) { d.Set(record.Conversation, "talk") })
	want := r.digest()

	r.do(func(tx *store.Tx) error { return tx.Exec("DELETE FROM labels WHERE name IN ('turn', 'threaded')") })
	if got := r.digest(); got != want {
		t.Errorf("the digest is %s without the labels of threads, and %s with them", got, want)
	}
	r.do(func(tx *store.Tx) error {
		matches, err := tx.MatchesLog(t.Context())
		if matches {
			t.Error("the tables match the log without the labels of threads")
		}
		return err
	})
}

func FuzzParseCursor(f *testing.F) {
	for _, seed := range []string{"0.0", "12.3", "1.02", "1.2.3", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		c, ok := store.ParseCursor(s)
		if ok && c.String() != s {
			t.Errorf("%q was read as %s", s, c)
		}
	})
}

func TestNeighboursAreTheSameInWhateverOrderOpsArrive(t *testing.T) {
	a := backend("").replica(t, "a")
	for _, title := range []string{"Good morning", "Where is the zeppelin?", "In the hangar", "Thank you"} {
		a.do(func(tx *store.Tx) error {
			d := tx.Create(record.Trap)
			d.Set(record.Title, title)
			d.Set(record.Conversation, "trip")
			return nil
		})
	}
	ops := a.ops()
	b := backend("").replica(t, "b")
	b.ingest([]*oplog.Op{ops[2], ops[0], ops[3], ops[1]})

	b.do(func(tx *store.Tx) error {
		ranking, err := tx.Rank(terms.Weigh("zeppelin", 1), nil, 1)
		check(t, err)
		borrowed, err := tx.Borrowed(ranking.Top, nil)
		check(t, err)

		shares := map[string]float64{}
		for num, score := range borrowed {
			r, err := tx.Numbered(num)
			check(t, err)
			shares[r.Get(record.Title)] = score / ranking.Top[0].Score
		}
		if want := map[string]float64{"Good morning": 0.25, "In the hangar": 0.5}; !maps.Equal(shares, want) {
			t.Errorf("got %v, want %v", shares, want)
		}
		return nil
	})
}
