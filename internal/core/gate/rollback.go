package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

func handleRollback(c *action.Call, in digestInput) (outcome, error) {
	return rollBack(c.Ctx, c.Workspace, in.Digest)
}

// rollBack takes back one change exactly, or not at all.
func rollBack(ctx context.Context, ws *workspace.Workspace, name string) (outcome, error) {
	return transact(ctx, ws, func(p *plan) (*change, error) {
		r, err := findChange(p.tx, ws.Place(), name)
		if err != nil {
			return nil, err
		}

		status := r.Standing()
		if record.Change.Finished(status) {
			return nil, fault.New(fault.Conflict,
				"change %s is %s, so there is nothing to roll back", r.Item(p.tx.Now), status).
				WithHint("`belay change status` lists recent changes.")
		}
		return p.addRollback(ctx, r)
	})
}

func (p *plan) addRollback(ctx context.Context, r *record.Record) (*change, error) {
	ch := &change{
		method: history.Rollback,
		intent: "Roll back: " + r.Get(record.Title),
		task:   r.Get(record.ForTask),
	}
	if err := p.markReverted(ctx, ch, r); err != nil {
		return nil, err
	}

	files, err := filesWrittenBy(r)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if err := p.restoreFile(ctx, r, f); err != nil {
			return nil, err
		}
	}

	if err := p.checkSpanned(r, nil); err != nil {
		return nil, err
	}
	if len(p.conflicts) > 0 {
		return nil, laterWorkError(p.conflicts)
	}

	p.warnOfWholeFiles(r)
	return ch, nil
}

func (p *plan) warnOfWholeFiles(r *record.Record) {
	hasWholeFile := slices.ContainsFunc(r.Files(), func(f record.File) bool { return !f.Shared })
	if hasWholeFile && history.MethodOf(r).Seals() {
		p.ws.Warn("a change that was recorded from the tree holds whole files, " +
			"with whatever others had edited in them; if work is missing, roll this rollback back")
	}
}

func laterWorkError(conflicts fault.Issues) error {
	return conflicts.As(fault.Stale).
		WithHint("Nothing was written, so later work is safe. `belay why FILE` lists the changes since.")
}

// markReverted has a rollback name a change that it takes back, with the folders that the change made. It also names
// the change's step on the timeline, so that the lines which come back get their owners back.
func (p *plan) markReverted(ctx context.Context, rollback *change, r *record.Record) error {
	var folders []string
	if err := r.Decode(record.Folders, &folders); err != nil {
		return err
	}
	rollback.reverts = append(rollback.reverts, r.ID)
	rollback.folders = append(rollback.folders, folders...)

	files := r.Files()
	if len(files) == 0 {
		return nil
	}
	touches, err := p.history.Timeline.Touches(ctx, files[0].Path, history.LookBack) // any of its files knows the step
	if err != nil {
		return err
	}

	for _, touch := range touches {
		if touch.Change == r.ID {
			rollback.revertsSteps = append(rollback.revertsSteps, touch.Step)
			break
		}
	}
	return nil
}

// filesWrittenBy returns a change's files, without those that it did not reach because it was interrupted.
func filesWrittenBy(r *record.Record) ([]record.File, error) {
	var kept []string
	if err := r.Decode(record.Kept, &kept); err != nil {
		return nil, err
	}

	var written []record.File
	for _, f := range r.Files() {
		if !slices.Contains(kept, f.Path) {
			written = append(written, f)
		}
	}
	return written, nil
}

// restoreFile plans to take one of a change's files back to where the change found it.
func (p *plan) restoreFile(ctx context.Context, r *record.Record, f record.File) error {
	s, ok, err := p.stepFor(f.Path)
	if err != nil || !ok {
		return err
	}

	if s.After.Image != f.After && f.Shared && p.ws.Place().Made(r) {
		return p.restoreLines(ctx, r, f, s)
	}
	if s.After.Image != f.After {
		return p.refuseChangedSince(ctx, r, s)
	}
	if f.Before.Mode == git.Symlink || f.Before.Mode == git.Submodule {
		p.conflicts.Add(f.Path, "cannot be restored: it was a symlink or a submodule")
		return nil
	}

	before, err := p.history.Copy(ctx, r.ID, f.Before)
	if errors.Is(err, blob.ErrLost) {
		p.conflicts.Add(f.Path, "cannot be restored: %v", err)
		return nil
	}
	if err != nil {
		return err
	}
	return p.setRestored(ctx, s, before)
}

// restoreLines plans to take a change's lines out of a file that it shared with others.
func (p *plan) restoreLines(ctx context.Context, r *record.Record, f record.File, s *step) error {
	before, beforeErr := p.history.Copy(ctx, r.ID, f.Before)
	after, afterErr := p.history.Copy(ctx, r.ID, f.After)
	err := errors.Join(beforeErr, afterErr)
	if errors.Is(err, blob.ErrLost) {
		p.conflicts.Add(f.Path, "cannot be restored: %v", text.Line(err.Error()))
		return nil
	}
	if err != nil {
		return err
	}

	restored, isClean := history.WithoutLines(s.After, tree.Step{Path: f.Path, Before: before, After: after})
	if !isClean || restored.Image == s.After.Image {
		return p.refuseChangedSince(ctx, r, s)
	}
	return p.setRestored(ctx, s, restored)
}

// setRestored gives a file an earlier version. Whoever knew the version that this undoes means to have the one before,
// so it becomes their base.
func (p *plan) setRestored(ctx context.Context, s *step, restored tree.File) error {
	seen, err := p.history.Seen(ctx, s.Path)
	if err != nil {
		return err
	}

	s.After = restored
	s.Unseen = seen != s.Before.SHA256
	return nil
}

// refuseChangedSince notes that a file is not as a change left it.
func (p *plan) refuseChangedSince(ctx context.Context, r *record.Record, s *step) error {
	here := p.ws.Place()
	if !here.Made(r) {
		p.conflicts.Add(s.Path, "is not as change %s left it, which was made in the worktree %s",
			record.Short(r.ID), here.Where(r))
		return nil
	}

	who, err := p.history.WhoWrote(ctx, s.Path, s.Before.Image)
	if err != nil {
		return err
	}
	p.conflicts.Add(s.Path, "was changed %s since change %s", who, record.Short(r.ID))
	return nil
}

// checkSpanned looks at the changes that lie inside a seal, and so go with it. Another author's is a conflict, unless
// it is among those that are to be taken back anyway.
func (p *plan) checkSpanned(seal *record.Record, asked []*record.Record) error {
	for _, id := range seal.List(record.Spans) {
		inner, err := p.tx.Load(id)
		if err != nil {
			return err
		}
		if inner == nil || !history.Authored(inner) {
			continue
		}

		isAnothers := inner.First.Actor.ID != seal.First.Actor.ID
		isAsked := slices.ContainsFunc(asked, func(r *record.Record) bool { return r.ID == id })
		if isAnothers && !isAsked {
			p.conflicts.Add("", "change %s holds the work of %s too (change %s)",
				record.Short(seal.ID), inner.AuthorName(), inner.Item(p.tx.Now))
		}
	}
	return nil
}

// toggleRolledBack marks changes as rolled back. If one was itself a rollback, those that it undid are applied again,
// and so on down. A second call takes the first back. A change of another worktree still stands there.
func toggleRolledBack(tx *store.Tx, here workspace.Place, ids []string) error {
	toggled := map[string]bool{}
	queue := slices.Clone(ids)
	for len(queue) > 0 {
		r, err := tx.Load(queue[0])
		if err != nil {
			return err
		}
		queue = queue[1:]
		if r == nil || toggled[r.ID] || !here.Made(r) {
			continue
		}

		tx.Edit(r).Set(record.Status, toggledStatus(r.Get(record.Status)))
		toggled[r.ID] = true
		queue = append(queue, r.List(record.Reverts)...)
	}
	return nil
}

func toggledStatus(status string) string {
	switch status {
	case record.RolledBack:
		return record.Applied
	case record.Failed:
		return record.Failed
	default:
		return record.RolledBack
	}
}
