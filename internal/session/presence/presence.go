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
	// Presence is coarse so that most calls need not write it.
	presenceGrain = time.Minute

	// UsualWait is how long a command queues behind a long writer only to say that it is here.
	UsualWait = 2 * time.Second
)

// Touch notes that the caller is active, and renews its claims and leases and those of its ancestors.
// It waits only so long for another writer, and never fails the call.
func Touch(ctx context.Context, ws *workspace.Workspace, wait time.Duration) {
	touch(ctx, ws, wait, false)
}

// Attend is Touch for a caller that can pass on the word that was left for it, which it returns.
func Attend(ctx context.Context, ws *workspace.Workspace, wait time.Duration) []string {
	return touch(ctx, ws, wait, true)
}

// WarnOfWord is Attend for an action, whose reply passes that word on.
func WarnOfWord(ctx context.Context, ws *workspace.Workspace) {
	for _, said := range Attend(ctx, ws, UsualWait) {
		ws.Warn("%s", said)
	}
}

func touch(ctx context.Context, ws *workspace.Workspace, wait time.Duration, takesWord bool) (notices []string) {
	var (
		isCurrent bool
		due, free []*record.Record
	)
	err := ws.View(ctx, func(tx *store.Tx) (err error) {
		const query = `SELECT seen_at FROM agents
			WHERE id = ? AND name = ? AND worktree = ? AND model = ? AND heard_at >= ? AND (notice = '' OR ?)`
		heardSince := max(heardAt(ws.Origin, tx)-presenceGrain.Microseconds(), 0)
		seenAt, err := store.One[int64](tx, query, ws.Caller.ID, ws.Caller.Name, ws.Place().String(), ws.Caller.Model, heardSince, !takesWord)
		if err != nil {
			return err
		}
		isCurrent = tx.Now.Sub(time.UnixMicro(seenAt)) <= presenceGrain
		if due, err = dueForRenewal(tx, ws.Caller); err != nil {
			return err
		}
		free, err = lease.Freed(ws, tx)
		return err
	})
	if len(free) > 0 {
		_ = lease.TellOfFreed(ctx, ws, wait) // or else the next call does
	}
	if err == nil && (len(due) > 0 || !isCurrent) {
		writer := store.Writer{Actor: ws.Caller.Actor, Action: oplog.Renewal}
		err = ws.Store.UpdateWithin(ctx, wait, writer, func(tx *store.Tx) (err error) {
			if err = renew(ws, tx); err == nil && takesWord {
				notices, err = agent.Notices(ws.Caller, tx)
			}
			return err
		})
	}
	if len(due) > 0 {
		lease.RememberLeases(ctx, ws)
	}
	if err != nil && len(due) > 0 {
		ws.Warn("your claims and leases were not renewed: %v", err)
	}
	if err != nil {
		return nil
	}
	return notices
}

func renew(ws *workspace.Workspace, tx *store.Tx) error {
	due, err := dueForRenewal(tx, ws.Caller)
	if err != nil {
		return err
	}
	for _, r := range due {
		claim, _ := r.Claim()
		tx.Edit(r).Hold(oplog.Actor{ID: claim.Agent, Name: claim.Name}, tx.Now, claim.TTL)
	}
	me := ws.Caller
	return tx.Exec(`INSERT INTO agents (id, name, person, harness, model, worktree, parent, seen_at, heard_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, model = excluded.model, worktree = excluded.worktree, seen_at = excluded.seen_at,
		heard_at = CASE WHEN excluded.heard_at > 0 THEN excluded.heard_at ELSE agents.heard_at END`,
		me.ID, me.Name, me.Person, me.Harness, me.Model, ws.Place().String(), me.Parent, tx.Micros(), heardAt(ws.Origin, tx))
}

// heardAt is the time if the call is a hook's, and else 0.
func heardAt(origin workspace.Origin, tx *store.Tx) int64 {
	if origin.Surface == workspace.Hook {
		return tx.Micros()
	}
	return 0
}

// dueForRenewal returns the live holds that have reached their time to be
// renewed. A lapsed hold is never revived.
func dueForRenewal(tx *store.Tx, caller workspace.Caller) ([]*record.Record, error) {
	holders, args := store.In(append([]string{caller.ID}, caller.Ancestors...))
	return tx.Records(store.Query{}.
		And("kind IN ('task', 'lease') AND held_until > ? AND renew_at <= ?", tx.Micros(), tx.Micros()).
		And("holder IN "+holders, args...))
}
