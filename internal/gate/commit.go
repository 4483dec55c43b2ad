package gate

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/journal"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// lock keeps a worktree's writers apart. It protects correctness: between a
// plan and its last rename, no other change may touch the tree.
func lock(ctx context.Context, repo git.Repo, worktree string, keepWaiting func() bool) (unlock func(), err error) {
	return fsx.Lock(ctx, filepath.Join(repo.StateDir(), "locks", worktree+".lock"), keepWaiting)
}

// transact plans a change and commits it, as the worktree's only writer.
func (g Gate) transact(c *action.Call, prepare func(*store.Tx, *plan) (change, error)) (outcome, error) {
	unlock, err := lock(c.Ctx, c.Repo, c.Repo.Worktree, fsx.For(store.LockWait))
	if err != nil {
		return outcome{}, err
	}
	if unlock == nil {
		return outcome{}, fault.New(fault.Locked, "another Belay process has been writing to this worktree for %s", store.LockWait).WithHint("Try again.")
	}
	defer unlock()
	if err := recoverWorktree(c, c.Repo); err != nil { // the last holder may have died while we waited
		return outcome{}, err
	}
	var ch change
	err = c.View(func(tx *store.Tx) (err error) {
		p := newPlan(c, tx)
		if ch, err = prepare(tx, p); err != nil {
			return err
		}
		ch.steps, err = p.settled()
		ch.folders = slices.Concat(ch.folders, p.newFolders(ch.steps))
		return err
	})
	switch {
	case err != nil:
		return outcome{}, err
	case len(ch.steps) == 0:
		return ch.outcome(noop), nil
	case c.DryRun:
		return ch.outcome(previewed), g.record(c, store.NewID(), ch)
	default:
		return g.commit(c, ch)
	}
}

func (g Gate) commit(c *action.Call, ch change) (outcome, error) {
	out := ch.outcome(record.Applied)
	out.ID = store.NewID()
	j, err := journal.Begin(c.Repo, out.ID, ch.treeSteps())
	if err != nil {
		return outcome{}, err
	}
	refused := g.record(c, out.ID, ch)
	if err := failpoint.Hit("committed"); err != nil {
		return outcome{}, err
	}
	// A commit that reports failure may still have landed, so the store is
	// asked either way, just as it is after a crash.
	result, err := settle(c, c.Repo, j)
	switch {
	case result.status == "" && refused != nil:
		return outcome{}, refused
	case err != nil:
		return outcome{}, err
	case result.status != record.Applied:
		return outcome{}, result.fault
	}
	for _, s := range ch.steps {
		if s.merged {
			_ = keepBase(c.Repo, s.sent) // the change has landed; at worst, the next merge is refused
		}
	}
	return out, nil
}

// record commits the change's op. This is the commit point.
func (g Gate) record(c *action.Call, id string, ch change) error {
	return c.Update(func(tx *store.Tx) error {
		if err := g.MayWrite(c, tx, ch.paths()); err != nil {
			return err
		}
		files := tree.Files(ch.treeSteps())
		if err := checkUntouched(c.Repo, files); err != nil {
			return err
		}
		title, body := text.Headline(cmp.Or(strings.TrimSpace(ch.intent), "Change "+text.Some(ch.paths(), 3)), record.TitleLength)
		d := tx.Add(record.Create(id, record.Change))
		d.Set(record.Title, title)
		d.Set(record.Body, body)
		d.Set(record.Digest, tree.Digest(files))
		d.SetJSON(record.Files, files)
		d.Set(record.Worktree, c.Repo.Worktree)
		d.Set(record.ForTask, ch.task)
		d.Set(record.Reverts, ch.reverts)
		if len(ch.folders) > 0 {
			d.SetJSON(record.Folders, ch.folders)
		}
		for _, s := range ch.steps {
			if base := cmp.Or(s.sent.SHA256, s.After.SHA256); s.sent.Exists() || !s.unseen {
				if err := see(c, tx, s.Path, base); err != nil {
					return err
				}
			}
		}
		return flip(tx, ch.reverts, c.Repo.Worktree)
	})
}

// checkUntouched refuses files that an editor, which takes no lock, has changed
// since the plan. Past the commit point, that could only interrupt the change.
func checkUntouched(repo git.Repo, files []record.File) error {
	var touched fault.Issues
	t := tree.At(repo.Root)
	for _, f := range files {
		now, err := t.Image(f.Path)
		if _, blocked := errors.AsType[tree.Obstacle](err); err != nil && !blocked {
			return err
		} else if blocked || now != f.Before {
			touched.Add(f.Path, "was changed outside the gate just now")
		}
	}
	if len(touched) == 0 {
		return nil
	}
	e := touched.As(fault.Stale).WithHint("Nothing was written. Send the change again.")
	e.Retryable = true
	return e
}
