package gate

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// result is how a journal ended.
type result struct {
	name     string
	status   string       // of its change; "" if there was nothing to do
	manifest string       // its path, if it was written to the tree
	fault    *fault.Error // why that is not applied
}

// settle makes the tree agree with the store, and ends the journal. If it
// returns an error, the journal stays for the next command. waiting bounds only its wait for the store.
func settle(waiting context.Context, ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, j journal.Journal) (result, error) {
	bounded := context.WithoutCancel(ctx) // stopping halfway would leave the tree torn
	repo := t.Repo()
	var r *record.Record
	err := ws.Store.Settled(waiting, func(tx *store.Tx) (err error) {
		r, err = tx.Load(j.Change)
		return err
	})
	if err != nil {
		return result{}, err
	}
	if r == nil || r.Get(record.Status) == record.Failed || r.Get(record.Worktree) != j.Worktree || j.IsClosed() || !j.Exists() {
		return result{}, discard(t, j)
	}
	s := settling{c: action.Shim(ctx, ws), ctx: bounded, timeline: t, repo: repo, journal: j, change: r, files: r.Files()}
	if err := r.Decode(record.Folders, &s.folders); err != nil {
		return result{}, err
	}
	if j.IsOrphan() {
		return s.giveUp("went with their worktree")
	}
	var (
		kept    []string
		failure error
		done    = result{name: s.name(), status: record.Applied}
	)
	if history.MethodOf(r).Seals() {
		s.files = nil // the tree has them already, and is never touched
	}
	if kept, failure = j.Forward(repo.Root, s.files, s.folders); failure == nil && r.Get(record.Published) != "" {
		done.manifest, failure = publish(repo, r)
	}
	switch {
	case failure != nil:
		return s.undo(failure)
	case len(kept) > 0:
		return s.interrupt(kept, "someone edited meanwhile")
	}
	if err := s.close(true); err != nil {
		ws.Warn("change %s is complete, but its journal could not be closed yet: %v", s.name(), err)
	}
	return done, nil
}

// discard ends the journal of a change that did not reach the tree.
func discard(t timeline.Timeline, j journal.Journal) error {
	_ = t.Withdraw(func(c timeline.Call) bool { return c.Change == j.Change }) // without the journal it reserves nothing
	return j.Discard()
}

// publish writes a change's manifest to the tree. It may be repeated.
func publish(repo git.Repo, change *record.Record) (path string, err error) {
	statement, err := manifest.Of(change)
	if err != nil {
		return "", err
	}
	data, err := statement.Encode()
	if err = cmp.Or(err, failpoint.Hit("manifest")); err != nil {
		return "", err
	}
	for _, dir := range []string{filepath.Dir(repo.Path(manifest.Dir)), repo.Path(manifest.Dir)} {
		if err := fsx.Mkdir(dir); err != nil {
			return "", err
		}
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			return "", fault.New(fault.IO, "its manifest cannot be written: %s is not a plain folder", dir)
		}
	}
	// A crash may leave it short, but the journal is still open, so it is then written again.
	name := repo.Path(statement.Path())
	if err := cmp.Or(os.RemoveAll(name), fsx.Create(name, 0o644, fsx.Bytes(data))); err != nil {
		return "", err
	}
	return statement.Path(), fsx.SyncDir(filepath.Dir(name))
}

// settling is a committed change on its way to the tree.
type settling struct {
	c        *action.Call
	ctx      context.Context
	timeline timeline.Timeline
	repo     git.Repo
	journal  journal.Journal
	change   *record.Record
	files    []record.File
	folders  []string
}

func (s settling) name() string { return s.change.Item(s.change.CreatedAt()).String() }

// close records the step that the change made, and ends its journal.
func (s settling) close(isApplied bool) error {
	versions, err := s.journal.Versions()
	if err != nil {
		return err
	}
	if err := s.timeline.Keep(s.ctx, versions...); err != nil {
		return err
	}
	if s.repo.Root != "" && len(s.files) > 0 {
		// If this fails, its call stays, and explains the files to a later look.
		if err := s.timeline.EndWrite(s.ctx, s.change.ID, isApplied); err != nil {
			s.c.Warn("change %s is not on the timeline yet: %v", s.name(), err)
		}
	}
	return s.journal.Close()
}

// undo takes back a change that cannot be completed, with a compensating op.
func (s settling) undo(failure error) (result, error) {
	_, err := s.journal.Undo(s.repo.Root, s.files, s.folders)
	if errors.Is(err, blob.ErrLost) {
		return s.giveUp("its damaged journal could not supply")
	}
	if err != nil {
		return result{}, fault.New(fault.From(failure).Code, "change %s could be neither completed (%v) nor undone (%v)", s.name(), failure, err).
			WithHint("Remove the cause. The next Belay command then completes the change.")
	}
	err = s.mark(record.Failed, func(tx *store.Tx, _ *record.Draft) error {
		return flip(tx, s.change.List(record.Reverts), s.repo.Worktree, s.c.Clone)
	})
	if err != nil {
		return result{}, fault.New(fault.From(err).Code, "change %s failed (%v) and was undone, but the store could not record that (%v)", s.name(), failure, err).
			WithHint("Remove the cause. The next Belay command then tries the change again.")
	}
	e := *fault.From(failure)
	e.Message = "change " + s.name() + " failed, and was undone: " + failure.Error()
	return result{status: record.Failed, fault: &e}, discard(s.timeline, s.journal)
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
	err := s.mark(record.Interrupted, func(_ *store.Tx, d *record.Draft) error {
		d.SetJSON(record.Kept, kept)
		return nil
	})
	if err != nil {
		return result{}, err
	}
	but := ", but could not be finished"
	if len(kept) > 0 {
		but = " except " + text.Some(kept, 10) + ", which " + which
	}
	e := fault.New(fault.Interrupted, "change %s is interrupted: it wrote all its files%s", s.name(), but).
		WithHint("The files were left as they are. `belay record get %s` lists the change's versions, and `belay file read PATH --sha256 HASH` shows one.", record.Short(s.change.ID))
	return result{status: record.Interrupted, fault: e}, s.close(false)
}

// mark gives the change a status.
func (s settling) mark(status string, also func(*store.Tx, *record.Draft) error) error {
	return s.c.Store.Update(s.ctx, store.Writer{Actor: s.c.Caller.Actor, Action: "change.recover"}, func(tx *store.Tx) error {
		r, err := tx.Load(s.change.ID)
		if err != nil {
			return err
		}
		d := tx.Edit(r)
		d.Set(record.Status, status)
		return also(tx, d)
	})
}
