package commit

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/text"
)

// indexWait is how long another git may hold the index, as `git commit -a` does while its hooks run.
const indexWait = 20 * time.Second

// land moves HEAD to a commit, and the index with it.
//
// An index that lagged behind HEAD would show the commit as reverted, and the next `git commit` would revert it. So the
// index goes first, while git holds HEAD's lock. After a crash in between, the caller's lines are merely staged.
func (a *attempt) land(ctx context.Context, id, message string) error {
	if err := a.timeline.ClaimCommit(ctx, id, a.claim.Agent); err != nil {
		return err
	}
	index, err := a.ws.Repo.LockIndex(ctx, indexWait)
	if err != nil {
		return err
	}

	hasMoved := false
	err = a.timeline.With(ctx, func(*timeline.Recorder) error { // so that no look finds the one without the other
		err := a.move(context.WithoutCancel(ctx), index, id, message)
		hasMoved = err == nil
		return err
	})
	index.Unlock()
	if !hasMoved {
		return err
	}

	// Which lines the commit took is plain only until the next edit.
	if err := errors.Join(err, a.timeline.Look(ctx)); err != nil {
		a.ws.Warn("the commit is made, but the timeline could not record it yet: %v", err)
	}
	return nil
}

func (a *attempt) move(ctx context.Context, index git.LockedIndex, id, message string) error {
	repo := a.ws.Repo
	subject, _, _ := strings.Cut(message, "\n")
	reason := "commit: " + subject
	if a.share.Head == "" {
		reason = "commit (initial): " + subject
	}

	move, err := repo.PrepareMove(ctx, a.share.Head, id, reason)
	if err == nil {
		defer move.Close()
	}
	if repo.Branch() != a.branch { // a further attempt would commit there
		return switchedError("the branch was switched while the commit was being made")
	}
	if err != nil {
		return err
	}
	if err := a.checkSettled(ctx); err != nil {
		return err
	}

	update, err := a.planIndex(ctx)
	if err != nil {
		return err
	}
	if err := index.Put(ctx, update.after); err != nil {
		return err
	}
	err = failpoint.Hit("commit-staged")
	if err == nil {
		err = move.Commit()
	}
	if err != nil {
		return errors.Join(err, index.Put(ctx, update.before))
	}

	if len(update.contested) > 0 {
		a.ws.Warn("another version of some committed lines was staged in %s, and still is; "+
			"`git diff --cached` shows it", text.Some(update.contested, 10))
	}
	return failpoint.Hit("commit-moved")
}

// Recover frees git's index if a commit died while it held the lock. Otherwise it costs one stat.
func Recover(ctx context.Context, repo git.Repo) {
	if _, isHeld := repo.HeldIndex(); !isHeld {
		return
	}
	unlock, err := fsx.Lock(ctx, statedir.Of(repo).CommitLock(repo.Worktree), fsx.For(0))
	if err != nil { // that commit is still under way
		return
	}
	defer unlock()
	freeIndex(repo)
}

// freeIndex is for the holder of the turn, who knows that no other commit is alive.
func freeIndex(repo git.Repo) {
	if index, isHeld := repo.HeldIndex(); isHeld {
		index.Unlock()
	}
}
