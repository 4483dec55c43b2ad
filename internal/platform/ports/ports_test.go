package ports

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/belay-dev/belay/internal/platform/git"
)

// newClone returns a function that makes a worktree's part of one git folder.
func newClone(t *testing.T) func(name string) git.Repo {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	common := t.TempDir()

	return func(name string) git.Repo {
		repo := git.Repo{CommonDir: common, Worktree: name}
		if err := os.MkdirAll(repo.Own(""), 0o777); err != nil {
			t.Fatal(err)
		}
		return repo
	}
}

func assign(t *testing.T, repo git.Repo) int {
	t.Helper()
	port, err := Assign(t.Context(), repo)
	if err != nil {
		t.Error(err)
	}
	return port
}

func TestBlocksThatAreTakenAtOnceNeverOverlap(t *testing.T) {
	worktree := newClone(t)
	guards := t.TempDir()

	got := make([]int, 40)
	var all sync.WaitGroup
	for i := range got {
		repo := worktree(strconv.Itoa(i))
		all.Go(func() {
			if i%2 == 0 {
				got[i] = assign(t, repo)
				return
			}
			var err error
			got[i], err = Take(t.Context(), repo, filepath.Join(guards, repo.Worktree))
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()

	isTaken := map[int]bool{}
	for _, port := range got {
		if isTaken[port] || port < lowest || port%blockSize != 0 {
			t.Fatalf("%d is among %v", port, got)
		}
		isTaken[port] = true
	}
}

func TestABlockLastsAsLongAsItsWorktree(t *testing.T) {
	worktree := newClone(t)
	first := worktree("first")
	port := assign(t, first)

	t.Setenv("HOME", t.TempDir()) // the register is lost
	if other := assign(t, worktree("second")); other == port {
		t.Errorf("two worktrees have %d", port)
	}
	if again := assign(t, first); again != port {
		t.Errorf("its port went from %d to %d", port, again)
	}

	if err := os.RemoveAll(first.Own("")); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port+blockSize-1))
	if err != nil {
		t.Fatal(err)
	}
	if busy := assign(t, worktree("third")); busy == port {
		t.Errorf("%d was given out while its last port is in use", port)
	}
	_ = listener.Close()
	if next := assign(t, worktree("fourth")); next != port {
		t.Errorf("got %d, want %d again", next, port)
	}
}
