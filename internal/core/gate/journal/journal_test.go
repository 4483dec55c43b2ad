package journal

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// The tree before and after the change that begin makes. A folder has the text "/".
var (
	treeBefore = map[string]string{"edited": "old", "deleted": "gone"}
	treeAfter  = map[string]string{"edited": "new", "dir": "/", "dir/created": "born"}
)

// begin stages a change, and returns its journal as a later process finds it.
func begin(t *testing.T) (j Journal, root string, files []record.File) {
	t.Helper()
	repo := git.Repo{Root: t.TempDir(), CommonDir: t.TempDir(), Worktree: git.MainWorktree}
	if err := os.MkdirAll(statedir.Of(repo).String(), 0o777); err != nil {
		t.Fatal(err)
	}
	for path, text := range treeBefore {
		write(t, repo.Path(path), text)
	}

	file := func(text string) tree.File { return tree.NewFile([]byte(text), "0600") }
	steps := []tree.Step{
		{Path: "edited", Before: file("old"), After: file("new")},
		{Path: "deleted", Before: file("gone")},
		{Path: "dir/created", After: file("born")},
	}
	if _, err := Begin(repo, "c1", steps, true); err != nil {
		t.Fatal(err)
	}

	pending, err := Pending(repo)
	if err != nil || len(pending) != 1 {
		t.Fatalf("got the journals %v, %v; want one", pending, err)
	}
	return pending[0], repo.Root, tree.Files(steps)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func requireTree(t *testing.T, root string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if entry.IsDir() {
			got[path] = "/"
			return nil
		}

		data, err := os.ReadFile(filepath.Join(root, path))
		got[path] = string(data)
		return err
	})
	if err != nil || !maps.Equal(got, want) {
		t.Fatalf("the tree is %v, %v; want %v", got, err, want)
	}
}

func TestForwardCanBeRepeatedAndUndone(t *testing.T) {
	j, root, files := begin(t)
	requireTree(t, root, treeBefore)

	for range 2 {
		kept, err := j.Forward(root, files, []string{"dir"})
		if err != nil || len(kept) > 0 {
			t.Fatalf("Forward kept %q, %v", kept, err)
		}
		requireTree(t, root, treeAfter)
	}

	kept, err := j.Undo(root, files, []string{"dir"})
	if err != nil || len(kept) > 0 {
		t.Fatalf("Undo kept %q, %v", kept, err)
	}
	requireTree(t, root, treeBefore)
}

func TestAFileThatIsNeitherVersionIsKept(t *testing.T) {
	j, root, files := begin(t)
	write(t, filepath.Join(root, "edited"), "a person's")

	kept, err := j.Forward(root, files, nil)

	if err != nil || !slices.Equal(kept, []string{"edited"}) {
		t.Fatalf("Forward kept %q, %v; want edited", kept, err)
	}
	requireTree(t, root, map[string]string{"edited": "a person's", "dir": "/", "dir/created": "born"})
}

func TestADamagedStagedFileIsTakenFromThePack(t *testing.T) {
	j, root, files := begin(t)
	write(t, j.stagedName("edited"), "ne")

	if _, err := j.Forward(root, files, nil); err != nil {
		t.Fatal(err)
	}
	requireTree(t, root, treeAfter)
}

func TestDamagedBytesNeverReachTheTree(t *testing.T) {
	j, root, files := begin(t)
	write(t, j.stagedName("edited"), "ne")
	write(t, j.packName(), "no zip file")

	_, err := j.Forward(root, files, nil)

	if !errors.Is(err, blob.ErrLost) {
		t.Errorf("got %v, want blob.ErrLost", err)
	}
	requireTree(t, root, map[string]string{"edited": "old", "dir": "/", "dir/created": "born"})
}

func TestCloseLeavesNothing(t *testing.T) {
	j, _, _ := begin(t)

	if err := j.Close(); err != nil {
		t.Fatal(err)
	}
	requireTree(t, j.state.Journals(), nil)
}
