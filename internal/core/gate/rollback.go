package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

type digestInput struct {
	Digest string `json:"digest" is:"required hex" doc:"The change's digest or id, or the start of one"`
}

func rollback(c *action.Call, in digestInput) (outcome, error) {
	return transact(c.Ctx, c.Workspace, func(p *plan) (change, error) {
		r, err := find(c.Workspace, p.past.Tx, in.Digest)
		if err != nil {
			return change{}, err
		}
		if status := r.Standing(); record.Change.Finished(status) {
			return change{}, fault.New(fault.Conflict, "change %s is %s, so there is nothing to roll back", r.Item(p.past.Tx.Now), status).
				WithHint("`belay change status` lists recent changes.")
		}
		return p.rollBack(r)
	})
}

const sealWarning = "a seal holds whole files, with whatever others had edited in them; if work is missing, roll this rollback back"

// rollBack plans to take back one change exactly.
func (p *plan) rollBack(r *record.Record) (change, error) {
	ch := change{
		method: history.Rollback, intent: "Roll back: " + r.Get(record.Title), task: r.Get(record.ForTask), reverts: []string{r.ID},
	}
	if err := r.Decode(record.Folders, &ch.folders); err != nil {
		return ch, err
	}
	if err := p.revert(r); err != nil {
		return ch, err
	}
	if err := p.revertInside(r, nil, map[string][]string{}); err != nil {
		return ch, err
	}
	if len(p.conflicts) > 0 {
		return ch, p.conflicts.As(fault.Stale).WithHint("Nothing was written, so later work is safe. `belay why FILE` lists the changes since.")
	}
	if history.MethodOf(r).Seals() {
		p.c.Warn(sealWarning)
	}
	err := p.findStepOf(&ch, r)
	return ch, err
}

// findStepOf names the step that a change made, so that the lines which come back get their owners back.
func (p *plan) findStepOf(ch *change, r *record.Record) error {
	for _, f := range r.Files()[:min(len(r.Files()), 1)] {
		touches, err := p.past.Timeline.Touches(p.c.Ctx, f.Path, history.LookBack)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(touches, func(t timeline.Touch) bool { return t.Change == r.ID }); i >= 0 {
			ch.revertsSteps = append(ch.revertsSteps, touches[i].Step)
		}
	}
	return nil
}

// revertInside accounts for the changes that a seal spans. They go with it, so
// another author's stands in its way.
func (p *plan) revertInside(seal *record.Record, all []*record.Record, gone map[string][]string) error {
	for _, id := range seal.List(record.Spans) {
		inner, err := p.past.Tx.Load(id)
		if err != nil {
			return err
		}
		asked := slices.ContainsFunc(all, func(r *record.Record) bool { return r.ID == id })
		if inner != nil && !asked && history.Authored(inner) && inner.First.Actor.ID != seal.First.Actor.ID {
			p.conflicts.Add("", "change %s holds the work of %s too (change %s)", record.Short(seal.ID), inner.AuthorName(), inner.Item(p.past.Tx.Now))
		}
		for _, f := range seal.Files() {
			gone[id] = append(gone[id], f.Path)
		}
	}
	return nil
}

// revert plans to take a change's files back to where it found them.
func (p *plan) revert(r *record.Record) error {
	var kept []string
	if err := r.Decode(record.Kept, &kept); err != nil {
		return err
	}
	for _, f := range r.Files() {
		if slices.Contains(kept, f.Path) {
			continue
		}
		s, err := p.at(f.Path)
		if s != nil && err == nil { // whoever knew the version that it undoes means to have the one before
			var seen string
			seen, err = p.past.Seen(f.Path)
			s.Unseen = seen != s.Before.SHA256
		}
		switch {
		case err != nil:
			return err
		case s == nil:
		case s.After.Image != f.After && !p.c.Place().Made(r):
			p.conflicts.Add(f.Path, "is not as change %s left it, which was made in the worktree %s", record.Short(r.ID), p.c.Place().Where(r))
		case s.After.Image != f.After:
			who, err := p.past.WhoWrote(f.Path, s.Before.Image)
			if err != nil {
				return err
			}
			p.conflicts.Add(f.Path, "was changed %s since change %s", who, record.Short(r.ID))
		case slices.Contains([]string{git.Symlink, git.Submodule}, f.Before.Mode):
			p.conflicts.Add(f.Path, "cannot be restored: it was a symlink or a submodule")
		default:
			if s.After, err = p.past.Kept(r.ID, f.Before); errors.Is(err, blob.ErrLost) {
				p.conflicts.Add(f.Path, "cannot be restored: %v", err)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// find returns the change that a digest or an id, or the start of one, names.
// Of those with one digest it prefers the latest in the caller's worktree.
func find(ws *workspace.Workspace, tx *store.Tx, name string) (*record.Record, error) {
	q := store.Digested(name)
	q.Order, q.Limit = "labels.num DESC", history.LookBack
	matches, err := tx.Records(q)
	if err != nil {
		return nil, err
	}
	byID, err := tx.Get(name, record.Changes)
	if err == nil {
		matches = append(matches, byID)
	}
	switch {
	case len(matches) == 0 && fault.Is(err, fault.NotFound):
		return nil, fault.New(fault.NotFound, "no change has the digest or id %s", name).WithHint("`belay change status` lists recent changes.")
	case len(matches) == 0:
		return nil, err
	case slices.ContainsFunc(matches, func(r *record.Record) bool { return r.Get(record.Digest) != matches[0].Get(record.Digest) }):
		return nil, fault.New(fault.Invalid, "%s is the start of several changes' digests or ids", name).WithHint("Give more of it.")
	}
	here := slices.IndexFunc(matches, func(r *record.Record) bool {
		return ws.Place().Made(r) && r.Standing() != record.Failed
	})
	return matches[max(here, 0)], nil
}

// flip marks changes as rolled back. If one was itself a rollback, those that
// it undid are applied again, and so on down. Flipping twice changes nothing.
// A change of another worktree still stands there.
func flip(tx *store.Tx, ids []string, worktree, clone string) error {
	flipped := map[string]bool{}
	for queue := slices.Clone(ids); len(queue) > 0; queue = queue[1:] {
		r, err := tx.Load(queue[0])
		if err != nil {
			return err
		}
		if r == nil || flipped[r.ID] || r.Get(record.Worktree) != worktree || r.Get(record.Clone) != clone {
			continue
		}
		to := map[string]string{record.RolledBack: record.Applied, record.Failed: record.Failed}[r.Get(record.Status)]
		tx.Edit(r).Set(record.Status, cmp.Or(to, record.RolledBack))
		flipped[r.ID], queue = true, append(queue, r.List(record.Reverts)...)
	}
	return nil
}
