package share

import "github.com/belay-dev/belay/internal/ledger/store"

// lastClaimedBy returns the id of the task that an agent has claimed most recently, or "".
func lastClaimedBy(tx *store.Tx, agent string) (string, error) {
	return store.One[string](tx, "SELECT task FROM last_claims WHERE agent = ?", agent)
}
