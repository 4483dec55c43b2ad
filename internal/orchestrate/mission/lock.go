package mission

import (
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// engineLock is held by the process that drives a mission.
func engineLock(repo git.Repo, id string) supervisor.Lock {
	return supervisor.Lock(statedir.Of(repo).MissionLock(id))
}

func (m Mission) lockEngine(ctx context.Context, repo git.Repo) (unlock func(), err error) {
	const patience = time.Second / 2 // a reader takes the lock for a moment, to see if it is free

	unlock, err = engineLock(repo, m.ID).Take(ctx, patience)
	if errors.Is(err, fsx.ErrBusy) {
		return nil, fault.New(fault.Conflict, "mission %s has an engine already", m.Item).
			WithHint("`belay mission show %s` says how far it is.", record.Short(m.ID))
	}
	return unlock, err
}

// lacksEngine reports whether a mission is known to read as running while no engine has it.
func lacksEngine(ctx context.Context, ws *workspace.Workspace, id string) bool {
	if !engineLock(ws.Repo, id).IsFree(ctx) {
		return false
	}

	m, err := load(ctx, ws, id) // its engine may have just finished
	return err == nil && m.Status == record.Running
}

// detach starts an engine in the background. It waits until that has the lock, or else the mission would seem to have
// lost its engine.
func detach(ctx context.Context, ws *workspace.Workspace, id string) error {
	input := schema.Object{}.With("id", id).With("wait", true).With("notify", true)
	command := supervisor.Command{Action: "mission.resume", Input: input}
	if err := command.Detach(ws.Caller, ws.Repo); err != nil {
		return err
	}

	short := record.Short(id)
	isPatient := fsx.For(store.LockWait)
	for lacksEngine(ctx, ws, id) {
		if !isPatient() {
			return fault.New(fault.Failed, "the engine of mission %s has not started", short).
				WithHint("`belay mission resume %s` in a terminal says why.", short)
		}
		time.Sleep(20 * time.Millisecond)
	}

	ws.Warn("it goes on in the background; `belay mission show %s` says how far it is, "+
		"and the outcome comes as mail", short)
	return nil
}
