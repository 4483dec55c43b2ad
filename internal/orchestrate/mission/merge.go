package mission

import (
	"context"
	"errors"
	"fmt"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// errNoLane is the failure of a mission whose lane someone has discarded while it ran.
var errNoLane = errors.New("the mission's lane was set aside")

// repo returns the mission's own worktree.
func (m Mission) repo(ws *workspace.Workspace) (git.Repo, error) {
	if m.lane == nil {
		return git.Repo{}, errNoLane
	}
	return m.lane.Repo(ws)
}

// merge brings a phase that has passed onto the mission's branch. One that conflicts has failed after all.
func (e *engine) merge(ctx context.Context, m Mission, passed Phase) error {
	mergeCommit, conflicts, err := m.mergeIntoLane(ctx, e.ws, passed)
	if err != nil {
		return err
	}

	return e.update(ctx, func(tx *store.Tx, m Mission) error {
		p := m.phase(passed.ID)
		if len(conflicts) > 0 {
			const why = "its commit %.12s conflicts with a parallel phase in %s"
			p.Merge = mergeConflict
			p.Why = fmt.Sprintf(why, p.Commit, text.Some(conflicts, 5))
			p.write(tx, record.Failed)
			return nil
		}

		p.Merged = true
		p.Merge = mergeCommit
		p.write(tx, record.Passed)
		return nil
	})
}

// mergeIntoLane moves the mission's branch on to have a phase's commit. It makes a merge commit only if it must.
func (m Mission) mergeIntoLane(
	ctx context.Context, ws *workspace.Workspace, p Phase,
) (mergeCommit string, conflicts []string, err error) {
	if p.head() == p.Base {
		return "", nil, nil
	}
	repo, err := m.repo(ws)
	if err != nil {
		return "", nil, err
	}
	if err := fetch(ctx, ws, m.ID, p.Commit); err != nil {
		return "", nil, err
	}
	tip, err := m.lane.Tip(ctx, ws)
	if err != nil {
		return "", nil, err
	}

	isMerged, err := repo.Contains(ctx, tip, p.Commit)
	if err != nil || isMerged {
		return "", nil, err
	}
	buildsOnTip, _ := repo.Contains(ctx, p.Commit, tip) // a merge serves in any case
	if buildsOnTip {
		return "", nil, repo.Advance(ctx, p.Commit)
	}

	tree, conflicts, err := repo.Merge(ctx, tip, p.Commit)
	if err != nil || len(conflicts) > 0 {
		return "", conflicts, err
	}
	mergeCommit, err = worktree.CommitMerge(ctx, ws, tree, "Merge the phase "+p.Name, tip, p.Commit)
	if err != nil {
		return "", nil, err
	}
	return mergeCommit, nil, repo.Advance(ctx, mergeCommit)
}
