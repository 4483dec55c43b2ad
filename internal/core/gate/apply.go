package gate

import (
	"cmp"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func apply(c *action.Call, in applyInput) (outcome, error) {
	return transact(c.Ctx, c.Workspace, func(p *plan) (ch change, err error) {
		ch = change{method: history.Apply, intent: in.Intent, task: in.Task, risk: in.Risk, checks: in.Checks}
		switch {
		case in.ID != "":
			err = p.begun(&ch, in.ID)
			ch.expected = in.Digest
		case in.isEmpty():
			err = p.previewed(&ch, in.Digest)
		default:
			err = p.piece(in.piece)
			ch.expected = in.Digest
		}
		if err == nil {
			ch.task, err = p.past.Tx.TaskInHand(ch.task, c.Caller.ID)
		}
		return ch, err
	})
}

// has reports whether the tree is known to have the files as a change leaves them.
func (p *plan) has(files ...record.File) bool {
	return !slices.ContainsFunc(files, func(f record.File) bool {
		now, err := p.tree.Image(f.Path)
		return now != f.After || err != nil
	})
}

// unshelve plans a shelved change against the tree as it is now. Unless it must
// be exact, a file that has moved on is merged.
func (p *plan) unshelve(ch *change, shelved *shelf.Change, exact bool) error {
	defer shelved.Close()
	ch.intent, ch.task, ch.risk = cmp.Or(ch.intent, shelved.Intent), cmp.Or(ch.task, shelved.Task), higher(ch.risk, risk(shelved.Risk))
	ch.checks = slices.Concat(shelved.Checks, ch.checks)
	for _, f := range shelved.Files {
		was, err := shelved.Step(f)
		if err != nil {
			return err
		}
		if shelved.Author != p.c.Caller.ID {
			was.Sight = shelf.Sight{Merged: was.Merged, Unseen: true}
		}
		if err := p.rebase(was, exact); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) rebase(was shelf.Step, exact bool) error {
	s, err := p.at(was.Path)
	if s == nil || err != nil {
		return err
	}
	switch now := s.Before; {
	case now.Image == was.Before.Image:
		s.After, s.Sight = was.After, was.Sight
		return nil
	case exact, !was.Before.Exists() && now.SHA256 != was.After.SHA256:
		who, err := p.past.WhoWrote(s.Path, now.Image)
		p.conflicts.Add(s.Path, "was changed %s since this change was planned", who)
		p.stale = append(p.stale, tree.Step{Path: s.Path, Before: was.Before, After: now})
		return err
	case now.SHA256 == was.Before.SHA256, now.SHA256 == was.After.SHA256:
		s.After, s.Sight = was.After, was.Sight
	case now.Exists() && was.Before.SHA256 == was.After.SHA256: // it sets only the mode
		s.Unseen = true
	default:
		err = p.merge(s, was.After, was.Before, true)
		if was.Unseen {
			s.Sent = was.Sent
		}
	}
	if s.After.Exists() && s.Before.Exists() {
		if s.After.Mode = s.Before.Mode; was.After.Mode != was.Before.Mode {
			s.After.Mode = cmp.Or(was.After.Mode, s.Before.Mode)
		}
	}
	return err
}
