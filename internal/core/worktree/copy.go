package worktree

import (
	"context"
	"os"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/git"
)

// NewCopy checks a commit out on no branch, in the place of any copy of that name.
func NewCopy(ctx context.Context, ws *workspace.Workspace, name, commit string) (git.Repo, error) {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return git.Repo{}, err
	}
	defer unlock()

	dir := Place(ws.Repo, name)
	if err := os.RemoveAll(dir); err != nil {
		return git.Repo{}, err
	}
	return checkOut(ctx, ws.Repo, dir, "", commit)
}

// HasCopy reports whether there is a folder of this name, even a broken one.
func HasCopy(repo git.Repo, name string) bool {
	return exists(Place(repo, name))
}

// FindCopy returns the copy of this name, if git still knows it as a worktree.
func FindCopy(repo git.Repo, name string) (git.Repo, bool) {
	found, err := git.Find(Place(repo, name))
	if err != nil || found.Worktree != name {
		return git.Repo{}, false
	}
	return found, true
}

// RemoveCopy deletes a copy, with whatever was written there.
func RemoveCopy(ctx context.Context, ws *workspace.Workspace, name string) error {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return err
	}
	defer unlock()

	dir := Place(ws.Repo, name)
	if err := os.RemoveAll(dir); err != nil {
		_ = forget(ctx, ws.Repo, dir) // git should not go on listing what is left of it
		return err
	}
	return forget(ctx, ws.Repo, dir)
}
