package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/journal"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
)

type digestInput struct {
	Digest string `json:"digest" is:"required hex" doc:"The change's digest or id, or the start of one"`
}

func (g Gate) rollback(c *action.Call, in digestInput) (outcome, error) {
	return g.transact(c, func(p *plan) (change, error) {
		r, err := find(c, p.past.Tx, in.Digest)
		if err != nil {
			return change{}, err
		}
		if status := r.Standing(); record.Change.Finished(status) {
			return change{}, fault.New(fault.Conflict, "change %s is %s, so there is nothing to roll back", r.Item(p.past.Tx.Now), status).
				WithHint("`belay change status` lists recent changes.")
		}
		return p.revertAll(change{intent: "Roll back: " + r.Get(record.Title), task: r.Get(record.ForTask)}, r)
	})
}

type undoInput struct {
	Author string `json:"author" is:"word" doc:"The agent or person whose changes to undo"`
	Task   string `json:"task" is:"word" doc:"The task whose changes to undo"`
}

// Check implements action.Checker.
func (in *undoInput) Check(issues *fault.Issues) {
	if *in == (undoInput{}) && len(*issues) == 0 {
		issues.Add("author", "is required, unless task is given; agent only says who is calling")
	}
}

func (g Gate) undo(c *action.Call, in undoInput) (outcome, error) {
	return g.transact(c, func(p *plan) (ch change, err error) {
		tx, q, whose := p.past.Tx, store.Query{}, "the changes"
		if in.Task != "" {
			if ch.task, err = tx.TaskInHand(in.Task, ""); err != nil {
				return ch, err
			}
			q, whose = store.Linking(ch.task, record.ForTask), whose+" for task "+record.Short(ch.task)
		}
		if in.Author != "" {
			q, whose = q.And("author = ?", in.Author), whose+" by "+in.Author
		}
		q = q.And("kind = ?", record.Change.Name)
		q.Order = "num DESC"
		all, err := tx.Records(q)
		standing := slices.DeleteFunc(slices.Clone(all), func(r *record.Record) bool {
			return !c.MadeHere(r) || !history.Authored(r)
		})
		switch {
		case err != nil:
			return ch, err
		case len(all) == 0:
			return ch, fault.New(fault.NotFound, "Belay knows none of %s", whose).WithHint("`belay change status` lists recent changes, with their authors.")
		case len(standing) == 0:
			return ch, fault.New(fault.Conflict, "%s are all rolled back already, or were made in other worktrees", whose).WithHint("`belay change status` lists recent changes.")
		}
		ch.intent = "Undo " + whose
		return p.revertAll(ch, standing...)
	})
}

// revertAll plans to take back changes that are given latest first.
func (p *plan) revertAll(ch change, changes ...*record.Record) (change, error) {
	ch.method = history.Rollback
	gone := map[string][]string{} // the paths on which a change went with a seal that spans it
	for _, r := range changes {
		var folders []string
		if err := errors.Join(r.Decode(record.Folders, &folders), p.revert(r, gone[r.ID]), p.revertInside(r, changes, gone)); err != nil {
			return ch, err
		}
		if history.MethodOf(r).Seals() {
			p.c.Warn("a seal holds whole files, with whatever others had edited in them; if work is missing, roll this rollback back")
		}
		ch.reverts, ch.folders = append(ch.reverts, r.ID), append(ch.folders, folders...)
	}
	if len(p.conflicts) > 0 {
		return ch, p.conflicts.As(fault.Stale).WithHint("Nothing was written, so later work is safe. `belay why FILE` lists the changes since.")
	}
	return ch, nil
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
func (p *plan) revert(r *record.Record, gone []string) error {
	var kept []string
	if err := r.Decode(record.Kept, &kept); err != nil {
		return err
	}
	pack := journal.Kept(p.c.Repo, r.ID)
	defer pack.Close()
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
		case s == nil, s.After.Image != f.After && slices.Contains(gone, f.Path):
		case s.After.Image != f.After && !p.c.MadeHere(r):
			p.conflicts.Add(f.Path, "is not as change %s left it, which was made in the worktree %s", record.Short(r.ID), p.c.Where(r))
		case s.After.Image != f.After:
			who, err := p.past.WhoWrote(f.Path, s.Before.Image)
			if err != nil {
				return err
			}
			p.conflicts.Add(f.Path, "was changed %s since change %s", who, record.Short(r.ID))
		case slices.Contains([]string{git.Symlink, git.Submodule}, f.Before.Mode):
			p.conflicts.Add(f.Path, "cannot be restored: it was a symlink or a submodule")
		default:
			if s.After, err = pack.File(f.Before); errors.Is(err, journal.ErrLost) {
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
func find(c *action.Call, tx *store.Tx, name string) (*record.Record, error) {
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
		return c.MadeHere(r) && r.Standing() != record.Failed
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
