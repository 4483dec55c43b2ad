package memory

import (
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
