package mission

import (
	"context"
	"strconv"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
)

// claim takes the lease on a phase. If that is not to be had, the error is supervisor.ErrLost.
func (a *attempt) claim(tx *store.Tx, missionID, phaseID string) error {
	m, err := read(a.ws, tx, missionID)
	if err != nil {
		return err
	}
	p := m.phase(phaseID)
	if m.Status != record.Running || p.ID == "" || p.Redone || p.record.Standing() != record.Open {
		return supervisor.ErrLost
	}

	// An engine takes over from a dead one of its name. A worker's own claim means that it has the phase already.
	claim, isClaimed := p.record.LiveClaim(tx.Now)
	takesOver := !a.isRemote && claim.Agent == a.holder.ID
	if isClaimed && !takesOver {
		return supervisor.ErrLost
	}

	if p.Awaits == "" { // or else it goes on where it has waited
		p.Attempt++
	}
	p.Runner = a.runner
	p.Holder = a.holder.Name

	d := tx.Edit(p.record)
	d.Set(record.Attempt, strconv.Itoa(p.Attempt))
	d.SetJSON(record.Evidence, p.Evidence)
	d.Hold(a.holder, tx.Now, a.ws.Config.Mission.Lease)

	a.mission = m
	a.step = m.stepOf(p)
	a.phase = p
	return nil
}

// phaseLease is one attempt's right to a phase. It implements supervisor.Lease, and ends when the mission stops.
type phaseLease struct {
	ws        *workspace.Workspace
	holder    oplog.Actor
	missionID string
	phaseID   string
	attempt   int
}

func (a *attempt) lease() phaseLease {
	return phaseLease{
		ws:        a.ws,
		holder:    a.holder,
		missionID: a.mission.ID,
		phaseID:   a.phase.ID,
		attempt:   a.phase.Attempt,
	}
}

// Check implements supervisor.Lease.
func (l phaseLease) Check(ctx context.Context) error {
	return l.ws.View(ctx, func(tx *store.Tx) error {
		_, err := l.wantedPhase(tx)
		return err
	})
}

// Renew implements supervisor.Lease.
func (l phaseLease) Renew(ctx context.Context) error {
	return l.ws.Update(ctx, func(tx *store.Tx) error {
		r, err := l.wantedPhase(tx)
		if err != nil {
			return err
		}
		tx.Edit(r).Hold(l.holder, tx.Now, l.ws.Config.Mission.Lease)
		return nil
	})
}

// wantedPhase is phaseRecord, for as long as the mission runs.
func (l phaseLease) wantedPhase(tx *store.Tx) (*record.Record, error) {
	r, err := l.phaseRecord(tx)
	if err != nil {
		return nil, err
	}

	m, err := tx.Load(l.missionID)
	if err != nil {
		return nil, err
	}
	if m == nil || m.Standing() != record.Running {
		return nil, supervisor.ErrLost
	}
	return r, nil
}

// phaseRecord returns the phase's record, if the attempt still has it.
func (l phaseLease) phaseRecord(tx *store.Tx) (*record.Record, error) {
	r, err := tx.Load(l.phaseID)
	if err != nil {
		return nil, err
	}
	if r == nil {
		return nil, supervisor.ErrLost
	}

	claim, _ := r.Claim()
	if claim.Agent != l.holder.ID || r.Int(record.Attempt) != l.attempt {
		return nil, supervisor.ErrLost
	}
	return r, nil
}
