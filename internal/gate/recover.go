package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/journal"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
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
func Recover(c *action.Call) {
	journals, err := journal.Pending(c.Repo)
	for _, j := range journals {
		err = errors.Join(err, recoverJournal(c, j))
	}
	if err != nil {
		c.Warn("an unfinished change could not be recovered, so files may be half written: %v", err)
	}
}

func recoverJournal(c *action.Call, j journal.Journal) error {
	repo, found := c.Repo.Sibling(j.Worktree)
	if !found && !j.IsOrphan() {
		return nil // it was moved or is not mounted; doctor reports it
	} else if !found {
		repo = git.Repo{CommonDir: c.Repo.CommonDir, Worktree: j.Worktree}
	}
	inTime := fsx.For(store.LockWait)
	unlock, err := lock(c.Ctx, repo, j.Worktree, func() bool { return repo == c.Repo && j.Exists() && inTime() })
	if unlock == nil {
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
		switch result, err := settle(c, repo, j); {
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

// result is how a journal ended.
type result struct {
	name   string
	status string       // of its change; "" if there was nothing to do
	fault  *fault.Error // why that is not applied
}

// settle makes the tree agree with the store, and ends the journal. If it
// returns an error, the journal stays for the next command.
func settle(c *action.Call, repo git.Repo, j journal.Journal) (result, error) {
	ctx := context.WithoutCancel(c.Ctx) // stopping now would leave the tree torn
	var r *record.Record
	err := c.Store.View(ctx, func(tx *store.Tx) (err error) {
		r, err = tx.Load(j.Change)
		return err
	})
	if err != nil {
		return result{}, err
	}
	if r == nil || r.Get(record.Status) == record.Failed || r.Get(record.Worktree) != j.Worktree || j.IsClosed() {
		return result{}, j.Discard()
	}
	s := settling{c: c, ctx: ctx, repo: repo, journal: j, change: r, files: r.Files()}
	if err := r.Decode(record.Folders, &s.folders); err != nil {
		return result{}, err
	}
	if j.IsOrphan() {
		return s.giveUp("went with their worktree")
	}
	kept, failure := j.Forward(repo.Root, s.files, s.folders)
	switch {
	case failure != nil:
		return s.undo(failure)
	case len(kept) > 0:
		return s.interrupt(kept, "someone edited meanwhile")
	}
	if err := j.Close(); err != nil {
		c.Warn("change %s is complete, but its journal could not be closed yet: %v", s.name(), err)
	}
	return result{name: s.name(), status: record.Applied}, nil
}

// settling is a committed change on its way to the tree.
type settling struct {
	c       *action.Call
	ctx     context.Context
	repo    git.Repo
	journal journal.Journal
	change  *record.Record
	files   []record.File
	folders []string
}

func (s settling) name() string { return s.change.Item(s.change.CreatedAt()).String() }

// undo takes back a change that cannot be completed, with a compensating op.
func (s settling) undo(failure error) (result, error) {
	_, err := s.journal.Undo(s.repo.Root, s.files, s.folders)
	if errors.Is(err, journal.ErrLost) {
		return s.giveUp("its damaged journal could not supply")
	}
	if err != nil {
		return result{}, fault.New(fault.From(failure).Code, "change %s could be neither completed (%v) nor undone (%v)", s.name(), failure, err).
			WithHint("Remove the cause. The next Belay command then completes the change.")
	}
	err = s.mark(record.Failed, s.files, func(tx *store.Tx, _ *record.Draft) error {
		return flip(tx, s.change.Get(record.Reverts), s.repo.Worktree)
	})
	if err != nil {
		return result{}, fault.New(fault.From(err).Code, "change %s failed (%v) and was undone, but the store could not record that (%v)", s.name(), failure, err).
			WithHint("Remove the cause. The next Belay command then tries the change again.")
	}
	e := *fault.From(failure)
	e.Message = "change " + s.name() + " failed, and was undone: " + failure.Error()
	return result{status: record.Failed, fault: &e}, s.journal.Discard()
}

// giveUp interrupts the change where it stands.
func (s settling) giveUp(which string) (result, error) {
	t := tree.At(s.repo.Root)
	var unwritten []string
	for _, f := range s.files {
		if now, err := t.Image(f.Path); err != nil || now != f.After || s.repo.Root == "" {
			unwritten = append(unwritten, f.Path)
		}
	}
	return s.interrupt(unwritten, which)
}

// interrupt records that the change reached all but the kept files.
func (s settling) interrupt(kept []string, which string) (result, error) {
	unwritten := slices.DeleteFunc(slices.Clone(s.files), func(f record.File) bool { return !slices.Contains(kept, f.Path) })
	err := s.mark(record.Interrupted, unwritten, func(_ *store.Tx, d *record.Draft) error {
		d.SetJSON(record.Kept, kept)
		return nil
	})
	if err != nil {
		return result{}, err
	}
	e := fault.New(fault.Interrupted, "change %s is interrupted: it wrote all its files except %s, which %s", s.name(), text.Some(kept, 10), which).
		WithHint("Those were left as they are. `belay record get %s` lists the change's versions, and `belay file read PATH --sha256 HASH` shows one.", record.Short(s.change.ID))
	return result{status: record.Interrupted, fault: e}, s.journal.Close()
}

// mark gives the change a status. Its author no longer has a base for the
// files that it did not write.
func (s settling) mark(status string, unwritten []record.File, also func(*store.Tx, *record.Draft) error) error {
	return s.c.Store.Update(s.ctx, store.Writer{Actor: s.c.Caller.Actor, Action: "change.recover"}, func(tx *store.Tx) error {
		r, err := tx.Load(s.change.ID)
		if err != nil {
			return err
		}
		for _, f := range unwritten {
			if err := tx.Exec("DELETE FROM seen WHERE agent = ? AND worktree = ? AND path = ?", r.First.Actor.ID, s.repo.Worktree, f.Path); err != nil {
				return err
			}
		}
		d := tx.Edit(r)
		d.Set(record.Status, status)
		return also(tx, d)
	})
}
