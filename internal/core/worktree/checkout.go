// Package worktree makes the worktrees in which agents work, and removes them once nothing is lost by that.
//
// There are two sorts. A lane is a task's own branch and worktree, and lasts until its work has landed. A copy is a
// commit checked out on no branch, and lasts for one run.
package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Folder holds the worktrees, under the main one. Git ignores it.
const Folder = ".belay/worktrees"

// Exchange is the ignored folder in which a worker finds its brief and leaves its result. It is inside the worktree,
// since a sandbox lets the worker write nowhere else.
const Exchange = ".belay-run"

// Place returns the folder for a worktree of this name.
func Place(repo git.Repo, name string) string {
	// Without a main worktree, it goes into git's folder. There it stays, also for a caller who finds the main one.
	insideGit := filepath.Join(statedir.Of(repo).Worktrees(), name)
	main, hasMain := repo.Sibling(git.MainWorktree)
	if !hasMain || exists(insideGit) {
		return insideGit
	}
	return filepath.Join(main.Path(Folder), name)
}

// IgnoreAll has git ignore everything in a folder.
func IgnoreAll(dir string) error {
	name := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(name); err == nil {
		return nil
	}
	return fsx.Save(name, []byte("*\n"))
}

// CheckIntact refuses a worktree that git no longer knows. Git run in there would find the user's own, above it.
func CheckIntact(repo git.Repo) error {
	found, err := git.Find(repo.Root)
	if err != nil || found != repo {
		return fmt.Errorf("the worktree %s is broken: git no longer knows it as one", repo.Root)
	}
	return nil
}

// lockWorktrees keeps changes to the set of worktrees apart. Git itself may stumble over one that is half made.
func lockWorktrees(ctx context.Context, ws *workspace.Workspace) (unlock func(), err error) {
	if ws.Nested != "" {
		return nil, fault.New(fault.Refused, "a nested project has only records, and no worktrees")
	}
	return fsx.Lock(ctx, statedir.Of(ws.Repo).LanesLock(), fsx.Forever)
}

// checkOut makes a worktree, for a lane or a copy. The branch and the commit are as for git.Repo.AddWorktree. The
// caller holds the lock.
func checkOut(ctx context.Context, repo git.Repo, dir, branch, commit string) (git.Repo, error) {
	if err := IgnoreAll(filepath.Dir(dir)); err != nil {
		return git.Repo{}, err
	}
	if err := forget(ctx, repo, dir); err != nil {
		return git.Repo{}, err
	}
	return repo.AddWorktree(ctx, dir, branch, commit)
}

// forget has git drop a worktree whose folder is gone, so that a new one gets the same name.
func forget(ctx context.Context, repo git.Repo, dir string) error {
	if !exists(filepath.Join(repo.CommonDir, "worktrees", filepath.Base(dir))) {
		return nil
	}
	return repo.RemoveWorktree(ctx, dir, true)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
