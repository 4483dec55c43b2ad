package worktree

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Recreate makes a removed worktree again, in the folder that it had. It is on its branch if that is still there. If
// not, the branch is made anew at head.
func Recreate(ctx context.Context, ws *workspace.Workspace, dir, branch, head string) (git.Repo, error) {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return git.Repo{}, err
	}
	defer unlock()

	start := head
	if _, err := ws.Repo.Commit(ctx, "refs/heads/"+branch); err == nil {
		start = ""
	}
	return ws.Repo.AddWorktree(ctx, dir, branch, start)
}

// UndoRecreate removes such a worktree again, with whatever has been put into it since.
func UndoRecreate(ctx context.Context, ws *workspace.Workspace, dir string) error {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return err
	}
	defer unlock()

	return ws.Repo.RemoveWorktree(ctx, dir, true)
}
