package lease

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// MayWrite refuses files that another agent leases, and warns of those that are leased in another worktree.
func MayWrite(c *action.Call, tx *store.Tx, files []string) error {
	leases, err := Covering(c, tx, files)
	if err != nil {
		return err
	}
	return deny(c, tx, collide(c, leases, files, InWorktree, glob.Covers))
}

// Covering returns other agents' leases on some files, in any worktree.
func Covering(c *action.Call, tx *store.Tx, files []string) ([]Lease, error) {
	return Leases(c, tx, func(path, holder string) bool {
		return !c.Caller.Under(holder) && slices.ContainsFunc(files, func(file string) bool { return glob.Covers(path, file) })
	})
}

// HeldTasks returns the ids of the tasks that the caller, or an agent above it, holds.
func HeldTasks(c *action.Call, tx *store.Tx) ([]string, error) {
	holders, args := store.In(append([]string{c.Caller.ID}, c.Caller.Ancestors...))
	query := "SELECT id FROM records WHERE kind = 'task' AND held_until > ? AND holder IN " + holders
	return store.Column[string](tx, query, append([]any{tx.Micros()}, args...)...)
}

// Held returns the caller's own leases in its worktree.
func Held(c *action.Call, tx *store.Tx) ([]Lease, error) {
	leases, err := Leases(c, tx, heldBy(c.Caller.ID))
	return slices.DeleteFunc(leases, func(l Lease) bool { return l.Worktree != c.Repo.Worktree }), err
}
