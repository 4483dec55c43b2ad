//go:build unix

package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/terms"
)

// extractIn extracts from session.jsonl in a folder, with a harness that proposes some titles.
func extractIn(t *testing.T, ws *workspace.Workspace, folder string, titles ...string) {
	t.Helper()
	var notes []string
	for _, title := range titles {
		notes = append(notes, `{"title": "`+title+`", "confidence": "high"}`)
	}
	bin := t.TempDir()
	script := "#!/bin/sh\necho '{\"notes\": [" + strings.Join(notes, ",") + "]}'\n"
	if err := os.WriteFile(filepath.Join(bin, "claude"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":/usr/bin:/bin")

	said := strings.Repeat("We talked for long. ", 20)
	wstest.WriteFile(t, ws, folder+"/session.jsonl", `{"role": "assistant", "content": "`+said+`"}`)
	ws.Origin.Dir = filepath.Join(ws.Repo.Root, folder)
	if _, err := extractNotes(
		t.Context(),
		ws,
		extractInput{Harness: "claude", Transcript: "session.jsonl"},
	); err != nil {
		t.Fatal(err)
	}
}

// borrowers returns the titles of the notes that match a word through their neighbours.
func borrowers(tx *store.Tx, word string) ([]string, error) {
	ranking, err := tx.Rank(terms.Weigh(word, 1), nil, 10)
	if err != nil {
		return nil, err
	}
	borrowed, err := tx.Borrowed(ranking.Top, nil)
	if err != nil {
		return nil, err
	}

	var titles []string
	for num := range borrowed {
		note, err := tx.Numbered(num)
		if err != nil {
			return nil, err
		}
		titles = append(titles, note.Get(record.Title))
	}
	return titles, nil
}

func TestTheNotesOfOneTranscriptAreAThread(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	ws := wstest.As(wstest.New(t), wstest.Person("user"))
	extractIn(t, ws, "monday", "Sessions last for a day", "Invoices are numbered by year", "The zeppelin needs helium")
	extractIn(t, ws, "tuesday", "Icons are drawn on a square grid")

	wstest.View(t, ws, func(tx *store.Tx) error {
		got, err := borrowers(tx, "zeppelin")
		if want := []string{"Invoices are numbered by year"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		return err
	})
}
