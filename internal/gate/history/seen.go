package history

import (
	"cmp"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// See notes the version that the caller takes a file to be; "" is no file.
func See(c *action.Call, tx *store.Tx, path, sum string) error {
	if sum == "" {
		return Forget(tx, c.Caller.ID, c.Here(), path)
	}
	return tx.Exec(`INSERT INTO seen (agent, worktree, path, sha256, at) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (agent, worktree, path) DO UPDATE SET sha256 = excluded.sha256, at = excluded.at`, c.Caller.ID, c.Here(), path, sum, tx.Micros())
}

// Forget leaves an agent without a base for a path. The worktree is named with its clone.
func Forget(tx *store.Tx, agent, worktree, path string) error {
	return tx.Exec("DELETE FROM seen WHERE agent = ? AND worktree = ? AND path = ?", agent, worktree, path)
}

// Seen returns the hash of the version that the caller last read or wrote, or "".
func (p *Past) Seen(path string) (string, error) {
	if sum, ok := p.recalled[path]; ok {
		return sum, nil
	}
	sum, _, err := p.SeenAt(path)
	return sum, err
}

// Recall reads ahead what Seen will be asked, which saves a round trip for each path. See does not update it.
func (p *Past) Recall(paths []string) (err error) {
	p.recalled = make(map[string]string, len(paths))
	for _, path := range paths {
		p.recalled[path] = ""
	}
	var path, sum string
	for _, q := range store.Among("path", paths) {
		q = q.And("agent = ? AND worktree = ?", p.c.Caller.ID, p.c.Here())
		err = cmp.Or(err, p.Tx.Each("SELECT path, sha256 FROM seen WHERE "+q.Where, q.Args, []any{&path, &sum}, func() error {
			p.recalled[path] = sum
			return nil
		}))
	}
	return err
}

// SeenAt is Seen, with when that was.
func (p *Past) SeenAt(path string) (sum string, at time.Time, err error) {
	var micros int64
	err = p.Tx.Each("SELECT sha256, at FROM seen WHERE agent = ? AND worktree = ? AND path = ?",
		[]any{p.c.Caller.ID, p.c.Here(), path}, []any{&sum, &micros}, func() error { return nil })
	return sum, time.UnixMicro(micros), err
}

// SeenLately returns the hashes of the files that the caller saw last, by path.
func (p *Past) SeenLately(limit int) (map[string]string, error) {
	var path, sum string
	sums := map[string]string{}
	return sums, p.Tx.Each("SELECT path, sha256 FROM seen WHERE agent = ? AND worktree = ? ORDER BY at DESC LIMIT ?",
		[]any{p.c.Caller.ID, p.c.Here(), limit}, []any{&path, &sum}, func() error {
			sums[path] = sum
			return nil
		})
}
