package presence

import (
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// lastSeenUnchanged returns when the caller was last seen, if its row needs no other change. It returns a time long
// past if the caller is new, has another name, worktree or model, was not heard by a hook since heardSince, or has
// notices to take.
func lastSeenUnchanged(
	tx *store.Tx,
	caller workspace.Caller,
	here workspace.Place,
	heardSince int64,
	mode noticeMode,
) (time.Time, error) {
	const query = `SELECT seen_at FROM agents
		WHERE id = ? AND name = ? AND worktree = ? AND model = ? AND heard_at >= ? AND (notice = '' OR ?)`

	micros, err := store.One[int64](tx, query,
		caller.ID, caller.Name, here.String(), caller.Model, heardSince, mode == leaveNotices)
	return time.UnixMicro(micros), err
}

// saveAgent notes that the caller is seen now. A heardAt of 0 keeps the time of its last hook.
func saveAgent(tx *store.Tx, caller workspace.Caller, here workspace.Place, heardAt int64) error {
	const query = `INSERT INTO agents (id, name, person, harness, model, worktree, parent, seen_at, heard_at)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET
			name = excluded.name, model = excluded.model, worktree = excluded.worktree, seen_at = excluded.seen_at,
			heard_at = CASE WHEN excluded.heard_at > 0 THEN excluded.heard_at ELSE agents.heard_at END`

	return tx.Exec(query,
		caller.ID, caller.Name, caller.Person, caller.Harness, caller.Model,
		here.String(), caller.Parent, tx.Micros(), heardAt)
}

// dueForRenewal returns the live claims and leases, of the caller and of its ancestors, that have reached their time to
// be renewed. One that has lapsed is never revived.
func dueForRenewal(tx *store.Tx, caller workspace.Caller) ([]*record.Record, error) {
	// For kind IN (…), SQLite would first make a temporary table, which costs more than the rest of the query.
	const isHeld = "(kind = 'task' AND held_until > ? OR kind = 'lease' AND held_until > ?)"

	holders, args := store.In(append([]string{caller.ID}, caller.Ancestors...))
	return tx.Records(store.Query{}.
		And(isHeld, tx.Micros(), tx.Micros()).
		And("renew_at <= ?", tx.Micros()).
		And("holder IN "+holders, args...))
}

// nextLapseOrRenewal returns, in microseconds, when the next claim or lease lapses, or one of an agent's own is due for
// renewal. It returns 0 if nobody holds any.
func nextLapseOrRenewal(tx *store.Tx, agent string) (int64, error) {
	const query = `SELECT COALESCE(MIN(CASE WHEN holder = ? AND renew_at > ? THEN renew_at ELSE held_until END), 0)
		FROM records WHERE kind IN ('task', 'lease') AND held_until > ?`
	return store.One[int64](tx, query, agent, tx.Micros(), tx.Micros())
}
