package team

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// A reservation covers the moment between a hook's yes and the edit that it
// allowed. Without it, two agents could both be told yes for one version.
const reservationTime = 30 * time.Second

// Reserve keeps other writers from files until Unreserve, or for 30 seconds.
func Reserve(c *action.Call, tx *store.Tx, files []string) error {
	for _, file := range files {
		err := tx.Exec(`INSERT INTO reservations (worktree, path, agent, name, until) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (worktree, path) DO UPDATE SET agent = excluded.agent, name = excluded.name, until = excluded.until`,
			c.Here(), file, c.Caller.ID, c.Caller.Name, tx.Now.Add(reservationTime).UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

// Unreserve ends the caller's reservations in a worktree or, for "", in all. It clears away those that have lapsed.
func Unreserve(c *action.Call, tx *store.Tx, worktree string) error {
	return tx.Exec("DELETE FROM reservations WHERE agent = ? AND ? IN ('', worktree) OR until <= ?", c.Caller.ID, worktree, tx.Micros())
}

// Reserved returns the other agents that are writing files in the caller's worktree now, by file.
func Reserved(c *action.Call, tx *store.Tx) (map[string]fault.Holder, error) {
	var (
		holders    = map[string]fault.Holder{}
		path, name string
		until      int64
	)
	err := tx.Each("SELECT path, name, until FROM reservations WHERE worktree = ? AND agent <> ? AND until > ?",
		[]any{c.Here(), c.Caller.ID, tx.Micros()}, []any{&path, &name, &until}, func() error {
			holders[path] = fault.Holder{Agent: name, ExpiresAt: time.UnixMicro(until).UTC()}
			return nil
		})
	return holders, err
}

func checkUnreserved(c *action.Call, tx *store.Tx, files []string) error {
	holders, err := Reserved(c, tx)
	i := slices.IndexFunc(files, func(file string) bool { return holders[file].Agent != "" })
	if i < 0 {
		return err
	}
	holder := holders[files[i]]
	e := fault.Issues{{Path: files[i], Message: "is being written by " + holder.Agent + " right now"}}.As(fault.Locked).
		WithHint("Read it again in a moment, then repeat your edit. This lasts %s at most.", holder.ExpiresAt.Sub(tx.Now).Round(time.Second))
	e.Holder = &holder
	return e
}
