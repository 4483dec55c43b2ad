package lease

import (
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// eachLive visits the live leases in the order of their paths.
func eachLive(tx *store.Tx, visit func(id, path, holder string)) error {
	const query = "SELECT id, title, holder FROM records WHERE kind = 'lease' AND held_until > ? ORDER BY title, id"

	var id, path, holder string
	return tx.Each(query, []any{tx.Micros()}, []any{&id, &path, &holder}, func() error {
		visit(id, path, holder)
		return nil
	})
}

func liveOf(tx *store.Tx, agent string) store.Query {
	q := tx.Held(record.Lease).And("holder = ?", agent)
	q.Order = "title, id"
	return q
}

// liveExpiries returns a line for each live lease, which changes when the lease is renewed.
func liveExpiries(tx *store.Tx) ([]string, error) {
	const query = "SELECT id || ' ' || held_until FROM records WHERE kind = 'lease' AND held_until > ? ORDER BY id"
	return store.Column[string](tx, query, tx.Micros())
}

func openAsks() store.Query { return store.Of(record.Ask, record.Waiting) }

func openAsksByName(name string) store.Query { return openAsks().And("author = ?", name) }

func tasksClaimedBy(tx *store.Tx, agents []string) ([]string, error) {
	holders, args := store.In(agents)
	query := "SELECT id FROM records WHERE kind = 'task' AND held_until > ? AND holder IN " + holders
	return store.Column[string](tx, query, append([]any{tx.Micros()}, args...)...)
}

func agentsWithClaims(tx *store.Tx) ([]string, error) {
	return store.Column[string](tx, "SELECT holder FROM records WHERE kind = 'task' AND held_until > ?", tx.Micros())
}

func agentsWithHooks(tx *store.Tx, seenSince int64) ([]string, error) {
	return store.Column[string](tx, "SELECT id FROM agents WHERE heard_at > 0 AND seen_at > ?", seenSince)
}

func otherAgentsIn(tx *store.Tx, place workspace.Place, seenSince int64, except string) ([]string, error) {
	const query = "SELECT id FROM agents WHERE worktree = ? AND seen_at > ? AND id <> ?"
	return store.Column[string](tx, query, place.String(), seenSince, except)
}
