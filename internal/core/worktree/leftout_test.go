package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func TestWhatNoCommitHoldsIsNamedAndKept(t *testing.T) {
	ws := newProject(t)
	for _, name := range []string{"absent", "edited", "committed", "untouched"} {
		wstest.Git(t, ws, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", ws.Repo.Root, name)
	}
	wstest.WriteFile(t, ws, ".gitignore", "*.log\nbuild/\nempty/\ntarget/\n__pycache__/\n")
	wstest.Git(t, ws, "commit", "--quiet", "--all", "--message=Add submodules")

	l := openNewLane(t, ws)
	wstest.Git(t, ws, "-C", l.Dir, "-c", "protocol.file.allow=always",
		"submodule", "--quiet", "update", "--init", "edited", "committed", "untouched")
	wstest.Git(t, ws, "-C", filepath.Join(l.Dir, "committed"), "commit", "--quiet", "--allow-empty", "--message=Work")
	for _, path := range []string{
		"a.log", "build/deep/out", "absent/new.c", "edited/new.c",
		"target/CACHEDIR.TAG", "src/__pycache__/a.pyc", Exchange + "/run.log",
	} {
		writeIn(t, l, path, "x\n")
	}
	if err := os.MkdirAll(filepath.Join(l.Dir, "empty", "too"), 0o777); err != nil {
		t.Fatal(err)
	}

	got, err := l.LeftOut(t.Context(), ws)
	want := []string{"a.log", "absent/new.c", "build/", "committed/", "edited/new.c"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}

	l.Status = record.Landed
	if holds, err := l.Remove(t.Context(), ws); err != nil || holds != DescribeLeftOut(want) {
		t.Errorf("Remove = %q, %v", holds, err)
	}
}

func TestShelvingKeepsAFolderWithIgnoredWork(t *testing.T) {
	ws := newProject(t)
	l := openNewLane(t, ws)
	writeIn(t, l, "report.log", "work\n")

	if err := l.Shelve(t.Context(), ws); err == nil || !l.Exists() {
		t.Errorf("Shelve = %v, and the folder is kept: %t", err, l.Exists())
	}
}
