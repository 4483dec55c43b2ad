package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace"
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
	if got, err := l.Remove(t.Context(), ws); err != nil || got != (Removal{Unmerged: DescribeLeftOut(want)}) {
		t.Errorf("Remove = %+v, %v", got, err)
	}
}

func TestIgnoredFilesOutlastTheirLane(t *testing.T) {
	for name, remove := range map[string]func(Lane, context.Context, *workspace.Workspace) (Removal, error){
		"removed": Lane.Remove,
		"shelved": Lane.Shelve,
	} {
		t.Run(name, func(t *testing.T) {
			ws := newProject(t)
			l := openNewLane(t, ws)
			l.Status = record.Landed
			paths := []string{"a folder.log/out", "deep/report.log"}
			for _, path := range paths {
				writeIn(t, l, path, "work\n")
			}

			got, err := remove(*l, t.Context(), ws)
			if err != nil || l.Exists() || got.Leftovers == nil {
				t.Fatalf("got %+v, %v; the folder is kept: %t", got, err, l.Exists())
			}
			for _, path := range paths {
				if !exists(filepath.Join(got.Leftovers.Dir, path)) {
					t.Errorf("%s is gone", path)
				}
			}
		})
	}
}

func TestCatchingUpOverwritesNoIgnoredFile(t *testing.T) {
	for name, hasCommits := range map[string]bool{"fast-forward": false, "merge": true} {
		t.Run(name, func(t *testing.T) {
			ws := newProject(t)
			l := openNewLane(t, ws)
			if hasCommits {
				writeIn(t, l, "work.txt", "work\n")
			}
			inTheWay := []string{"same.log", "was a file.log", "was a folder.log/x", "out.log/same"}
			others := []string{"other.log", "out.log/other"}
			for _, path := range slices.Concat(inTheWay, others) {
				writeIn(t, l, path, "the worker's\n")
			}
			for _, path := range []string{"same.log", "was a file.log/x", "was a folder.log", "out.log/same"} {
				wstest.WriteFile(t, ws, path, "the target's\n")
				wstest.Git(t, ws, "add", "--force", path)
			}
			wstest.Git(t, ws, "commit", "--quiet", "--message=Track them")

			if err := l.CatchUp(t.Context(), ws); err != nil {
				t.Fatal(err)
			}

			for _, path := range inTheWay {
				kept, _ := filepath.Glob(filepath.Join(filepath.Dir(l.Dir), leftoversFolder, "*", path))
				if len(kept) != 1 {
					t.Errorf("the worker's %s is gone", path)
				}
			}
			for _, path := range append(others, "was a file.log/x") {
				if !exists(filepath.Join(l.Dir, path)) {
					t.Errorf("the lane lacks %s", path)
				}
			}
		})
	}
}

func TestALaneIsKeptOnlyForSubmodulesThatHoldWork(t *testing.T) {
	commit := []string{"-C", "lib", "commit", "--quiet", "--allow-empty", "--message=Work"}
	for name, steps := range map[string][][]string{
		"untouched":             nil,
		"tagged":                {commit, {"-C", "lib", "tag", "v2"}},
		"no longer checked out": {commit, {"submodule", "--quiet", "deinit", "--force", "lib"}},
	} {
		t.Run(name, func(t *testing.T) {
			ws := newProject(t)
			wstest.Git(t, ws, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", ws.Repo.Root, "lib")
			wstest.Git(t, ws, "commit", "--quiet", "--message=Add a submodule")
			l := openNewLane(t, ws)
			wstest.Git(
				t,
				ws,
				"-C",
				l.Dir,
				"-c",
				"protocol.file.allow=always",
				"submodule",
				"--quiet",
				"update",
				"--init",
			)
			for _, step := range steps {
				wstest.Git(t, ws, append([]string{"-C", l.Dir}, step...)...)
			}

			got, err := l.Shelve(t.Context(), ws)
			wantKept := steps != nil
			if err != nil || l.Exists() != wantKept || (got.Unmerged != "") != wantKept {
				t.Errorf("got %+v, %v; the folder is kept: %t", got, err, l.Exists())
			}
		})
	}
}
