package agent

import (
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// In the table agents, seen_at is the time of an agent's last call of any kind, and heard_at that of its last hook, or
// 0. Both are in microseconds.

// profile is what the store remembers of an agent. It is empty for a new one.
type profile struct {
	name     string
	model    string
	isHooked bool
}

func profileOf(tx *store.Tx, id string) (profile, error) {
	const query = "SELECT name, model, heard_at FROM agents WHERE id = ?"

	var p profile
	var heardAt int64
	err := tx.Each(query, []any{id}, []any{&p.name, &p.model, &heardAt}, func() error {
		p.isHooked = heardAt > 0
		return nil
	})
	return p, err
}

func isNameTaken(tx *store.Tx, name string) (bool, error) {
	id, err := store.One[string](tx, "SELECT id FROM agents WHERE name = ?", name)
	return id != "", err
}

// seenOrHolding returns the agents that were seen since a time or hold a claim or a lease, the latest seen first.
func seenOrHolding(tx *store.Tx, since int64) ([]Agent, error) {
	const query = `SELECT id, name, person, harness, model, worktree, seen_at, heard_at FROM agents
		WHERE seen_at > ? OR id IN (SELECT holder FROM records WHERE kind IN ('task', 'lease') AND held_until > ?)
		ORDER BY seen_at DESC`

	var (
		agents          []Agent
		a               Agent
		seenAt, heardAt int64
	)
	columns := []any{&a.ID, &a.Name, &a.Person, &a.Harness, &a.Model, &a.Worktree, &seenAt, &heardAt}
	err := tx.Each(query, []any{since, tx.Micros()}, columns, func() error {
		a.SeenAt = time.UnixMicro(seenAt).UTC()
		a.Hooked = heardAt > 0
		agents = append(agents, a)
		return nil
	})
	return agents, err
}

func unhookedIDs(tx *store.Tx, harness string, place workspace.Place, since int64) ([]string, error) {
	const query = "SELECT id FROM agents WHERE harness = ? AND worktree = ? AND heard_at = 0 AND seen_at > ?"
	return store.Column[string](tx, query, harness, place.String(), since)
}

func descendantIDs(tx *store.Tx, id string) ([]string, error) {
	const query = `WITH RECURSIVE family (id) AS (
			SELECT id FROM agents WHERE parent = ?
			UNION SELECT agents.id FROM agents JOIN family ON parent = family.id
		)
		SELECT id FROM family`
	return store.Column[string](tx, query, id)
}

func clearSeenAt(tx *store.Tx, id string) error {
	return tx.Exec("UPDATE agents SET seen_at = 0 WHERE id = ?", id)
}

func lastHookCall(tx *store.Tx, harness string) (int64, error) {
	return store.One[int64](tx, "SELECT COALESCE(MAX(heard_at), 0) FROM agents WHERE harness = ?", harness)
}

// appendNotice drops the line if many wait already, so that the row of an agent that never returns stays small.
func appendNotice(tx *store.Tx, id, line string) error {
	return tx.Exec("UPDATE agents SET notice = notice || ? WHERE id = ? AND LENGTH(notice) < 4000", line, id)
}

func noticesOf(tx *store.Tx, id string) (string, error) {
	return store.One[string](tx, "SELECT notice FROM agents WHERE id = ?", id)
}

func clearNotices(tx *store.Tx, id string) error {
	return tx.Exec("UPDATE agents SET notice = '' WHERE id = ?", id)
}
