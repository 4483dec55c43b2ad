package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/journal"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type rollbackInput struct {
	Digest string `json:"digest" is:"required hex" doc:"The change's digest or id, or the start of one"`
}

func (g Gate) rollback(c *action.Call, in rollbackInput) (outcome, error) {
	return g.transact(c, func(tx *store.Tx, p *plan) (ch change, err error) {
		r, err := find(c, tx, in.Digest)
		if err != nil {
			return ch, err
		}
		if status := r.Standing(); record.Change.Finished(status) {
			return ch, fault.New(fault.Conflict, "change %s is %s, so there is nothing to roll back", r.Item(tx.Now), status).
				WithHint("`belay change status` lists recent changes.")
		}
		ch = change{intent: "Roll back: " + r.Get(record.Title), task: r.Get(record.ForTask), reverts: r.ID}
		if err := errors.Join(r.Decode(record.Folders, &ch.folders), p.revert(r)); err != nil {
			return ch, err
		}
		if len(p.conflicts) > 0 {
			return ch, p.conflicts.As(fault.Stale).WithHint("Nothing was written, so later work is safe. `belay change status` lists the changes since.")
		}
		return ch, nil
	})
}

// revert plans to take a change's files back to where it found them.
func (p *plan) revert(r *record.Record) error {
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
			seen, err = p.past.seen(f.Path)
			s.unseen = seen != s.Before.SHA256
		}
		switch {
		case err != nil:
			return err
		case s == nil:
		case s.After.Image != f.After && r.Get(record.Worktree) != p.c.Repo.Worktree:
			p.conflicts.Add(f.Path, "is not as change %s left it, which was made in the worktree %s", record.Short(r.ID), r.Get(record.Worktree))
		case s.After.Image != f.After:
			who, err := p.past.whoWrote(f.Path, s.Before.Image)
			if err != nil {
				return err
			}
			p.conflicts.Add(f.Path, "was changed %s since change %s", who, record.Short(r.ID))
		case !f.Before.Exists():
			s.After = tree.File{}
		default:
			data, err := pack.Read(f.Before.SHA256)
			if errors.Is(err, journal.ErrLost) {
				p.conflicts.Add(f.Path, "cannot be restored: %v", err)
			} else if err != nil {
				return err
			}
			s.After = tree.File{Image: f.Before, Data: data}
		}
	}
	return nil
}

// find returns the change that a digest or an id, or the start of one, names.
// Of those with one digest it prefers the latest in the caller's worktree.
func find(c *action.Call, tx *store.Tx, name string) (*record.Record, error) {
	matches, err := tx.Records(store.Query{
		From: store.LabelJoin, Where: "name = ? AND value >= ? AND value < ?", Args: []any{store.LabelDigest, name, name + "~"},
		Order: "labels.num DESC", Limit: lookBack,
	})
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
		return r.Get(record.Worktree) == c.Repo.Worktree && r.Standing() != record.Failed
	})
	return matches[max(here, 0)], nil
}

// flip marks a change as rolled back. If that was itself a rollback, the one
// that it undid is applied again, and so on down. Flipping twice changes
// nothing. A change of another worktree still stands there.
func flip(tx *store.Tx, id, worktree string) error {
	for flipped := map[string]bool{"": true}; !flipped[id]; {
		r, err := tx.Load(id)
		if r == nil || r.Get(record.Worktree) != worktree {
			return err
		}
		to := map[string]string{record.RolledBack: record.Applied, record.Failed: record.Failed}[r.Get(record.Status)]
		tx.Edit(r).Set(record.Status, cmp.Or(to, record.RolledBack))
		flipped[id], id = true, r.Get(record.Reverts)
	}
	return nil
}
