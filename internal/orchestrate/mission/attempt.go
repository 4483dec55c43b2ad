package mission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/git"
)

// post is who takes a phase on, and where they run it.
type post struct {
	holder oplog.Actor
	runner runner.Name
	remote bool // the mission's worktree is on another machine
}

// attempt is one try at a phase, under a lease.
type attempt struct {
	Missions
	post
	ctx   context.Context // ends its programs; c outlasts it
	c     *action.Call
	m     Mission
	step  Step
	phase Phase
	repo  git.Repo
	notes []string // to be filed as tasks with the next write
}

// The ways in which an attempt ends with no verdict on its phase.
var (
	errLost   = errors.New("its lease has gone to another")
	errWaits  = errors.New("it waits")
	errHalted = errors.New("it was stopped")
)

// blockedError is an agent's word that it needs someone else.
type blockedError struct{ error }

// perform takes a phase as far as it can go. It does nothing if another has the phase.
func (ms Missions) perform(ctx context.Context, c *action.Call, at post, mission, id string) error {
	ctx, stop := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	defer keeping.Wait()
	defer stop()
	a := &attempt{Missions: ms, post: at, ctx: ctx, c: c}
	if err := c.Update(c.Ctx, func(tx *store.Tx) error { return a.claim(tx, mission, id) }); err != nil {
		return ignore(errLost, err)
	}
	lease := &attempt{post: at, c: c.Copy(c.Ctx), phase: a.phase, m: a.m}
	keeping.Go(func() { lease.keep(ctx, stop) })
	status, failure := record.Passed, a.carryOut()
	switch _, isBlocked := errors.AsType[blockedError](failure); {
	case failure == nil:
	case errors.Is(failure, errWaits):
		status = record.Waiting
	case errors.Is(failure, errHalted) || ctx.Err() != nil:
		status = record.Open
	case isBlocked:
		status, a.phase.Why = record.Blocked, worker.Clean(failure.Error())
	default:
		status, a.phase.Why = record.Failed, worker.Clean(failure.Error())
	}
	return ignore(errLost, a.save(status, nil))
}

func ignore(expected, err error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

func (a *attempt) claim(tx *store.Tx, mission, id string) (err error) {
	if a.m, err = Load(a.c, tx, mission); err != nil {
		return err
	}
	a.phase = a.m.find(func(p Phase) bool { return p.ID == id && !p.Redone && p.record.Standing() == record.Open })
	if a.phase.ID == "" || a.m.Status != record.Running {
		return errLost
	} else if held, live := a.phase.record.LiveClaim(tx.Now); live && (a.remote || held.Agent != a.holder.ID) {
		return errLost
	}
	if a.step = a.m.recipe.step(a.phase.Name); a.phase.Awaits == "" {
		a.phase.Attempt++
	}
	a.phase.Runner, a.phase.Holder = a.runner, a.holder.Name
	d := tx.Edit(a.phase.record)
	d.Set(record.Attempt, strconv.Itoa(a.phase.Attempt))
	d.SetJSON(record.Evidence, a.phase.Evidence)
	d.Hold(a.holder, tx.Now, a.c.Config.Mission.Lease)
	return nil
}

// held returns the phase's record if this attempt still has it.
func (a *attempt) held(tx *store.Tx) (*record.Record, error) {
	r, err := tx.Load(a.phase.ID)
	if r == nil {
		return nil, cmp.Or(err, errLost)
	} else if claim, _ := r.Claim(); claim.Agent != a.holder.ID || r.Int(record.Attempt) != a.phase.Attempt {
		return nil, errLost
	}
	return r, nil
}

// keep renews the lease. It stops the attempt once that is lost, or may be, or the mission has stopped.
func (a *attempt) keep(ctx context.Context, stop func()) {
	defer stop()
	ttl, renewed := a.c.Config.Mission.Lease, time.Now()
	for time.Since(renewed) < ttl {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(ttl/4, time.Second)):
		}
		transact, renews := a.c.View, time.Since(renewed) > ttl/3
		if renews {
			transact = a.c.Update
		}
		err := transact(a.c.Ctx, func(tx *store.Tx) error {
			r, err := a.held(tx)
			mission, missionErr := tx.Load(a.m.ID)
			if err = cmp.Or(err, missionErr); err == nil && mission.Standing() != record.Running {
				return errLost
			} else if err == nil && renews {
				tx.Edit(r).Hold(a.holder, tx.Now, ttl)
			}
			return err
		})
		if errors.Is(err, errLost) {
			return
		} else if err == nil && renews {
			renewed = time.Now()
		}
	}
}

// save stores the evidence. With the status running, the attempt goes on.
func (a *attempt) save(status string, also func(*store.Tx) error) error {
	err := a.c.Update(a.c.Ctx, func(tx *store.Tx) (err error) {
		if a.phase.record, err = a.held(tx); err == nil && also != nil {
			err = also(tx)
		}
		if err := cmp.Or(err, a.fileMarkers(tx)); err != nil {
			return err
		}
		if status == record.Running {
			tx.Edit(a.phase.record).SetJSON(record.Evidence, a.phase.Evidence)
		} else {
			a.phase.write(tx, status)
		}
		return nil
	})
	return cmp.Or(err, failpoint.Hit("phase"))
}

func (a *attempt) carryOut() error {
	if a.step.Risky && !a.phase.Worked && a.phase.Awaits != handwork {
		if err := a.approval(leave, "Run the risky phase "+a.step.Name, a.step.Task); err != nil {
			return err
		}
	}
	a.phase.Worked = !a.needsWork()
	if a.m.isInPlace(a.step) {
		return a.inPlace()
	}
	return a.inCopy()
}

// approval uses a person's approval, or asks for one and waits.
func (a *attempt) approval(sort awaited, title, body string) (outcome error) {
	err := a.save(record.Running, func(tx *store.Tx) error {
		approval, err := mail.ApprovalOf(tx, a.phase.Request)
		switch outcome = errWaits; approval.Status {
		case record.Accepted:
			approval.Use(tx)
			a.phase.Proofs = append(a.phase.Proofs, Proof{string(sort), true, "approved by " + approval.By})
			outcome, a.phase.Awaits, a.phase.Request = nil, "", ""
		case record.Rejected:
			outcome, a.phase.Awaits, a.phase.Final = fmt.Errorf("%s refused it: %s", approval.By, cmp.Or(approval.Note, "no reason was given")), "", sort == leave
		case record.Expired: // or there is none yet
			approval.Withdraw(tx)
			title = fmt.Sprintf("%s of mission %s?", title, a.m.Item)
			a.phase.Awaits, a.phase.Request = sort, mail.AskApproval(tx, title, body, a.m.Task, a.c.Config.Mission.ApprovalTTL)
		}
		return err
	})
	return cmp.Or(err, outcome)
}
