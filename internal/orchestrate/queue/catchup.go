package queue

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/merge"
	"github.com/belay-dev/belay/internal/core/worktree"
)

// CatchUp moves a lane on to the tip of the queue that it is to join. What can be merged with certainty is merged, and
// the other conflicts are left in the worktree for its next worker.
func (q Queue) CatchUp(ctx context.Context, ws *workspace.Workspace, lane worktree.Lane) error {
	repo, err := lane.Repo(ws)
	if err != nil || repo.IsMerging() {
		return err
	}

	start := lane.Start(ctx, ws.Repo)
	if lane.Onto == q.Branch && q.Tip() != "" {
		err = lane.MoveOnto(ctx, ws, q.Tip())
	} else {
		err = lane.CatchUp(ctx, ws)
	}
	if err != nil || !repo.IsMerging() {
		return err
	}

	tip, err := lane.Head(ctx, ws.Repo)
	if err != nil {
		return err
	}
	certain := func(string) merge.Daring { return merge.Certain }
	c, err := combine(ctx, ws.Repo, repo.Incoming()[0], Source{Start: start, Tip: tip}, certain)
	if err != nil {
		return err
	}

	for _, file := range c.settled {
		if err := repo.TakeFile(ctx, c.tree, file.Path); err != nil {
			return err
		}
	}
	if len(c.conflicts) > 0 || len(c.settled) == 0 {
		return nil
	}
	_, err = repo.CommitAll(ctx, ws.Caller.Name, "Merge "+lane.Onto)
	return err
}
