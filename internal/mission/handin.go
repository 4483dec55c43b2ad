package mission

import (
	"cmp"
	"fmt"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/review"
	"github.com/belay-dev/belay/internal/work"
)

// merge brings a phase that has passed onto the mission's branch. One that conflicts has failed after all.
func (e *engine) merge(m Mission, p Phase) error {
	conflicts, err := e.bring(m, p)
	if err != nil {
		return err
	}
	return e.update(func(tx *store.Tx, m Mission) error {
		p, status := m.find(func(other Phase) bool { return other.ID == p.ID }), record.Passed
		if p.Merged = len(conflicts) == 0; !p.Merged {
			status, p.Why = record.Failed, fmt.Sprintf("its commit %.12s conflicts with a parallel phase in %s", p.Commit, text.Some(conflicts, 5))
		}
		p.write(tx, status)
		return nil
	})
}

func (e *engine) bring(m Mission, p Phase) (conflicts []string, err error) {
	if p.Commit == "" || p.Commit == p.Base {
		return nil, nil
	}
	repo, err := m.lane.Repo(e.c)
	if err := cmp.Or(err, fetch(e.c, m.ID, p.Commit)); err != nil {
		return nil, err
	}
	tip, err := m.lane.Tip(e.c)
	if has, hasErr := repo.Contains(e.c.Ctx, tip, p.Commit); has || cmp.Or(err, hasErr) != nil {
		return nil, cmp.Or(err, hasErr)
	}
	merged := p.Commit
	if follows, _ := repo.Contains(e.c.Ctx, p.Commit, tip); !follows { // a merge serves in any case
		tree, conflicts, err := repo.Merge(e.c.Ctx, tip, p.Commit)
		if len(conflicts) > 0 || err != nil {
			return conflicts, err
		}
		if merged, err = repo.CommitTree(e.c.Ctx, tree, e.c.Caller.Name, "Merge the phase "+p.Name, tip, p.Commit); err != nil {
			return nil, err
		}
	}
	return nil, repo.Advance(e.c.Ctx, merged)
}

// complete puts the whole of the work through the gate, and hands it in for review in the name of its last author.
func (e *engine) complete(m Mission) error {
	repo, err := m.lane.Repo(e.c)
	if err != nil {
		return err
	}
	own, start, summary := e.c.Copy(e.c.Ctx), m.lane.Start(e.c), "Mission "+record.Short(m.ID)+" has completed."
	own.Repo, own.Dir = repo, repo.Root
	for _, p := range m.Phases {
		if len(p.Changed) > 0 && p.Author != nil {
			own.Caller = action.Caller{Actor: *p.Author}
		}
		summary = cmp.Or(p.Answer, summary)
	}
	tip, err := m.lane.Tip(own)
	changes, diffErr := repo.Diff(e.c.Ctx, start, tip)
	if err = cmp.Or(err, diffErr); err == nil && len(changes) > 0 {
		if err = e.Gate.SealAll(own, start, m.Title, m.Task); err == nil {
			_, err = m.lane.Tip(own) // a manifest may have been written
		}
	}
	if err == nil {
		err = own.Update(func(tx *store.Tx) error { return handIn(own, tx, m.ID, text.Clip(summary, 8000), len(changes) > 0) })
	}
	if fault.Is(err, fault.Refused) || fault.Is(err, fault.Secret) {
		return e.stop(record.Failed, "its work does not pass the gate: "+err.Error())
	} else if err == nil {
		dropRefs(e.c, m)
	}
	return err
}

func handIn(c *action.Call, tx *store.Tx, id, summary string, changed bool) error {
	m, err := Load(c, tx, id)
	task, taskErr := tx.Load(m.Task)
	if err := cmp.Or(err, taskErr); err != nil || m.Status != record.Running {
		return err
	}
	switch err = m.move(tx, record.Completed, ""); {
	case err != nil || task == nil || task.Standing() != record.InProgress && task.Standing() != record.Open: // someone has seen to it
	case changed:
		_, err = review.Submit(c, tx, task, summary, nil)
	default:
		_, err = work.Close(c, tx, task, summary)
	}
	return err
}
