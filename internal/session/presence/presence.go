// Package presence does what is due whenever an agent is heard from: it renews its claims and leases, and passes on
// the notices that were left for it.
package presence

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

const (
	// precision is how far the stored time of an agent's last call may lag. It is coarse so that most calls need not
	// write.
	precision = time.Minute

	// UsualWait is how long a command queues behind a long writer only to say that it is here.
	UsualWait = 2 * time.Second
)

// Touch notes that the caller is active, and renews its claims and leases and those of its ancestors. It waits only so
// long for another writer, and never fails the call.
func Touch(ctx context.Context, ws *workspace.Workspace, wait time.Duration) {
	touch(ctx, ws, wait, leaveNotices)
}

// TakeNotices is Touch for a caller that can pass notices on. It returns those that were left for it.
func TakeNotices(ctx context.Context, ws *workspace.Workspace, wait time.Duration) []string {
	return touch(ctx, ws, wait, takeNotices)
}

// WarnOfNotices is Touch for an action. It adds the caller's notices to the reply, as warnings.
func WarnOfNotices(ctx context.Context, ws *workspace.Workspace) {
	ws.AddWarnings(TakeNotices(ctx, ws, UsualWait)...)
}

// noticeMode says what a call does with the notices that wait for its caller.
type noticeMode int

const (
	leaveNotices noticeMode = iota
	takeNotices
)

// dueWrites is what a call has to write. Most have nothing, which a read can tell without waiting for a writer.
type dueWrites struct {
	presence bool // the caller's row is out of date, or has notices to take
	renewals bool
	freed    bool // paths that the caller has asked for are free
}

func touch(ctx context.Context, ws *workspace.Workspace, wait time.Duration, mode noticeMode) []string {
	agent.MarkAlive(ws.Repo, ws.Caller)

	due, err := findDueWrites(ctx, ws, mode)
	if due.freed {
		_ = lease.TellOfFreed(ctx, ws, wait) // or else the next call does
	}

	var notices []string
	if err == nil && (due.presence || due.renewals) {
		notices, err = writePresence(ctx, ws, wait, mode)
	}

	if due.renewals {
		lease.RememberLeases(ctx, ws)
		if err != nil {
			ws.Warn("your claims and leases were not renewed: %v", err)
		}
	}
	return notices
}

// findDueWrites returns, with an error, what it had found until then.
func findDueWrites(ctx context.Context, ws *workspace.Workspace, mode noticeMode) (dueWrites, error) {
	var due dueWrites
	err := ws.View(ctx, func(tx *store.Tx) error {
		heardSince := max(hookTime(ws.Origin, tx)-precision.Microseconds(), 0)
		seenAt, err := lastSeenUnchanged(tx, ws.Caller, ws.Place(), heardSince, mode)
		if err != nil {
			return err
		}
		due.presence = tx.Now.Sub(seenAt) > precision

		holds, err := dueForRenewal(tx, ws.Caller)
		if err != nil {
			return err
		}
		due.renewals = len(holds) > 0

		freed, err := lease.Freed(ws, tx)
		if err != nil {
			return err
		}
		due.freed = len(freed) > 0
		return nil
	})
	return due, err
}

// writePresence renews what is due, updates the caller's row, and returns the notices that it took.
func writePresence(
	ctx context.Context,
	ws *workspace.Workspace,
	wait time.Duration,
	mode noticeMode,
) ([]string, error) {
	var notices []string
	writer := store.Writer{Actor: ws.Caller.Actor, Action: oplog.Renewal}
	err := ws.Store.UpdateWithin(ctx, wait, writer, func(tx *store.Tx) error {
		holds, err := dueForRenewal(tx, ws.Caller)
		if err != nil {
			return err
		}
		for _, r := range holds {
			renew(tx, r)
		}

		if err := saveAgent(tx, ws.Caller, ws.Place(), hookTime(ws.Origin, tx)); err != nil {
			return err
		}

		if mode == takeNotices {
			notices, err = agent.Notices(ws.Caller, tx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return notices, nil
}

// renew starts the time of a claim or a lease again, for the agent that holds it.
func renew(tx *store.Tx, r *record.Record) {
	claim, _ := r.Claim()
	holder := oplog.Actor{ID: claim.Agent, Name: claim.Name}
	tx.Edit(r).Hold(holder, tx.Now, claim.TTL)
}

// hookTime is the transaction's time in microseconds if the call is a hook's, and else 0.
func hookTime(origin workspace.Origin, tx *store.Tx) int64 {
	if origin.Surface == workspace.Hook {
		return tx.Micros()
	}
	return 0
}
