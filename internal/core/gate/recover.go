package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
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
func Recover(c *action.Call) { recoverAll(c, store.LockWait) }

// RecoverIfFree is Recover for a hook, which waits neither for a writer nor, for more than a moment, for the store.
func RecoverIfFree(c *action.Call) {
	const moment = 250 * time.Millisecond
	hurried := *c
	var cancel func()
	hurried.Ctx, cancel = context.WithTimeout(c.Ctx, moment)
	defer cancel()
	recoverAll(&hurried, 0)
}

func recoverAll(c *action.Call, wait time.Duration) {
	journals, err := journal.Pending(c.Repo)
	for _, j := range journals {
		err = errors.Join(err, recoverJournal(c, j, wait))
	}
	if err != nil {
		c.Warn("an unfinished change could not be recovered, so files may be half written: %v", err)
	}
}

func recoverJournal(c *action.Call, j journal.Journal, wait time.Duration) error {
	repo, found := c.Repo.Sibling(j.Worktree)
	if !found && !j.IsOrphan() {
		return nil // it was moved or is not mounted; doctor reports it
	} else if !found {
		repo = git.Repo{CommonDir: c.Repo.CommonDir, Worktree: j.Worktree}
	}
	inTime := fsx.For(wait)
	unlock, err := lock(c.Ctx, repo, func() bool { return repo == c.Repo && j.Exists() && inTime() })
	if errors.Is(err, fsx.ErrBusy) { // its writer is alive
		return nil
	}
	if err != nil {
		return err
	}
	defer unlock()
	return recoverWorktree(c, repo)
}

// recoverWorktree settles a worktree's journals. The caller holds its lock,
// so their writers are dead.
func recoverWorktree(c *action.Call, repo git.Repo) error {
	journals, err := journal.Pending(repo)
	for _, j := range journals {
		if j.Worktree != repo.Worktree {
			continue
		}
		switch result, err := settle(c.Ctx, c, timeline.Of(c).In(repo), j); {
		case err != nil:
			return err
		case result.fault != nil:
			c.Warn("%s", result.fault.Message)
		case result.status == record.Applied:
			c.Warn("change %s was cut short by a crash, and is now complete", result.name)
		}
	}
	return err
}
