package mission

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// merge brings a phase that has passed onto the mission's branch. One that conflicts has failed after all.
func (e *engine) merge(m Mission, p Phase) error {
	merge, conflicts, err := e.bring(m, p)
	if err != nil {
		return err
	}
	return e.update(func(tx *store.Tx, m Mission) error {
		p, status := m.phase(p.ID), record.Passed
		if p.Merged, p.Merge = len(conflicts) == 0, merge; !p.Merged {
			status, p.Merge, p.Why = record.Failed, conflict, fmt.Sprintf("its commit %.12s conflicts with a parallel phase in %s", p.Commit, text.Some(conflicts, 5))
		}
		p.write(tx, status)
		return nil
	})
}

func (e *engine) bring(m Mission, p Phase) (merge string, conflicts []string, err error) {
	if p.Commit == "" || p.Commit == p.Base {
		return "", nil, nil
	}
	repo, err := m.lane.Repo(e.c.Workspace)
	if err := cmp.Or(err, fetch(e.c.Ctx, e.c.Repo, e.c.Config, m.ID, p.Commit)); err != nil {
		return "", nil, err
	}
	tip, err := m.lane.Tip(e.c.Ctx, e.c.Workspace)
	if has, hasErr := repo.Contains(e.c.Ctx, tip, p.Commit); has || cmp.Or(err, hasErr) != nil {
		return "", nil, cmp.Or(err, hasErr)
	}
	if follows, _ := repo.Contains(e.c.Ctx, p.Commit, tip); !follows { // a merge serves in any case
		tree, conflicts, err := repo.Merge(e.c.Ctx, tip, p.Commit)
		if len(conflicts) > 0 || err != nil {
			return "", conflicts, err
		}
		if merge, err = repo.CommitTree(e.c.Ctx, tree, e.c.Caller.Name, "Merge the phase "+p.Name, tip, p.Commit); err != nil {
			return "", nil, err
		}
	}
	return merge, nil, repo.Advance(e.c.Ctx, cmp.Or(merge, p.Commit))
}

// judgeAgain reopens the last phase if the branch has commits that no phase has seen, and reports whether it did.
func (e *engine) judgeAgain(m Mission, tip string) (bool, error) {
	var seen, merges []string
	for _, p := range m.now(record.Passed) {
		seen, merges = append(seen, p.Base, cmp.Or(p.Commit, p.Base)), append(merges, p.Merge)
	}
	unseen, err := e.c.Repo.Beyond(e.c.Ctx, tip, seen...)
	unseen = slices.DeleteFunc(unseen, func(commit string) bool { return slices.Contains(merges, commit) })
	if len(unseen) == 0 || len(seen) == 0 || err != nil {
		return false, err
	}
	return true, e.update(func(tx *store.Tx, m Mission) error {
		passed := m.now(record.Passed)
		last := passed[len(passed)-1]
		e.c.Warn("the worktree has changed since the phase %s was judged, so that is judged again", last.Name)
		last.Stands = true
		last.write(tx, record.Passed)
		return m.redoFrom(tx, last.Name)
	})
}

// complete puts the whole of the work through the gate, and hands it in for review in the name of its last author.
func (e *engine) complete(m Mission) error {
	repo, err := m.lane.Repo(e.c.Workspace)
	if err != nil {
		return err
	}
	own, start, summary := e.c.Copy(e.c.Ctx), m.lane.Start(e.c.Ctx, e.c.Repo), "Mission "+record.Short(m.ID)+" has completed."
	own.Repo, own.Origin.Dir = repo, repo.Root
	for _, p := range m.Phases {
		if len(p.Changed) > 0 && p.Author != nil {
			own.Caller = workspace.Caller{Actor: *p.Author}
		}
		summary = cmp.Or(p.Answer, summary)
	}
	tip, err := m.lane.Tip(own.Ctx, own.Workspace)
	if err != nil {
		return err
	} else if reopened, err := e.judgeAgain(m, tip); reopened || err != nil {
		return err
	}
	changes, err := repo.Diff(e.c.Ctx, start, tip)
	if err == nil && len(changes) > 0 {
		if err = gate.SealAll(own.Ctx, own.Workspace, start, m.Title, m.Task); err == nil {
			_, err = m.lane.Tip(own.Ctx, own.Workspace) // a manifest may have been written
		}
	}
	if err == nil {
		err = own.Update(own.Ctx, func(tx *store.Tx) error {
			return handIn(own.Ctx, own.Workspace, tx, m.ID, text.Clip(summary, 8000), len(changes) > 0)
		})
	}
	if fault.Is(err, fault.Refused) || fault.Is(err, fault.Secret) {
		return e.stop(record.Failed, "its work does not pass the gate: "+err.Error())
	} else if err == nil {
		dropRefs(e.c.Ctx, e.c.Repo, e.c.Config, m)
	}
	return err
}

func handIn(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, id, summary string, changed bool) error {
	m, err := Load(action.Shim(ctx, ws), tx, id)
	t, taskErr := tx.Load(m.Task)
	if err := cmp.Or(err, taskErr); err != nil || m.Status != record.Running {
		return err
	}
	switch err = m.move(tx, record.Completed, ""); {
	case err != nil || t == nil || t.Standing() != record.InProgress && t.Standing() != record.Open: // someone has seen to it
	case changed:
		_, err = review.Submit(ctx, ws, tx, t, summary, nil)
	default:
		_, err = task.Close(ws.Caller, ws.Console, tx, t, summary)
	}
	return err
}
