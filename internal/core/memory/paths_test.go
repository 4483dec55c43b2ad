package memory

import (
	"fmt"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestTheNearestNotesComeFirst(t *testing.T) {
	ws := newWorkspace(t)
	for _, path := range []string{"src", "src/db", "src/db/pool.go", "src/db/*.sql", "src/dbx", "docs"} {
		mustOffer(t, ws, fact("A note on "+path, record.Paths.Given(path)))
	}

	for _, c := range []struct {
		path  string
		limit int
		want  []string
	}{
		{"src/db/pool.go", 10, []string{"src/db/pool.go", "src/db", "src"}},
		{"src/db/pool.go#Open", 2, []string{"src/db/pool.go", "src/db"}},
		{"src/db", 10, []string{"src/db/*.sql", "src/db", "src/db/pool.go", "src"}},
		{"README.md", 10, nil},
	} {
		var got []string
		wstest.View(t, ws, func(tx *store.Tx) error {
			notes, err := ForPaths(t.Context(), ws, tx, []string{c.path}, c.limit)
			for _, note := range notes {
				got = append(got, note.List(record.Paths)...)
			}
			return err
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.path, got, c.want)
		}
	}
}

func TestNotesAreFilteredBeforeTheyAreCounted(t *testing.T) {
	ws := newWorkspace(t)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Trap)
		d.Set(record.Title, "Pools leak when a query is cancelled halfway through")
		d.Add(record.Paths, "*.sql")
		return nil
	})
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for i := range spareCandidates + 10 {
			d := tx.Create(record.Trap)
			d.Set(record.Title, fmt.Sprint("Pools ", i))
			d.Add(record.Paths, "*.go")
		}
		return nil
	})

	var manyPaths []string
	for i := range maxPatterns {
		manyPaths = append(manyPaths, fmt.Sprint("docs/", i))
	}
	wstest.View(t, ws, func(tx *store.Tx) error {
		for _, paths := range [][]string{{"a.sql"}, append(manyPaths, "a.sql")} {
			notes, err := ForPaths(t.Context(), ws, tx, paths, 1)
			if err != nil || len(notes) != 1 {
				t.Errorf("%d notes on %d paths: %v", len(notes), len(paths), err)
			}
		}

		isOnSQL := func(r *record.Record) bool { return slices.Contains(r.List(record.Paths), "*.sql") }
		notes, err := tx.SearchWhere("pools", nil, 1, isOnSQL)
		if len(notes) != 1 {
			t.Errorf("search found %d notes", len(notes))
		}
		return err
	})
}
