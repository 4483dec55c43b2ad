package gate

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// WithWorktreeLock runs fn as the worktree's only writer, on a tree in which no change is half written.
func WithWorktreeLock(ctx context.Context, ws *workspace.Workspace, fn func() error) error {
	unlock, err := lockWorktree(ctx, ws.Repo, fsx.For(store.LockWait))
	if errors.Is(err, fsx.ErrBusy) {
		return fault.New(fault.Locked, "another Belay process has been writing to this worktree for %s",
			store.LockWait).
			WithHint("Try again.")
	}
	if err != nil {
		return err
	}
	defer unlock()

	// The last holder may have died while this process waited.
	if err := recoverWorktree(ctx, ws, ws.Repo); err != nil {
		return err
	}
	return fn()
}

// lockWorktree keeps a worktree's writers apart. It protects correctness: between a plan and its last rename, no other
// change may touch the tree.
func lockWorktree(ctx context.Context, repo git.Repo, keepWaiting func() bool) (unlock func(), err error) {
	return fsx.Lock(ctx, statedir.Of(repo).WorktreeLock(repo.Worktree), keepWaiting)
}
