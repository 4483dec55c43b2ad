package task

import (
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// ClaimsBind returns the rule that only a task's holder moves, removes or releases it, by whichever action. Anyone may
// edit its text.
func ClaimsBind(caller workspace.Caller) store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		if d.Base.Kind != record.Task {
			return nil
		}

		// Removing a task ends its claim, and so needs the right to do that.
		if d.Touches(record.Removed) && d.Get(record.Removed) != "" {
			d.Set(record.ClaimField, "")
		}
		if !d.Touches(record.Status) && !d.Touches(record.ClaimField) {
			return nil
		}
		return checkNotHeldByOther(caller, d.Base, tx.Now)
	}
}

// checkNotHeldByOther refuses a task with a live claim, unless that is the caller's or one of its ancestors'.
func checkNotHeldByOther(caller workspace.Caller, task *record.Record, now time.Time) error {
	held, live := task.LiveClaim(now)
	if live && !caller.Under(held.Agent) {
		return claimedError(caller, task, held, now)
	}
	return nil
}

// claimedError tells the caller who holds a task, and what to do instead.
func claimedError(caller workspace.Caller, task *record.Record, held record.Claim, now time.Time) error {
	err := fault.New(fault.Claimed, "task %s is claimed by %s %s", task.Item(now), held.Name, held.Until(now))
	err.Holder = &fault.Holder{Agent: held.Name, Task: task.ID, ExpiresAt: held.ExpiresAt}
	if caller.Person {
		return err.WithHint("Wait for %s to finish. `belay task --help` lists what else a person can do.", held.Name)
	}
	return err.WithHint("Take another with `belay task next`, or leave a comment with `belay task comment`.")
}

// Claim gives a task to the caller, or renews the caller's claim on it. A ttl of 0 means that of the claim which is
// renewed, or else the project's default.
func Claim(
	caller workspace.Caller, cfg config.Config, tx *store.Tx, task *record.Record, ttl time.Duration,
) (record.Claim, error) {
	if err := checkClaimable(caller, tx, task); err != nil {
		return record.Claim{}, err
	}
	if err := setLastClaim(tx, caller.ID, task.ID); err != nil {
		return record.Claim{}, err
	}

	if held, renews := task.LiveClaim(tx.Now); renews && ttl == 0 {
		ttl = held.TTL
	}
	if ttl == 0 {
		ttl = cfg.Lease.ClaimTTL
	}

	d := tx.Edit(task)
	if task.Standing() == record.InProgress {
		// An open task reads as in progress while it is claimed, so that status lapses with the claim.
		d.Set(record.Status, record.Open)
	}
	return d.Hold(caller.Actor, tx.Now, ttl), nil
}

// checkClaimable passes a task that the caller holds already, or that is free and waits for nothing.
func checkClaimable(caller workspace.Caller, tx *store.Tx, task *record.Record) error {
	if err := task.CheckPresent(); err != nil {
		return err
	}

	held, live := task.LiveClaim(tx.Now)
	if live && held.Agent != caller.ID { // not even a subagent takes over its parent's claim
		return claimedError(caller, task, held, tx.Now)
	}
	if live {
		return nil
	}

	if status := task.Standing(); status != record.Open && status != record.InProgress {
		return unclaimableError(task.Item(tx.Now), "is "+status)
	}
	waits, err := waitingFor(tx, task)
	if err != nil {
		return err
	}
	if waits != "" {
		return unclaimableError(task.Item(tx.Now), waits)
	}
	return nil
}

func unclaimableError(task record.Item, why string) error {
	return fault.New(fault.Conflict, "task %s cannot be claimed: it %s", task, why).
		WithHint("`belay task ready` lists the tasks that can.")
}

// CheckNotLost refuses if the last task that the caller claimed has since gone to someone else.
func CheckNotLost(caller workspace.Caller, tx *store.Tx) error {
	id, err := lastClaim(tx, caller.ID)
	if err != nil {
		return err
	}
	if id == "" {
		return nil
	}

	task, err := tx.Load(id)
	if err != nil {
		return err
	}
	if task == nil {
		return nil
	}

	if err := checkNotHeldByOther(caller, task, tx.Now); err != nil {
		return err
	}
	return checkNotClosedByOther(caller, task, tx.Now)
}

// ClaimedBy returns the tasks that the caller claimed and nobody has taken since, latest first. Their claims may have
// lapsed.
func ClaimedBy(caller workspace.Caller, tx *store.Tx) ([]*record.Record, error) {
	return tx.Records(claimedBy(caller.ID))
}
