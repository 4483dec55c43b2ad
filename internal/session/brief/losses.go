package brief

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// NoCloseOverLoss returns the rule that nobody closes or hands in a task while work of their own is lost.
func NoCloseOverLoss(ctx context.Context, ws *workspace.Workspace) store.Rule {
	isChecked := false // once is enough for all the tasks of a transaction
	return func(_ *store.Tx, d *record.Draft) error {
		if isChecked || !closesOrSubmits(d) {
			return nil
		}
		isChecked = true
		return checkNoLoss(ctx, ws)
	}
}

// closesOrSubmits reports whether a draft says that the work on a task is complete.
func closesOrSubmits(d *record.Draft) bool {
	if d.Base.Kind != record.Task || d.IsNew() || !d.Touches(record.Status) {
		return false
	}
	if d.Base.IsInReview() { // a verdict is on what was submitted, whatever its giver has lost
		return false
	}

	status := d.Get(record.Status)
	isComplete := status == record.Done || status == record.InReview
	return isComplete && status != d.Base.Get(record.Status)
}

// checkNoLoss refuses if the caller's work is lost. For a person at this machine, that includes any work in the
// worktree that may be a person's.
func checkNoLoss(ctx context.Context, ws *workspace.Workspace) error {
	isLocalPerson := ws.Caller.Person && ws.Origin.Surface != workspace.HTTP

	return timeline.Of(ws.Repo, ws.Config).CheckNoLoss(ctx, func(l timeline.Loss) bool {
		if isLocalPerson && l.Owner.MayBePerson() && l.Worktree == ws.Repo.Worktree {
			return true
		}
		return l.IsOf(timeline.AgentOf(ws.Caller))
	})
}
