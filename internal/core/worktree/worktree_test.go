package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestLaneName(t *testing.T) {
	for title, want := range map[string]string{
		"Fix the login":                     "fix-the-login-abcdef",
		"One two three four five":           "one-two-three-four-abcdef",
		"../../etc: it's":                   "etc-it-s-abcdef",
		"修复":                                "abcdef",
		strings.Repeat("a", 29) + " and so": strings.Repeat("a", 29) + "-abcdef",
	} {
		if got := laneName(title, "abcdefghij"); got != want {
			t.Errorf("laneName(%q) = %q, want %q", title, got, want)
		}
	}
}

func newProject(t *testing.T) *workspace.Workspace {
	t.Helper()
	ws := wstest.New(t)
	wstest.WriteFile(t, ws, ".gitignore", "*.log\n")
	wstest.Git(t, ws, "add", ".")
	wstest.Git(t, ws, "commit", "--quiet", "--message=Start")
	return ws
}

func openNewLane(t *testing.T, ws *workspace.Workspace) *Lane {
	t.Helper()
	var r *record.Record
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(record.Task)
		d.Set(record.Title, "Fix it")

		var err error
		r, err = tx.Saved(d)
		return err
	})

	l, err := Open(t.Context(), ws, r)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestRemoveKeepsALaneThatHoldsWork(t *testing.T) {
	ws := newProject(t)
	for _, tt := range []struct {
		file      string
		commits   bool
		wantHolds string
	}{
		{Exchange + "/run.log", false, ""},
		{"new.txt", false, "1 file not committed"},
		{"new.txt", true, "1 unmerged commit"},
		{"result.log", false, DescribeLeftOut([]string{"result.log"})},
	} {
		l := openNewLane(t, ws)
		if err := fsx.Save(filepath.Join(l.Dir, tt.file), []byte("work\n")); err != nil {
			t.Fatal(err)
		}
		if tt.commits {
			if _, err := l.Tip(t.Context(), ws); err != nil {
				t.Fatal(err)
			}
		}

		removal, err := l.Remove(t.Context(), ws)
		holds := removal.Unmerged
		if err != nil || holds != tt.wantHolds {
			t.Errorf("with %s, Remove = %q, %v; want %q", tt.file, holds, err, tt.wantHolds)
		}
		if wantKept := tt.wantHolds != ""; l.Exists() != wantKept {
			t.Errorf("with %s, the folder is kept: %t", tt.file, l.Exists())
		}
	}
}

func TestACopyTakesThePlaceOfABrokenOne(t *testing.T) {
	ws := newProject(t)
	first, err := NewCopy(t.Context(), ws, "copy", "HEAD")
	if err != nil {
		t.Fatal(err)
	}

	if err := os.Remove(first.Path(".git")); err != nil {
		t.Fatal(err)
	}
	if _, found := FindCopy(ws.Repo, "copy"); found || CheckIntact(first) == nil {
		t.Error("a broken copy passes for a worktree")
	}

	second, err := NewCopy(t.Context(), ws, "copy", "HEAD")
	if err != nil || second != first {
		t.Errorf("NewCopy = %v, %v; want %v", second, err, first)
	}
}
