package store_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// writeAtRandom makes one random write. Local rules may refuse it.
func writeAtRandom(t *rapid.T, tx *store.Tx, kind *record.Kind) error {
	all, err := tx.Records(store.Query{Where: "kind = ?", Args: []any{kind.Name}, Order: "num"})
	if err != nil {
		return err
	}

	pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "value") }
	one := func() *record.Record { return all[rapid.IntRange(0, len(all)-1).Draw(t, "record")] }
	d, link := tx.Edit(one()), record.Supersedes
	if kind == record.Task {
		link = rapid.SampledFrom([]*record.Field{record.After, record.Parent}).Draw(t, "link")
	}

	write := pick("title", "body", "tags", "comment", "status",
		"link", "link", "link", "unlink", "remove", "claim", "create")
	switch write {
	case "title":
		d.Set(record.Title, pick("red fox", "blue fox", "grey owl"))
	case "body":
		d.Set(record.Body, pick("", "it runs", "it flies"))
	case "tags":
		d.Replace(record.Tags, pick("a", "b", ""), pick("b", "c", ""))
	case "comment":
		d.Add(record.Comments, pick("yes", "no"))
	case "status":
		d.Move(pick(append(kind.State(d.Get(record.Status)).Next, kind.States[0].Name)...), tx.Now)
	case "link":
		addLink(d, link, one().ID)
	case "unlink":
		d.Replace(link)
	case "remove":
		d.Set(record.Removed, pick("true", ""))
	case "claim":
		d.Hold(tx.Actor(), tx.Now, time.Hour)
	case "create":
		fresh := tx.Create(kind)
		fresh.Set(record.Title, "new")
		addLink(fresh, link, d.Base.ID)
	}
	return nil
}

func addLink(d *record.Draft, link *record.Field, target string) {
	if link.Many {
		d.Add(link, target)
	} else {
		d.Set(link, target)
	}
}

// Three replicas write and exchange ops at random. However the ops then reach a
// store, it holds the state that the fold defines, and that a rebuild gives.
func TestAnyOrderGivesOneState(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		rapid.Check(t, func(t *rapid.T) {
			replicas := []replica{on.replica(t, "a"), on.replica(t, "b"), on.replica(t, "c")}
			kind := rapid.SampledFrom([]*record.Kind{record.Task, record.Trap}).Draw(t, "kind")
			for i := range 3 {
				replicas[0].create(kind, fmt.Sprint("seed ", i))
			}

			exchange(replicas[0], replicas[1])
			exchange(replicas[0], replicas[2])
			some := func() replica { return replicas[rapid.IntRange(0, 2).Draw(t, "replica")] }
			for range rapid.IntRange(10, 40).Draw(t, "steps") {
				if rapid.IntRange(0, 7).Draw(t, "sync") == 7 {
					some().ingest(some().ops())
					continue
				}
				err := some().try(func(tx *store.Tx) error { return writeAtRandom(t, tx, kind) })
				if !fault.Is(err, fault.Invalid) && !fault.Is(err, fault.NotFound) {
					check(t, err)
				}
			}

			ops := slices.Concat(replicas[0].ops(), replicas[1].ops(), replicas[2].ops()) // with repeats
			shuffled := func() []*oplog.Op { return rapid.Permutation(ops).Draw(t, "order") }
			states, held := oplog.Fold(shuffled())
			if len(held) > 0 {
				t.Fatalf("the fold held %v", held)
			}

			var digests []string
			for _, r := range append(replicas, on.replica(t, "fresh")) {
				r.ingest(shuffled())
				for id, want := range states {
					if got := r.get(id).State; !reflect.DeepEqual(got, *want) {
						t.Fatalf("%s has %+v, but the fold gives %+v", r.name, got, *want)
					}
				}
				digests = append(digests, r.digest())
			}

			replicas[0].do(func(tx *store.Tx) error {
				if same, err := tx.MatchesLog(context.Background()); !same {
					t.Fatalf("a replay gives other tables or another index: %v", err)
				}
				check(t, checkTallies(tx))
				return tx.Rebuild()
			})
			if digests = slices.Compact(append(digests, replicas[0].digest())); len(digests) != 1 {
				t.Fatalf("the digests differ: %v", digests)
			}
		})
	})
}

func TestConcurrentWrites(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		set := func(f *record.Field, value string) func(*record.Draft) {
			return func(d *record.Draft) { d.Set(f, value) }
		}

		add := func(f *record.Field, value string) func(*record.Draft) {
			return func(d *record.Draft) { d.Add(f, value) }
		}

		for name, c := range map[string]struct {
			a, b     func(*record.Draft)
			field    *record.Field
			want     []string // nil if either side's may be shown
			conflict bool
		}{
			"different fields both apply": {
				a: set(record.Body, "kept"), b: set(record.Title, "Other"),
				field: record.Body, want: []string{"kept"},
			},
			"the same value is no conflict": {
				a: set(record.Title, "Same"), b: set(record.Title, "Same"),
				field: record.Title, want: []string{"Same"},
			},
			"one field keeps both values": {
				a: set(record.Title, "A"), b: set(record.Title, "B"),
				field: record.Title, conflict: true,
			},
			"the less finished status is shown": {
				a: set(record.Status, record.Done), b: set(record.Status, record.Blocked),
				field: record.Status, want: []string{record.Blocked}, conflict: true,
			},
			"a removal beats an edit": {
				a: set(record.Removed, "true"), b: set(record.Body, "late"),
				field: record.Removed, want: []string{"true"}, conflict: true,
			},
			"a removal cancels only what it saw": {
				a: func(d *record.Draft) { d.Replace(record.Tags) }, b: add(record.Tags, "new"),
				field: record.Tags, want: []string{"new"},
			},
			"equal comments both stay": {
				a: add(record.Comments, "+1"), b: add(record.Comments, "+1"),
				field: record.Comments, want: []string{"+1", "+1"},
			},
		} {
			t.Run(name, func(t *testing.T) {
				a := on.replica(t, "a")
				b := on.replica(t, "b")
				id := a.create(record.Task, "Start")
				a.edit(id, func(d *record.Draft) { d.Add(record.Tags, "old") })
				exchange(a, b)
				a.edit(id, c.a)
				b.edit(id, c.b)
				exchange(a, b)
				got := a.get(id)
				if c.want != nil && !slices.Equal(got.List(c.field), c.want) || len(got.Conflicts()) > 0 != c.conflict {
					t.Fatalf("%s is %v, with the conflicts %v", c.field.Name, got.List(c.field), got.Conflicts())
				}
				if c.conflict {
					b.edit(id, set(c.field, got.Get(c.field)))
					exchange(a, b)
					if len(a.get(id).Conflicts()) > 0 {
						t.Errorf("choosing a side leaves %v", a.get(id).Conflicts())
					}
				}
			})
		}
	})
}

func TestNotesThatSupersedeEachOtherStayLive(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		a := on.replica(t, "a")
		b := on.replica(t, "b")
		one := a.create(record.Trap, "One")
		two := a.create(record.Trap, "Two")
		exchange(a, b)
		a.edit(one, func(d *record.Draft) { d.Add(record.Supersedes, two) })
		b.edit(two, func(d *record.Draft) { d.Add(record.Supersedes, one) })
		if standing := a.get(two).Standing(); standing != record.Superseded {
			t.Errorf("before the exchange, the note is %s", standing)
		}
		exchange(a, b)
		a.do(func(tx *store.Tx) error {
			live, err := tx.Items(store.Query{Where: "status = 'active' AND conflicted = 1"})
			if len(live) != 2 {
				t.Errorf("live and flagged are %v", live)
			}
			return err
		})
	})
}
