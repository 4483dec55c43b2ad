package gate

import (
	"context"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// lock keeps a worktree's writers apart. It protects correctness: between a
// plan and its last rename, no other change may touch the tree.
func lock(ctx context.Context, repo git.Repo, keepWaiting func() bool) (unlock func(), err error) {
	return fsx.Lock(ctx, filepath.Join(repo.StateDir(), "locks", repo.Worktree+".lock"), keepWaiting)
}

// Alone runs fn as the worktree's only writer, on a whole tree.
func Alone(c *action.Call, fn func() error) error {
	unlock, err := lock(c.Ctx, c.Repo, fsx.For(store.LockWait))
	if err != nil {
		return err
	}
	if unlock == nil {
		return fault.New(fault.Locked, "another Belay process has been writing to this worktree for %s", store.LockWait).WithHint("Try again.")
	}
	defer unlock()
	if err := recoverWorktree(c, c.Repo); err != nil { // the last holder may have died while we waited
		return err
	}
	return fn()
}
