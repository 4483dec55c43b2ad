package guard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

const (
	poolSize = 4 // copies of one clone, and so runs at once
	poolPoll = 50 * time.Millisecond
)

// pool is the folder with one clone's copies, which are numbered, and a lock beside each.
type pool string

// places lists the folders that may hold pools, the best first. An agent's sandbox may leave only the second open.
func places() []string {
	temporary := filepath.Join(os.TempDir(), fmt.Sprint("belay-guards-", os.Getuid()))
	cache, err := os.UserCacheDir()
	if err != nil {
		return []string{temporary}
	}

	lasting := filepath.Join(cache, "belay-guards")
	if isInWorkspace(lasting) && !isInWorkspace(temporary) {
		return []string{temporary, lasting}
	}
	return []string{lasting, temporary}
}

// isInWorkspace reports whether a tool that walks up from a folder finds something that may lead to the real tree.
func isInWorkspace(dir string) bool {
	for dir = fsx.Resolve(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range []string{"go.work", "node_modules", "Cargo.toml", "pnpm-workspace.yaml", "conftest.py"} {
			if fsx.Exists(filepath.Join(dir, name)) {
				return true
			}
		}
	}
	return false
}

func poolIn(place string, repo git.Repo) pool {
	return pool(filepath.Join(fsx.Resolve(place), fsx.Sum([]byte(repo.CommonDir))[:12]))
}

// openPool finds a place outside the repository, so that a tool which walks up from a copy never meets the real tree.
func openPool(repo git.Repo) (pool, error) {
	var failures []error
	for _, place := range places() {
		p := poolIn(place, repo)
		holdsIt := func(worktree git.Repo) bool { return fsx.Inside(worktree.Root, string(p)) }
		if holdsIt(repo) || slices.ContainsFunc(repo.Siblings(), holdsIt) {
			failures = append(failures, fmt.Errorf("%s is inside the repository", place))
			continue
		}

		if err := makePrivate(place); err != nil {
			failures = append(failures, err)
			continue
		}
		return p, nil
	}
	return "", fault.New(fault.IO, "there is no place for the guards' copy of the tree: %v", errors.Join(failures...)).
		WithHint("Set TMPDIR to a folder outside the repository.")
}

// makePrivate makes a folder that only this user can enter. It fails if the name is another's, or is read-only.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if !isOwnFolder(dir) {
		return fmt.Errorf("%s is not a folder of your own", dir)
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "CACHEDIR.TAG"), []byte(cacheTag), 0o600)
}

// cacheTag tells backup programs to pass a folder over.
const cacheTag = "Signature: 8a477f597d28d172789f06886806bc55\n"

func isOwnFolder(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && fsx.IsOwn(info)
}

func (p pool) copyDir(number int) string { return filepath.Join(string(p), strconv.Itoa(number)) }

// cacheDir holds the caches that several runs can use at once.
func (p pool) cacheDir() string { return filepath.Join(string(p), "cache") }

func (p pool) lock(ctx context.Context, number int, wait time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, p.copyDir(number)+".lock", fsx.For(wait))
}

// take locks the first copy that is free, whose caches are the warmest. It waits as long as all are in use, which the
// guards' own time limits bound.
func (p pool) take(ctx context.Context) (dir string, unlock func(), err error) {
	for {
		for number := range poolSize {
			unlock, err := p.lock(ctx, number, 0)
			if !errors.Is(err, fsx.ErrBusy) {
				return p.copyDir(number), unlock, err
			}
		}

		select {
		case <-ctx.Done():
			return "", nil, ctx.Err()
		case <-time.After(poolPoll):
		}
	}
}
