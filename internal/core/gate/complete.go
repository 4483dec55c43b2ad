package gate

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// ending is what became of a journal's change. The zero ending says that there was no change to complete.
type ending struct {
	status   string       // record.Applied, record.Failed or record.Interrupted
	name     string       // of a change that is applied, for messages
	manifest string       // its path, if it was written to the tree
	fault    *fault.Error // why the change is not applied
}

// complete makes the tree agree with the store, and ends the journal. It is the same code for the writer and for a
// later command. After an error the journal stays for the next command, and the ending still says how far it came.
//
// ctx bounds only the wait for the store: stopping halfway would leave the tree torn.
func complete(ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, j journal.Journal) (ending, error) {
	var r *record.Record
	err := ws.Store.Settled(ctx, func(tx *store.Tx) error {
		var err error
		r, err = tx.Load(j.Change)
		return err
	})
	if err != nil {
		return ending{}, err
	}

	isDue := r != nil && r.Get(record.Status) != record.Failed && r.Get(record.Worktree) == j.Worktree
	if !isDue || j.IsClosed() || !j.Exists() {
		return ending{}, discardJournal(t, j)
	}

	c := completion{ws: ws, timeline: t, repo: t.Repo(), journal: j, change: r, files: r.Files()}
	if err := r.Decode(record.Folders, &c.folders); err != nil {
		return ending{}, err
	}
	return c.run(context.WithoutCancel(ctx))
}

// discardJournal ends the journal of a change that did not reach the tree.
func discardJournal(t timeline.Timeline, j journal.Journal) error {
	// If the call stays, it reserves nothing without its journal.
	_ = t.Withdraw(func(call timeline.Call) bool { return call.Change == j.Change })
	return j.Discard()
}

// completion is a committed change on its way to the tree.
type completion struct {
	ws       *workspace.Workspace
	timeline timeline.Timeline
	repo     git.Repo // the change's worktree, which may not be the caller's; it has no Root once it is removed
	journal  journal.Journal

	change  *record.Record
	files   []record.File // that are to be written
	folders []string
}

func (c *completion) name() string { return c.change.Item(c.change.CreatedAt()).String() }

func (c *completion) run(ctx context.Context) (ending, error) {
	if c.journal.IsOrphan() {
		return c.interrupt(ctx, c.unwrittenFiles(), "went with their worktree")
	}
	if history.MethodOf(c.change).Seals() {
		c.files = nil // the tree has them already, and is never touched
	}

	kept, err := c.journal.Forward(c.repo.Root, c.files, c.folders)
	if err != nil {
		return c.undo(ctx, err)
	}

	var manifestPath string
	if c.change.Get(record.Published) != "" {
		manifestPath, err = manifest.Write(c.repo, c.change)
		if err != nil {
			return c.undo(ctx, err)
		}
	}

	if len(kept) > 0 {
		return c.interrupt(ctx, kept, "someone edited meanwhile")
	}
	if err := c.close(ctx, record.Applied); err != nil {
		c.ws.Warn("change %s is complete, but its journal could not be closed yet: %v", c.name(), err)
	}
	return ending{status: record.Applied, name: c.name(), manifest: manifestPath}, nil
}

// close records the step that the change made, and ends its journal.
func (c *completion) close(ctx context.Context, status string) error {
	versions, err := c.journal.Versions()
	if err != nil {
		return err
	}
	if err := c.timeline.Keep(ctx, versions...); err != nil {
		return err
	}

	if c.repo.Root != "" && len(c.files) > 0 {
		// If this fails, its call stays, and explains the files to a later look.
		if err := c.timeline.EndWrite(ctx, c.change.ID, status == record.Applied); err != nil {
			c.ws.Warn("change %s is not on the timeline yet: %v", c.name(), err)
		}
	}
	return c.journal.Close()
}

// undo restores the files of a change that cannot be completed, and then marks it as failed with a second op.
func (c *completion) undo(ctx context.Context, cause error) (ending, error) {
	_, err := c.journal.Undo(c.repo.Root, c.files, c.folders)
	if errors.Is(err, blob.ErrLost) {
		return c.interrupt(ctx, c.unwrittenFiles(), "its damaged journal could not supply")
	}
	if err != nil {
		return ending{}, fault.New(fault.From(cause).Code,
			"change %s could be neither completed (%v) nor undone (%v)", c.name(), cause, err).
			WithHint("Remove the cause. The next Belay command then completes the change.")
	}

	if err := c.markFailed(ctx); err != nil {
		return ending{}, fault.New(fault.From(err).Code,
			"change %s failed (%v) and was undone, but the store could not record that (%v)", c.name(), cause, err).
			WithHint("Remove the cause. The next Belay command then tries the change again.")
	}

	why := *fault.From(cause)
	why.Message = "change " + c.name() + " failed, and was undone: " + cause.Error()
	return ending{status: record.Failed, fault: &why}, discardJournal(c.timeline, c.journal)
}

// unwrittenFiles lists the files that the tree is not known to have as the change leaves them.
func (c *completion) unwrittenFiles() []string {
	t := tree.At(c.repo.Root)
	isWritten := func(f record.File) bool {
		now, err := t.Image(f.Path)
		return err == nil && now == f.After
	}

	var unwritten []string
	for _, f := range c.files {
		if c.repo.Root == "" || !isWritten(f) {
			unwritten = append(unwritten, f.Path)
		}
	}
	return unwritten
}

// interrupt leaves the change where it stands, and records that it reached all but the kept files. The reason completes
// "…, which".
func (c *completion) interrupt(ctx context.Context, kept []string, reason string) (ending, error) {
	if err := c.markInterrupted(ctx, kept); err != nil {
		return ending{}, err
	}

	shortfall := ", but could not be finished"
	if len(kept) > 0 {
		shortfall = " except " + text.Some(kept, 10) + ", which " + reason
	}
	why := fault.New(fault.Interrupted, "change %s is interrupted: it wrote all its files%s", c.name(), shortfall).
		WithHint("The files were left as they are. `belay record get %s` lists the change's versions, "+
			"and `belay file read PATH --sha256 HASH` shows one.", record.Short(c.change.ID))
	return ending{status: record.Interrupted, fault: why}, c.close(ctx, record.Interrupted)
}

// markFailed also lets the changes stand again that this one was to roll back.
func (c *completion) markFailed(ctx context.Context) error {
	return c.amend(ctx, func(tx *store.Tx, d *record.Draft) error {
		d.Set(record.Status, record.Failed)
		place := workspace.Place{Worktree: c.repo.Worktree, Clone: c.ws.Clone}
		return toggleRolledBack(tx, place, c.change.List(record.Reverts))
	})
}

func (c *completion) markInterrupted(ctx context.Context, kept []string) error {
	return c.amend(ctx, func(_ *store.Tx, d *record.Draft) error {
		d.Set(record.Status, record.Interrupted)
		d.SetJSON(record.Kept, kept)
		return nil
	})
}

// amend edits the change's record in an op of its own. That op is no part of the caller's request: it passes no rules,
// and is written in a dry run too.
func (c *completion) amend(ctx context.Context, edit func(*store.Tx, *record.Draft) error) error {
	writer := store.Writer{Actor: c.ws.Caller.Actor, Action: "change.recover"}
	return c.ws.Store.Update(ctx, writer, func(tx *store.Tx) error {
		r, err := tx.Load(c.change.ID)
		if err != nil {
			return err
		}
		return edit(tx, tx.Edit(r))
	})
}
