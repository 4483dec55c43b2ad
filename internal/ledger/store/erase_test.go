package store_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestAnErasureTakesWhatCameBeforeItAndNothingAfter(t *testing.T) {
	a, b := backend("").replica(t, "a"), backend("").replica(t, "b")
	whole := a.create(record.Task, "All of this goes")
	a.create(record.Task, "Holds leaked-one")
	exchange(a, b)
	b.create(record.Task, "Repeats leaked-one")

	a.purge(store.Secret{Record: whole})
	a.edit(whole, func(d *record.Draft) { d.Set(record.Title, "Written afterwards") })
	a.purge(store.Secret{Text: "leaked-one"})
	b.ingest(a.ops())

	if got := b.get(whole).Get(record.Title); got != "Written afterwards" {
		t.Errorf("the later title has become %q", got)
	}
	for _, op := range b.ops() {
		if bytes.Contains(op.Line, []byte("leaked-one")) || bytes.Contains(op.Line, []byte("All of this")) {
			t.Errorf("the log still has %s", op.Line)
		}
	}
}

func TestAPurgeKeepsTheRestOfBothSidesOfAConflict(t *testing.T) {
	a, b := backend("").replica(t, "a"), backend("").replica(t, "b")
	task := a.create(record.Task, "Start")
	exchange(a, b)
	a.edit(task, func(d *record.Draft) { d.Set(record.Title, "Here leaked-one") })
	b.edit(task, func(d *record.Draft) { d.Set(record.Title, "There leaked-one") })
	exchange(a, b)

	a.purge(store.Secret{Text: "leaked-one"})
	exchange(a, b)

	var sides []string
	for _, side := range b.get(task).Heads(record.Title.Name) {
		sides = append(sides, side.Value)
	}
	slices.Sort(sides)
	if want := []string{"Here [erased]", "There [erased]"}; !slices.Equal(sides, want) {
		t.Errorf("the title's sides are %q, want %q", sides, want)
	}
}
