package replica

import (
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Known returns the remotes that the store has been compared with.
func Known(tx *store.Tx, repo git.Repo) ([]Remote, error) {
	keys, err := store.Column[string](tx, "SELECT name FROM remotes ORDER BY name")
	if err != nil {
		return nil, err
	}

	remotes := make([]Remote, len(keys))
	for i, key := range keys {
		name, ref, _ := strings.Cut(key, " ")
		remotes[i] = Remote{Repo: repo, Name: name, Ref: ref}
	}
	return remotes, nil
}

// Unsent counts the ops that no remote is known to have. It is 0 for a store that has never synced.
func Unsent(tx *store.Tx) (int, error) {
	return store.One[int](tx, `SELECT (SELECT COUNT(*) FROM unsent WHERE remote = name)
		+ (SELECT COUNT(*) FROM ops WHERE ops.seq > remotes.seq AND sort <> 'private') FROM remotes ORDER BY 1 LIMIT 1`)
}

// loadCheckpoint returns the zero checkpoint for a remote that the store has not been compared with.
func loadCheckpoint(tx *store.Tx, r Remote) (checkpoint, error) {
	var at checkpoint
	err := tx.Scan(
		"SELECT tip, seq, tainted FROM remotes WHERE name = ?",
		[]any{r.key()},
		&at.tip,
		&at.seq,
		&at.tainted,
	)
	return at, err
}

func saveCheckpoint(tx *store.Tx, r Remote, at checkpoint) error {
	const save = `INSERT INTO remotes (name, tip, seq, tainted) VALUES (?, ?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET tip = excluded.tip, seq = excluded.seq, tainted = excluded.tainted`
	return tx.Exec(save, r.key(), at.tip, at.seq, at.tainted)
}

// sharedOp is an op that is not private.
type sharedOp struct {
	id        string
	isErasure bool
}

// eachUnsent visits the ops that a remote was last found to lack.
func eachUnsent(tx *store.Tx, r Remote, visit func(sharedOp)) error {
	return eachShared(tx, "SELECT op, '' FROM unsent WHERE remote = ?", r.key(), visit)
}

// eachSetAside visits the ops that the store keeps without applying them.
func eachSetAside(tx *store.Tx, visit func(sharedOp)) error {
	return eachShared(tx, "SELECT id, sort FROM unapplied WHERE reason <> ?", store.Quarantined, visit)
}

// eachAppliedAfter visits the ops that follow a place in the log.
func eachAppliedAfter(tx *store.Tx, seq int64, visit func(sharedOp)) error {
	return eachShared(tx, "SELECT id, sort FROM ops WHERE seq > ? ORDER BY seq", seq, visit)
}

func eachShared(tx *store.Tx, query string, arg any, visit func(sharedOp)) error {
	var id, sort string
	return tx.Each(query, []any{arg}, []any{&id, &sort}, func() error {
		if sort != "private" {
			visit(sharedOp{id: id, isErasure: sort == "erasure"})
		}
		return nil
	})
}

// setUnsent replaces the list of the ops that a remote lacks.
func setUnsent(tx *store.Tx, r Remote, ops []string) error {
	if err := tx.Exec("DELETE FROM unsent WHERE remote = ?", r.key()); err != nil {
		return err
	}
	for _, id := range ops {
		if err := tx.Exec("INSERT INTO unsent (remote, op) VALUES (?, ?)", r.key(), id); err != nil {
			return err
		}
	}
	return nil
}

// markSent takes some ops off that list.
func markSent(tx *store.Tx, r Remote, ops []string) error {
	for _, id := range ops {
		if err := tx.Exec("DELETE FROM unsent WHERE remote = ? AND op = ?", r.key(), id); err != nil {
			return err
		}
	}
	return nil
}
