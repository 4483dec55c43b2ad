package replica

import (
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
)

// place is what a comparison with a remote's commit found: that it holds every shared
// op up to seq, apart from the unsent ones. That stays true of a later commit that only
// adds files, which is why a sync costs what is new and not what there is.
type place struct {
	tip     string
	seq     int64
	tainted bool // it may hold purged text
}

func placeOf(tx *store.Tx, r Remote) (at place, err error) {
	err = tx.Each("SELECT tip, seq, tainted FROM remotes WHERE name = ?", []any{r.key()}, []any{&at.tip, &at.seq, &at.tainted}, func() error { return nil })
	return at, err
}

func (at place) save(tx *store.Tx, r Remote) error {
	return tx.Exec(`INSERT INTO remotes (name, tip, seq, tainted) VALUES (?, ?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET tip = excluded.tip, seq = excluded.seq, tainted = excluded.tainted`, r.key(), at.tip, at.seq, at.tainted)
}

// Known returns the remotes that the store has been compared with.
func Known(tx *store.Tx, repo git.Repo) ([]Remote, error) {
	keys, err := store.Column[string](tx, "SELECT name FROM remotes ORDER BY name")
	remotes := make([]Remote, len(keys))
	for i, key := range keys {
		name, ref, _ := strings.Cut(key, " ")
		remotes[i] = Remote{repo, name, ref}
	}
	return remotes, err
}

// Unsent counts the ops that no remote is known to have. It is 0 for a store that has never synced.
func Unsent(tx *store.Tx) (int, error) {
	return store.One[int](tx, `SELECT (SELECT COUNT(*) FROM unsent WHERE remote = name)
		+ (SELECT COUNT(*) FROM ops WHERE ops.seq > remotes.seq AND sort <> 'private') FROM remotes ORDER BY 1 LIMIT 1`)
}
