package mission

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type cancelInput struct {
	missionInput
	Reason string `json:"reason" is:"line" doc:"Why"`
}

// cancel says so in the store, where the engine and the workers see it, and waits for the engine to go.
func cancel(c *action.Call, in cancelInput) (Mission, error) {
	m, err := markCancelled(c.Ctx, c.Workspace, in.ID, in.Reason)
	if err != nil || c.DryRun {
		return m, err
	}

	unlock, err := engineLock(c.Repo, m.ID).Take(c.Ctx, store.LockWait)
	if err != nil {
		return cancelPhases(c.Ctx, c.Workspace, m.ID) // its engine is slow to go, and still will
	}
	defer unlock()

	// An engine that was killed has left its programs running.
	for _, p := range m.withStatus(record.Running) {
		worker.Stop(p.ID)
	}
	reapErr := dispatch.Reap(c.Ctx, c.Workspace)

	m, err = cancelPhases(c.Ctx, c.Workspace, m.ID) // also if some assignment could not be settled
	if reapErr != nil {
		return m, reapErr
	}
	return m, err
}

// markCancelled returns the mission as it was before.
func markCancelled(ctx context.Context, ws *workspace.Workspace, id, reason string) (Mission, error) {
	var m Mission
	err := ws.Update(ctx, func(tx *store.Tx) error {
		var err error
		m, err = read(ws, tx, id)
		if err != nil || m.Status == record.Cancelled {
			return err
		}
		if m.Status == record.Completed {
			return fault.New(fault.Conflict, "mission %s has completed", m.Item)
		}

		author := m.record.AuthorName()
		if !ws.Caller.Person && ws.Caller.Name != author {
			return fault.New(fault.Conflict, "mission %s is %s's to stop, or a person's", m.Item, author)
		}
		return m.move(tx, record.Cancelled, withDetail("cancelled by "+ws.Caller.Name, reason))
	})
	return m, err
}

func cancelPhases(ctx context.Context, ws *workspace.Workspace, id string) (Mission, error) {
	var cancelled Mission
	err := ws.Update(ctx, func(tx *store.Tx) error {
		m, err := read(ws, tx, id)
		if err != nil {
			return err
		}
		for _, p := range m.Phases {
			if err := p.cancel(tx); err != nil {
				return err
			}
		}

		cancelled, err = readSaved(ws, tx, id)
		return err
	})
	return cancelled, err
}
