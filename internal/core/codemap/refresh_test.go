package codemap

import (
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

func mustOpenFresh(t *testing.T, ws *workspace.Workspace) index {
	t.Helper()
	x, err := openFreshIndex(t.Context(), ws.Repo, ws.Console)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(x.close)
	return x
}

func TestARefreshReadsOnlyWhatHasChanged(t *testing.T) {
	ws := wstest.New(t)
	for _, file := range []string{"kept.go", "edited.go", "gone.go", "README.md"} {
		wstest.WriteFile(t, ws, file, "package p\n")
	}
	x := mustOpenFresh(t, ws)

	wstest.WriteFile(t, ws, "edited.go", "package pp\n")
	wstest.WriteFile(t, ws, "new.go", "package p\n")
	if err := os.Remove(ws.Repo.Path("gone.go")); err != nil {
		t.Fatal(err)
	}

	changes := refreshed{Files: 3, Parsed: 2, Bytes: 21, Removed: 1}
	for _, c := range []struct {
		name   string
		dryRun bool
		want   refreshed
	}{
		{"a dry run", true, changes},
		{"the refresh", false, changes},
		{"a repeat", false, refreshed{Files: 3}},
	} {
		got, err := x.refresh(t.Context(), ws.Repo, ws.Console, c.dryRun)
		if err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v; want %+v", c.name, got, err, c.want)
		}
	}
}

func TestADamagedMapIsMadeAgain(t *testing.T) {
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, "a.go", "package p\n\nfunc Run() {}\n")
	damaged := []byte(strings.Repeat("not a database\n", 100))
	if err := fsx.Save(statedir.Of(ws.Repo).CodeMap(ws.Repo.Worktree), damaged); err != nil {
		t.Fatal(err)
	}

	found, err := mustOpenFresh(t, ws).find(t.Context(), "Run")
	if err != nil || len(found) != 1 || found[0].Line != 3 {
		t.Errorf("got %+v, %v", found, err)
	}
}
