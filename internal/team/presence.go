package team

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

const (
	// Presence is coarse so that most calls need not write it.
	presenceGrain = time.Minute

	// A reader does not queue behind a long writer only to say that it is here.
	touchWait = 2 * time.Second
)

// Touch notes that the caller is active, and renews its claims and leases
// and those of its ancestors. It returns the word that was left for the caller,
// unless that is a hook, which may be unable to pass it on. It never fails the call.
func Touch(c *action.Call) (notices []string) {
	var (
		seenAt int64
		due    []*record.Record
		free   []*record.Record
		now    time.Time
	)
	err := c.View(func(tx *store.Tx) (err error) {
		now = tx.Now
		seenAt, err = store.One[int64](tx, "SELECT seen_at FROM agents WHERE id = ? AND name = ? AND worktree = ? AND model = ? AND heard_at >= ? AND (notice = '' OR ?)",
			c.Caller.ID, c.Caller.Name, c.Here(), c.Caller.Model, max(heardAt(c, tx)-presenceGrain.Microseconds(), 0), c.Action == action.Hook)
		if err == nil {
			due, err = dueForRenewal(tx, c.Caller)
		}
		if err == nil {
			free, err = freed(c, tx)
		}
		return err
	})
	if len(free) > 0 {
		_ = tellOfFreed(c) // or else the next call does
	}
	if err == nil && (len(due) > 0 || now.Sub(time.UnixMicro(seenAt)) > presenceGrain) {
		ctx, cancel := context.WithTimeout(c.Ctx, touchWait)
		defer cancel()
		err = c.Store.Update(ctx, store.Writer{Actor: c.Caller.Actor, Action: oplog.Renewal}, func(tx *store.Tx) (err error) {
			if err = renew(c, tx); err == nil && c.Action != action.Hook {
				notices, err = Notices(c, tx)
			}
			return err
		})
	}
	if err != nil && len(due) > 0 {
		c.Warn("your claims and leases were not renewed: %v", err)
	}
	return notices
}

// Attend is Touch for an action, whose reply passes that word on.
func Attend(c *action.Call) {
	for _, said := range Touch(c) {
		c.Warn("%s", said)
	}
}

func renew(c *action.Call, tx *store.Tx) error {
	due, err := dueForRenewal(tx, c.Caller)
	if err != nil {
		return err
	}
	for _, r := range due {
		claim, _ := r.Claim()
		tx.Edit(r).Hold(oplog.Actor{ID: claim.Agent, Name: claim.Name}, tx.Now, claim.TTL)
	}
	me := c.Caller
	return tx.Exec(`INSERT INTO agents (id, name, person, harness, model, worktree, parent, seen_at, heard_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, model = excluded.model, worktree = excluded.worktree, seen_at = excluded.seen_at,
		heard_at = CASE WHEN excluded.heard_at > 0 THEN excluded.heard_at ELSE agents.heard_at END`,
		me.ID, me.Name, me.Person, me.Harness, me.Model, c.Here(), me.Parent, tx.Micros(), heardAt(c, tx))
}

// heardAt is the time if the call is a hook's, and else 0.
func heardAt(c *action.Call, tx *store.Tx) int64 {
	if c.Action == action.Hook {
		return tx.Micros()
	}
	return 0
}

// dueForRenewal returns the live holds that have reached their time to be
// renewed. A lapsed hold is never revived.
func dueForRenewal(tx *store.Tx, caller action.Caller) ([]*record.Record, error) {
	holders, args := store.In(append([]string{caller.ID}, caller.Ancestors...))
	return tx.Records(store.Query{}.
		And("kind IN ('task', 'lease') AND held_until > ? AND renew_at <= ?", tx.Micros(), tx.Micros()).
		And("holder IN "+holders, args...))
}
