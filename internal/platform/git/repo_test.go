package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRepo(t *testing.T) Repo {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")

	dir := t.TempDir()
	_, err := Run(t.Context(), dir, "init", "--quiet", "--initial-branch=main", "--template=")
	check(t, err)
	repo, err := Find(dir)
	check(t, err)
	return repo
}

func write(t *testing.T, repo Repo, path, content string) {
	t.Helper()
	check(t, os.WriteFile(repo.Path(path), []byte(content), 0o666))
}

func commitFile(t *testing.T, repo Repo, path, content string) string {
	t.Helper()
	write(t, repo, path, content)
	commit, err := repo.CommitAll(t.Context(), "Ann", "Write "+path)
	check(t, err)
	return commit
}

func TestWorktreesFindEachOther(t *testing.T) {
	repo := newRepo(t)
	commit := commitFile(t, repo, "a", "1\n")
	linked, err := repo.AddWorktree(t.Context(), filepath.Join(t.TempDir(), "side"), "topic", commit)
	check(t, err)
	check(t, os.Mkdir(linked.Path("folder"), 0o777))

	found, err := Find(linked.Path("folder"))
	check(t, err)
	if found != linked || found.Worktree != "side" || found.Branch() != "topic" {
		t.Errorf("found %+v on the branch %q", found, found.Branch())
	}
	if got := linked.Siblings(); !slices.Equal(got, []Repo{repo, linked}) {
		t.Errorf("the siblings are %+v", got)
	}

	check(t, os.RemoveAll(linked.Root))
	if got := repo.Siblings(); !slices.Equal(got, []Repo{repo}) {
		t.Errorf("after one was deleted, the siblings are %+v", got)
	}
}

func TestSnapshotLeavesHeadAndIndexAlone(t *testing.T) {
	repo := newRepo(t)
	head := commitFile(t, repo, "a", "1\n")
	write(t, repo, "new", "2\n")
	stamp := repo.Stamp()

	snapshot, err := repo.Snapshot(t.Context(), "Ann", "Snapshot")
	check(t, err)

	changes, err := repo.Diff(t.Context(), head, snapshot)
	check(t, err)
	if len(changes) != 1 || changes[0].To.Path != "new" {
		t.Errorf("the snapshot changes %+v", changes)
	}
	if repo.Stamp() != stamp {
		t.Error("HEAD or the index has changed")
	}
}

func TestMergeNamesItsConflicts(t *testing.T) {
	repo := newRepo(t)
	base := commitFile(t, repo, "a", "base\n")
	ours := commitFile(t, repo, "a", "ours\n")

	for path, want := range map[string][]string{"a": {"a"}, "b": nil} {
		theirs, err := repo.Build(t.Context(), base, "Theirs", func(add AddFile) error {
			return add(path, []byte("theirs\n"))
		})
		check(t, err)

		tree, conflicts, err := repo.Merge(t.Context(), ours, theirs)
		check(t, err)
		if tree == "" || !slices.Equal(conflicts, want) {
			t.Errorf("a change to %s gives the tree %q and the conflicts %q", path, tree, conflicts)
		}
	}
}

func TestBuildGivesNoCommitIfFillFails(t *testing.T) {
	failure := errors.New("no more")

	commit, err := newRepo(t).Build(t.Context(), "", "Half", func(AddFile) error { return failure })
	if commit != "" || !errors.Is(err, failure) {
		t.Errorf("got %q, %v", commit, err)
	}
}

func TestObjectsGoOnAfterARefusal(t *testing.T) {
	repo := newRepo(t)
	commitFile(t, repo, "a", "12345")
	objects := repo.Objects(t.Context())
	defer objects.Close()

	if _, err := objects.Read("HEAD:a", 4); !fault.Is(err, fault.Invalid) {
		t.Errorf("an object past the limit gives %v", err)
	}
	if _, err := objects.Read("HEAD:x blob 1", 5); !fault.Is(err, fault.NotFound) {
		t.Errorf("a missing object gives %v", err)
	}
	data, err := objects.Read("HEAD:a", 5)
	if err != nil || string(data) != "12345" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestIgnoredTakesPathsLiterally(t *testing.T) {
	repo := newRepo(t)
	write(t, repo, ".gitignore", "*.log\n")

	got := repo.Ignored(t.Context(), []string{"a.go", "a.log", ":!b.log"})
	if !slices.Equal(got, []string{"a.log", ":!b.log"}) {
		t.Errorf("got %q", got)
	}
}

func TestTheMainWorktreeIsFoundApartFromItsGitFolder(t *testing.T) {
	repo := newRepo(t)
	commit := commitFile(t, repo, "a", "1\n")
	_, err := Run(t.Context(), repo.Root, "init", "--quiet", "--separate-git-dir", filepath.Join(t.TempDir(), "git"))
	check(t, err)
	repo, err = Find(repo.Root)
	check(t, err)

	outside, err := repo.AddWorktree(t.Context(), filepath.Join(t.TempDir(), "outside"), "", commit)
	check(t, err)
	wantFound := func(how string) {
		if main, ok := outside.Sibling(MainWorktree); !ok || main != repo {
			t.Errorf("%s: got %v, want %v", how, main, repo)
		}
	}

	_, err = Run(t.Context(), repo.Root, "config", "core.worktree", repo.Root)
	check(t, err)
	wantFound("as a submodule has it")

	_, err = Run(t.Context(), repo.Root, "config", "--unset", "core.worktree")
	check(t, err)
	_, err = repo.AddWorktree(t.Context(), repo.Path("lanes/inside"), "", commit)
	check(t, err)
	wantFound("around a lane")
}
