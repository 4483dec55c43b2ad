package mission

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
)

// inPlace carries a phase out in the mission's own worktree.
func (a *attempt) inPlace() (err error) {
	if a.m.lane == nil {
		return errors.New("the mission's lane was set aside")
	}
	if a.repo, err = a.m.lane.Repo(a.c.Workspace); err != nil {
		return err
	}
	if a.needsWork() {
		err = a.work()
	} else {
		err = a.commitEdits()
	}
	if err != nil {
		return err
	}
	return a.judge()
}

// commitEdits takes in what someone has changed while the phase waited. That voids what was said of its work.
func (a *attempt) commitEdits() error {
	judged := a.head()
	err := a.commit()
	if a.head() != judged && a.phase.Awaits != "" {
		a.phase.Proofs = slices.DeleteFunc(a.phase.Proofs, func(p Proof) bool { return p.Test != string(leave) })
		a.phase.Request = ""
	}
	return err
}

// inCopy carries a phase out in a copy, which goes unless it has work that is nowhere else.
func (a *attempt) inCopy() (err error) {
	writes := a.needsWork() && a.m.writes(a.step)
	if a.repo, err = a.ownCopy(writes); err != nil {
		return err
	}
	if a.needsWork() {
		err = a.work()
	}
	if err != nil && writes && !a.isSaved() {
		kept := "its unsaved work is kept in " + a.repo.Root
		if a.remote {
			kept += " on the machine of " + a.holder.Name
		}
		a.c.Warn("the phase %s did not finish, and %s", a.step.Name, kept)
		return fmt.Errorf("%s: %w", kept, err)
	}
	defer a.discard(a.repo)
	if err != nil {
		return err
	}
	return a.judge()
}

// isSaved reports whether the phase's commit has all that its worktree holds.
func (a *attempt) isSaved() bool {
	if a.checkSite() != nil {
		return false
	}
	now, err := a.repo.Snapshot(a.c.Ctx, a.c.Caller.Name, "After a failure")
	return err == nil && now == a.head()
}

// ownCopy lets a writer go on in the copy that an earlier attempt has left. One that is broken stays as it is,
// and so does one on a worker, since another machine may have come further.
func (a *attempt) ownCopy(writes bool) (git.Repo, error) {
	name := "phase-" + record.Short(a.phase.ID)
	dir := worktree.Place(a.c.Repo, name)
	if _, missing := os.Lstat(dir); missing != nil || !writes {
		return a.newCopy(name)
	}
	if left, err := git.Find(dir); err == nil && left.Worktree == name && !a.remote {
		return left, nil
	}
	a.c.Warn("what an earlier attempt at the phase %s has left is kept in %s", a.step.Name, dir)
	return a.newCopy(name + "-" + strconv.Itoa(a.phase.Attempt))
}

// newCopy checks the phase's work out, in the place of any copy of that name.
func (a *attempt) newCopy(name string) (git.Repo, error) {
	if err := fetch(a.c.Ctx, a.c.Repo, a.c.Config, a.m.ID, a.head()); err != nil {
		return git.Repo{}, err
	}
	return worktree.NewCopy(a.c.Ctx, a.c.Workspace, name, a.head())
}

func (a *attempt) discard(scratch git.Repo) {
	if err := worktree.RemoveCopy(a.c.Ctx, a.c.Workspace, filepath.Base(scratch.Root)); err != nil {
		a.c.Warn("a copy of the work could not be removed: %v", err)
	}
}

// checkSite keeps git from finding the user's own worktree above a broken one.
func (a *attempt) checkSite() error {
	if now, err := git.Find(a.repo.Root); err != nil || now != a.repo {
		return fmt.Errorf("the worktree %s is broken: git no longer knows it as one", a.repo.Root)
	}
	return nil
}
