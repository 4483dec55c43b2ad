package store_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// addMixed adds tasks and notes in many buckets.
func (r replica) addMixed(n int) {
	r.do(func(tx *store.Tx) error {
		for i := range n {
			d := tx.Create([]*record.Kind{record.Task, record.Task, record.Trap, record.KindOf("fact")}[i%4])
			d.Set(record.Title, []string{"red fox", "red hen", "grey fox"}[i%3])
			d.Replace(record.Tags, "Common", "common", fmt.Sprint("seventh", i%7))
			if d.Base.Kind == record.Task {
				d.Set(record.Priority, fmt.Sprint(i%5))
				d.Set(record.Status, []string{record.Open, record.Done, record.Deferred}[i%9/3])
			}
		}
		return nil
	})
}

// addOps adds ops on a record that no list has. Were they to change tallies, a server would read their dead rows.
func (r replica) addOps(n int) {
	id := r.create(record.Task, "Edited")
	r.do(func(tx *store.Tx) error {
		for i := range n {
			task, err := tx.Load(id)
			check(r.t, err)
			tx.Edit(task).Set(record.Title, fmt.Sprint("Edit ", i))
			check(r.t, tx.Seal())
		}
		return nil
	})
}

// filteredLists returns the queries that must not cost more in a larger store.
func filteredLists(tx *store.Tx) map[string]store.Query {
	newest := func(q store.Query) store.Query {
		q.Order = store.NewestFirst
		return q
	}
	anyKind := func(status string) store.Query {
		stored, _ := store.StoredAs(status)
		q := tx.WithStatus(store.Query{Order: store.NewestFirst, Cap: 10}, status)
		return q.Within(stored)
	}

	return map[string]store.Query{
		"tagged tasks":      tx.WithTag(store.ByUrgency(record.Open, record.Deferred), "COMMON"),
		"tagged open tasks": tx.WithTag(tx.OpenTasks(), "seventh1"),
		"tagged notes":      tx.WithTag(newest(store.Of(record.Trap, record.Active)), "common"),
		"an unused tag":     tx.WithTag(store.ByUrgency(record.Open), "unused"),
		"a status":          anyKind(record.Active),
		"a tag":             tx.WithTag(anyKind(""), "common"),
		"a rare status":     tx.WithTag(anyKind(record.Blocked), "common"),
		"expired":           tx.WithStatus(newest(store.Of(record.Trap)), record.Expired),
		"estimated":         newest(tx.Estimated(100)),
	}
}

// workOfReads returns how much the database does for each read.
func (r replica) workOfReads(since time.Time) map[string]int {
	work := map[string]int{}
	measure := func(name string, read func(*store.Tx) error) {
		check(r.t, r.View(context.Background(), read)) // at which a server drops the entries of rows that are gone
		check(r.t, r.View(context.Background(), func(tx *store.Tx) error {
			before, err := tx.Work()
			check(r.t, err)
			check(r.t, read(tx))
			after, err := tx.Work()
			work[name] = after - before
			return err
		}))
	}

	var names []string
	r.do(func(tx *store.Tx) error {
		names = slices.Collect(maps.Keys(filteredLists(tx)))
		return nil
	})
	for _, name := range names {
		measure(name, func(tx *store.Tx) error {
			q := filteredLists(tx)[name]
			q.Limit = 2
			if _, err := tx.Items(q); err != nil {
				return err
			}
			_, _, err := tx.Count(q)
			return err
		})
	}

	for name, filter := range map[string]store.OpFilter{
		"ops":           {},
		"ops by nobody": {Author: "nobody"},
		"ops of a kind": {Action: "task"},
		"overrides":     {OnlyOverrides: true},
		"moves":         {OnlyMoves: true},
		"recent ops":    {Since: since},
	} {
		measure(name, func(tx *store.Tx) error {
			_, err := tx.FindOps(filter, 5)
			return err
		})
	}
	return work
}

func TestReadsFollowTheirAnswer(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		tomorrow := time.Now().Add(24 * time.Hour)
		r := on.replica(t, "a")
		r.addMixed(400)
		r.addOps(40)
		small := r.workOfReads(tomorrow)
		r.addMixed(1200)
		r.addOps(120)
		large := r.workOfReads(tomorrow)

		for name, work := range large {
			if work > small[name]*3/2+10 {
				t.Errorf("%s: the work grew from %d to %d, with four times the records", name, small[name], work)
			}
		}
		if small["tagged tasks"] == 0 {
			t.Error("no work was counted")
		}
	})
}

// checkPages holds each page of the lists, and their totals, against the whole list.
func checkPages(tx *store.Tx) error {
	for name, q := range filteredLists(tx) {
		want, err := tx.IDs(q)
		if err != nil {
			return err
		}

		var got []string
		for q.Limit = 7; q.Offset <= len(want); q.Offset += q.Limit {
			items, err := tx.Items(q)
			if err != nil {
				return err
			}
			for _, item := range items {
				got = append(got, item.ID)
			}
		}
		q.Cap = store.NoCap
		total, _, err := tx.Count(q)
		if err != nil {
			return err
		}
		if !slices.Equal(got, want) || total != len(want) {
			return fmt.Errorf(
				"%s: counted %d of %d, and the pages have\n%v, not\n%v",
				name,
				total,
				len(want),
				got,
				want,
			)
		}
	}
	return nil
}

func TestPagesOfBucketsMakeTheWholeList(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		r := on.replica(t, "a")
		for i := range 20 {
			r.addMixed(1 + i%5) // in one op each, so that no two are born at once
		}
		task := r.create(record.Task, "Moves")
		old := r.create(record.Trap, "Old")
		newer := r.create(record.Trap, "New")

		for _, step := range []struct {
			id    string
			field *record.Field
			value string
		}{
			{task, record.Tags, "seventh1"},
			{task, record.Priority, "0"},
			{task, record.Tags, "common"},
			{task, record.Status, record.Blocked},
			{old, record.Tags, "common"},
			{newer, record.Supersedes, old},
		} {
			r.edit(step.id, func(d *record.Draft) { d.Replace(step.field, step.value) })
			r.do(checkPages)
		}
	})
}

func TestHiddenRecordsLeaveNoTraceInTagsOrOps(t *testing.T) {
	r := backend("").replica(t, "a")
	r.addMixed(4)
	r.do(func(tx *store.Tx) error {
		d := tx.Create(record.Trap)
		d.Set(record.Title, "Mine")
		d.Set(record.Private, "true")
		d.Add(record.Tags, "common")
		return nil
	})

	r.HidePrivate()
	check(t, r.View(t.Context(), checkPages))
	check(t, r.View(t.Context(), func(tx *store.Tx) error {
		ops, err := tx.FindOps(store.OpFilter{}, 10)
		if len(ops) != 1 {
			t.Errorf("found %d ops, of which one is shared", len(ops))
		}
		return err
	}))
}

func TestWordsFindWhatHasThemAll(t *testing.T) {
	conform(t, func(t *testing.T, on backend) {
		const records = 600 // for several rows of postings
		r := on.replica(t, "a")
		r.addMixed(records)

		var want []int
		for i := records - 1; i >= 0; i-- {
			if i%4 < 2 && i%3 == 0 {
				want = append(want, i+1)
			}
		}
		r.do(func(tx *store.Tx) error {
			words, err := tx.Words("fox red", record.Task)
			check(t, err)
			latest, err := words.Latest(records)
			check(t, err)
			first, err := words.FirstOf(store.Query{Order: "num DESC"}, records)
			if !slices.Equal(latest, want) || !slices.Equal(first, want) {
				t.Errorf("the latest are %v, and the first %v; want %v", latest, first, want)
			}
			return err
		})
	})
}
