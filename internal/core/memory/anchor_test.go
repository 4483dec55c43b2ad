package memory

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestWhenANoteIsStale(t *testing.T) {
	const source = "package p\n\nfunc A() {}\n\nfunc B() {}\n"
	editedB := strings.Replace(source, "B() {}", "B() { A() }", 1)
	withCRLF := strings.ReplaceAll(source, "\n", "\r\n")
	ws := newWorkspace(t)

	// Each case has a folder of its own, which starts with the source in a.go.
	for _, c := range []struct {
		folder        string
		path          string
		file, content string // that is written after the note
		want          bool
	}{
		{"rewritten", "/a.go", "a.go", source, false},
		{"endings", "/a.go", "a.go", withCRLF, false},
		{"edited", "/a.go", "a.go", editedB, true},
		{"beside", "/a.go", "b.go", source, false},
		{"othersymbol", "/a.go#A", "a.go", editedB, false},
		{"ownsymbol", "/a.go#B", "a.go", editedB, true},
		{"folder", "", "b.go", source, true},
		{"glob", "/*.go", "b.md", "text", false},
	} {
		wstest.WriteFile(t, ws, c.folder+"/a.go", source)
		id := mustOffer(t, ws, fact("A note on "+c.folder, record.Paths.Given(c.folder+c.path))).ID
		wstest.WriteFile(t, ws, c.folder+"/"+c.file, c.content)

		if got := Stale(t.Context(), ws.Fork(), load(t, ws, id)); got != c.want {
			t.Errorf("%s: stale is %v, want %v", c.folder, got, c.want)
		}
	}
}

func TestANoteFollowsItsFileUntilThatIsGone(t *testing.T) {
	ws := newWorkspace(t)
	wstest.WriteFile(t, ws, "old.go", "package p\n")
	id := mustOffer(t, ws, fact("This file is generated", record.Paths.Given("old.go"))).ID

	if err := os.Rename(ws.Repo.Path("old.go"), ws.Repo.Path("new.go")); err != nil {
		t.Fatal(err)
	}
	got, err := action.Writing(confirm)(newCall(t, ws), noteInput{ID: id})
	if err != nil || !slices.Equal(got.Paths, []string{"new.go"}) {
		t.Fatalf("after the move, got %v, %v", got.Paths, err)
	}

	if err := os.Remove(ws.Repo.Path("new.go")); err != nil {
		t.Fatal(err)
	}
	_, err = action.Writing(confirm)(newCall(t, ws), noteInput{ID: id})
	if codeOf(err) != fault.Conflict {
		t.Errorf("confirming a note on a missing file: got %v, want a conflict", err)
	}
}
