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
	if err != nil {
		return nil, err
	}

	var worktrees []string
	for _, j := range journals {
		worktrees = append(worktrees, j.Worktree)
	}
	slices.Sort(worktrees)
	return slices.Compact(worktrees), nil
}

// Recover ends every change whose process died. It waits for one that is under way in the caller's worktree, so that
// the caller finds a whole tree. It never fails the call: what it cannot do becomes a warning.
func Recover(ctx context.Context, ws *workspace.Workspace) { recoverAll(ctx, ws, store.LockWait) }

// RecoverIfFree is Recover for a hook, which waits neither for a writer nor, for more than a moment, for the store.
func RecoverIfFree(ctx context.Context, ws *workspace.Workspace) {
	const moment = 250 * time.Millisecond

	ctx, cancel := context.WithTimeout(ctx, moment)
	defer cancel()
	recoverAll(ctx, ws, 0)
}

// recoverAll tries every journal that can be listed, whatever becomes of the others.
func recoverAll(ctx context.Context, ws *workspace.Workspace, wait time.Duration) {
	var failures []error
	journals, err := journal.Pending(ws.Repo)
	if err != nil {
		failures = append(failures, err)
	}

	for _, j := range journals {
		if err := recoverJournal(ctx, ws, j, wait); err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) > 0 {
		ws.Warn(
			"an unfinished change could not be recovered, so files may be half written: %v",
			errors.Join(failures...),
		)
	}
}

// recoverJournal recovers a journal's worktree, unless its writer is alive.
func recoverJournal(ctx context.Context, ws *workspace.Workspace, j journal.Journal, wait time.Duration) error {
	repo, found := ws.Repo.Sibling(j.Worktree)
	if !found {
		if !j.IsOrphan() {
			return nil // it was moved or is not mounted; doctor reports it
		}
		repo = git.Repo{CommonDir: ws.Repo.CommonDir, Worktree: j.Worktree}
	}

	inTime := fsx.For(wait)
	keepWaiting := func() bool { return repo == ws.Repo && j.Exists() && inTime() }
	unlock, err := lockWorktree(ctx, repo, keepWaiting)
	if errors.Is(err, fsx.ErrBusy) {
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()

	return recoverWorktree(ctx, ws, repo)
}

// recoverWorktree ends a worktree's journals. The caller holds its lock, so their writers are dead.
func recoverWorktree(ctx context.Context, ws *workspace.Workspace, repo git.Repo) error {
	journals, listErr := journal.Pending(repo) // those that it could list are still ended
	for _, j := range journals {
		if j.Worktree != repo.Worktree {
			continue
		}

		end, err := complete(ctx, ws, timeline.Of(ws.Repo, ws.Config).In(repo), j)
		if err != nil {
			return err
		}

		switch end.status {
		case record.Applied:
			ws.Warn("change %s was cut short by a crash, and is now complete", end.name)
		case record.Failed, record.Interrupted:
			ws.Warn("%s", end.fault.Message)
		}
	}
	return listErr
}
