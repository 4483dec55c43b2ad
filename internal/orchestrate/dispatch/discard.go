package dispatch

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// lanesToDiscard picks the lanes of some sequences or tasks. It refuses them all if one is in use.
func lanesToDiscard(tx *store.Tx, all []cleanedLane, names []string) ([]cleanedLane, error) {
	var named []*record.Record
	for _, name := range names {
		tasks, err := tasksOfName(tx, name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(l cleanedLane) bool { return hasRecord(tasks, l.Task) }) {
			return nil, fault.New(fault.NotFound, "%s has no lane in this clone", schema.Quote(name)).
				WithHint("`belay dispatch clean --dry-run` lists the lanes.")
		}
		named = append(named, tasks...)
	}

	var lanes []cleanedLane
	for _, l := range all {
		if !hasRecord(named, l.Task) {
			continue
		}
		if l.Why != "" {
			id := record.Short(l.Task)
			return nil, fault.New(fault.Conflict, "the lane of task %s is in use: %s", id, l.Why).
				WithHint("End that first. `belay record get %s` says where the task stands.", id)
		}
		lanes = append(lanes, l)
	}
	return lanes, nil
}

func discardAll(ctx context.Context, ws *workspace.Workspace, lanes []cleanedLane) (action.List[cleanedLane], error) {
	var out action.List[cleanedLane]
	for _, l := range lanes {
		err := l.discard(ctx, ws)
		if err != nil && out.Total > 0 {
			return out, action.Partial{Done: out, Cause: err}
		}
		if err != nil {
			return out, err
		}
		out.Items = append(out.Items, l)
		out.Total++
	}
	return out, nil
}

func (l *cleanedLane) discard(ctx context.Context, ws *workspace.Workspace) error {
	lost, _ := l.LeftOut(ctx, ws) // a broken lane can be discarded too
	commit, err := l.Discard(ctx, ws)
	if err != nil {
		return err
	}
	l.Outcome = laneDiscarded
	l.Commit = commit
	l.Lost = lost
	return l.endIfActive(ctx, ws)
}
