package mission

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
)

// inPlace carries a phase out in the mission's own worktree.
func (a *attempt) inPlace(ctx context.Context) error {
	repo, err := a.mission.repo(a.ws)
	if err != nil {
		return err
	}
	a.repo = repo
	if _, err := a.makeReady(repo); err != nil {
		return err
	}

	if a.phase.Worked {
		err = a.commitEdits(ctx)
	} else {
		err = a.work(ctx)
	}
	if err != nil {
		return err
	}
	return a.judge(ctx)
}

// commitEdits takes in what someone has changed while the phase waited. That voids what was said of its work.
func (a *attempt) commitEdits(ctx context.Context) error {
	judged := a.phase.head()
	if err := a.commit(ctx); err != nil {
		return err
	}

	if a.phase.head() != judged && a.phase.Awaits != "" {
		isAboutWork := func(p Proof) bool { return p.Test != string(riskApproval) }
		a.phase.Proofs = slices.DeleteFunc(a.phase.Proofs, isAboutWork)
		a.phase.Request = ""
	}
	return nil
}

// inCopy carries a phase out in a copy, which goes unless it has work that is nowhere else.
func (a *attempt) inCopy(ctx context.Context) error {
	willWrite := !a.phase.Worked && a.mission.writes(a.step)
	repo, err := a.openOwnCopy(ctx, willWrite)
	if err != nil {
		return err
	}
	a.repo = repo

	var failure error
	if !a.phase.Worked {
		failure = a.work(ctx)
	}
	if failure != nil && willWrite && !a.isAllCommitted(ctx) {
		return a.keepCopy(failure)
	}

	// This is asked before it is judged, since what a test leaves is not work.
	if willWrite {
		a.phase.Kept = a.describeLeftOut(ctx, repo)
	}
	if willWrite && a.phase.Kept != "" {
		a.ws.Warn("the phase %s: %s", a.step.Name, a.phase.Kept)
	} else {
		defer a.removeCopy(ctx, repo)
	}

	if failure != nil {
		return failure
	}
	return a.judge(ctx)
}

// keepCopy says where the work of a failed attempt is, both in a warning and in its failure.
func (a *attempt) keepCopy(failure error) error {
	kept := "its unsaved work is kept in " + a.whereIs(a.repo)
	a.ws.Warn("the phase %s did not finish, and %s", a.step.Name, kept)
	return fmt.Errorf("%s: %w", kept, failure)
}

func (a *attempt) whereIs(repo git.Repo) string {
	if a.isRemote {
		return repo.Root + " on the machine of " + a.holder.Name
	}
	return repo.Root
}

// describeLeftOut says why a copy must be kept though all its changes are committed, or returns "".
func (a *attempt) describeLeftOut(ctx context.Context, repo git.Repo) string {
	kept := "its copy is kept in " + a.whereIs(repo)
	leftOut, err := worktree.LeftOut(ctx, repo)
	switch {
	case err != nil:
		return kept + ", which could not be searched: " + err.Error()
	case len(leftOut) > 0:
		return kept + ", with " + worktree.DescribeLeftOut(leftOut)
	default:
		return ""
	}
}

// isAllCommitted reports whether the phase's commit is known to have all that its worktree holds.
func (a *attempt) isAllCommitted(ctx context.Context) bool {
	if err := worktree.CheckIntact(a.repo); err != nil {
		return false
	}
	now, err := a.repo.Snapshot(ctx, a.ws.Caller.Name, "After a failure")
	return err == nil && now == a.phase.head() && a.describeLeftOut(ctx, a.repo) == ""
}

// openOwnCopy lets a writer go on in the copy that an earlier attempt has left. One that is broken stays as it is, and
// so does one on a worker, since another machine may have come further.
func (a *attempt) openOwnCopy(ctx context.Context, willWrite bool) (git.Repo, error) {
	name := "phase-" + record.Short(a.phase.ID)
	if !a.mission.writes(a.step) || !worktree.HasCopy(a.ws.Repo, name) {
		return a.newCopy(ctx, name)
	}

	left, isIntact := worktree.FindCopy(a.ws.Repo, name)
	if !willWrite {
		if isIntact && a.describeLeftOut(ctx, left) != "" {
			name += "-judged" // the writer's copy is being kept
		}
		return a.newCopy(ctx, name)
	}
	if isIntact && !a.isRemote {
		return left, nil
	}

	dir := worktree.Place(a.ws.Repo, name)
	a.ws.Warn("what an earlier attempt at the phase %s has left is kept in %s", a.step.Name, dir)
	return a.newCopy(ctx, name+"-"+strconv.Itoa(a.phase.Attempt))
}

// newCopy checks the phase's work out, in the place of any copy of that name.
func (a *attempt) newCopy(ctx context.Context, name string) (git.Repo, error) {
	if err := fetch(ctx, a.ws, a.mission.ID, a.phase.head()); err != nil {
		return git.Repo{}, err
	}
	return worktree.NewCopy(ctx, a.ws, name, a.phase.head())
}

func (a *attempt) removeCopy(ctx context.Context, repo git.Repo) {
	if err := worktree.RemoveCopy(ctx, a.ws, filepath.Base(repo.Root)); err != nil {
		a.ws.Warn("a copy of the work could not be removed: %v", err)
	}
}
