package mission

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/git"
)

// performer is who takes phases on: an engine, or a `belay worker`.
type performer struct {
	holder   oplog.Actor
	runner   runner.Name
	isRemote bool // the mission's worktree is on another machine
	tools    action.Catalogue
	meter    *meter
}

// attempt is one try at a phase, under a lease.
//
// The context that its methods take never ends, so that whatever has been done is also written down. Its programs run
// under held instead.
type attempt struct {
	performer
	held context.Context // ends with an interrupt, or once the lease is lost
	ws   *workspace.Workspace

	mission Mission
	step    Step
	phase   Phase
	repo    git.Repo // where it works
	toFile  []string // the titles of tasks that its agents have asked for
}

// The ways in which an attempt ends with no verdict on its phase.
var (
	errWaits  = errors.New("it waits")
	errHalted = errors.New("it was stopped")
)

// blockedError is an agent's word that it needs someone else, or its usage limit.
type blockedError struct{ error }

func isBlocked(err error) bool {
	_, found := errors.AsType[blockedError](err)
	return found
}

// perform takes a phase as far as it can go. It does nothing if another has the phase.
func (p performer) perform(ctx context.Context, ws *workspace.Workspace, missionID, phaseID string) error {
	uninterrupted := context.WithoutCancel(ctx)

	a := &attempt{performer: p, ws: ws}
	err := ws.Update(uninterrupted, func(tx *store.Tx) error { return a.claim(tx, missionID, phaseID) })
	if err != nil {
		return unlessLost(err)
	}

	// The lease is kept in another goroutine, which needs a workspace of its own.
	lease := a.lease()
	lease.ws = ws.Fork()
	held, release := supervisor.Keep(ctx, lease, ws.Config.Mission.Lease)
	defer release()
	a.held = held

	failure := a.carryOut(uninterrupted)
	return unlessLost(a.finish(uninterrupted, failure))
}

// unlessLost drops the error of a phase that has gone to another, since the mission goes on without this attempt.
func unlessLost(err error) error {
	if errors.Is(err, supervisor.ErrLost) {
		return nil
	}
	return err
}

func (a *attempt) carryOut(ctx context.Context) error {
	hasBegun := a.phase.Worked || a.phase.Awaits == handWork
	if a.step.Risky && !hasBegun {
		if err := a.getApproval(ctx, riskApproval, "Run the risky phase "+a.step.Name, a.step.Task); err != nil {
			return err
		}
	}

	if !a.step.hasWork() {
		a.phase.Worked = true
	}
	if a.mission.isInPlace(a.step) {
		return a.inPlace(ctx)
	}
	return a.inCopy(ctx)
}

// finish gives the phase its status, which ends the lease.
func (a *attempt) finish(ctx context.Context, failure error) error {
	status := a.statusAfter(failure)
	if status == record.Blocked || status == record.Failed {
		a.phase.Why = worker.Clean(failure.Error())
	}

	return a.update(ctx, func(tx *store.Tx) error {
		if err := a.fileRequested(tx); err != nil {
			return err
		}
		a.phase.write(tx, status)
		return nil
	})
}

func (a *attempt) statusAfter(failure error) string {
	switch {
	case failure == nil:
		return record.Passed
	case errors.Is(failure, errWaits):
		return record.Waiting
	case a.wasStopped(failure):
		return record.Open
	case isBlocked(failure):
		return record.Blocked
	default:
		return record.Failed
	}
}

// wasStopped reports whether a failure says nothing of the phase, since the attempt was cut short.
func (a *attempt) wasStopped(failure error) bool {
	return errors.Is(failure, errHalted) || a.held.Err() != nil
}

// checkpoint stores the evidence so far, so that a later attempt does not repeat what it has cost.
func (a *attempt) checkpoint(ctx context.Context) error {
	return a.update(ctx, a.saveEvidence)
}

func (a *attempt) saveEvidence(tx *store.Tx) error {
	if err := a.fileRequested(tx); err != nil {
		return err
	}
	tx.Edit(a.phase.record).SetJSON(record.Evidence, a.phase.Evidence)
	return nil
}

// update writes to the store, if the attempt still has its phase.
func (a *attempt) update(ctx context.Context, write func(*store.Tx) error) error {
	err := a.ws.Update(ctx, func(tx *store.Tx) error {
		r, err := a.lease().phaseRecord(tx)
		if err != nil {
			return err
		}
		a.phase.record = r
		return write(tx)
	})
	if err != nil {
		return err
	}
	return failpoint.Hit("phase")
}
