package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Unfinished names the worktrees that have a change under way, or left by a crash.
func Unfinished(repo git.Repo) ([]string, error) {
	journals, err := journal.Pending(repo)
	worktrees := make([]string, len(journals))
	for i, j := range journals {
		worktrees[i] = j.Worktree
	}
	return slices.Compact(slices.Sorted(slices.Values(worktrees))), err
}

// Recover ends every change whose process died. It waits for one that is under
// way in the caller's worktree, so that the caller finds a whole tree. It
// never fails the call: what it cannot do becomes a warning.
func Recover(ctx context.Context, ws *workspace.Workspace) { recoverAll(ctx, ws, store.LockWait) }

// RecoverIfFree is Recover for a hook, which waits neither for a writer nor, for more than a moment, for the store.
func RecoverIfFree(ctx context.Context, ws *workspace.Workspace) {
	const moment = 250 * time.Millisecond
	hurried, cancel := context.WithTimeout(ctx, moment)
	defer cancel()
	recoverAll(hurried, ws, 0)
}

func recoverAll(ctx context.Context, ws *workspace.Workspace, wait time.Duration) {
	journals, err := journal.Pending(ws.Repo)
	for _, j := range journals {
		err = errors.Join(err, recoverJournal(ctx, ws, j, wait))
	}
	if err != nil {
		ws.Warn("an unfinished change could not be recovered, so files may be half written: %v", err)
	}
}

func recoverJournal(ctx context.Context, ws *workspace.Workspace, j journal.Journal, wait time.Duration) error {
	repo, found := ws.Repo.Sibling(j.Worktree)
	if !found && !j.IsOrphan() {
		return nil // it was moved or is not mounted; doctor reports it
	} else if !found {
		repo = git.Repo{CommonDir: ws.Repo.CommonDir, Worktree: j.Worktree}
	}
	inTime := fsx.For(wait)
	unlock, err := lock(ctx, repo, func() bool { return repo == ws.Repo && j.Exists() && inTime() })
	if errors.Is(err, fsx.ErrBusy) { // its writer is alive
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	return recoverWorktree(ctx, ws, repo)
}

// recoverWorktree settles a worktree's journals. The caller holds its lock,
// so their writers are dead.
func recoverWorktree(ctx context.Context, ws *workspace.Workspace, repo git.Repo) error {
	journals, err := journal.Pending(repo)
	for _, j := range journals {
		if j.Worktree != repo.Worktree {
			continue
		}
		switch result, err := settle(ctx, ctx, ws, timeline.Of(ws.Repo, ws.Config).In(repo), j); {
		case err != nil:
			return err
		case result.fault != nil:
			ws.Warn("%s", result.fault.Message)
		case result.status == record.Applied:
			ws.Warn("change %s was cut short by a crash, and is now complete", result.name)
		}
	}
	return err
}
