package lease

import (
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// MayWrite refuses files that another agent leases, and warns of those that are leased in another worktree.
func MayWrite(ws *workspace.Workspace, tx *store.Tx, files []string) error {
	leases, err := Covering(ws.Caller, ws.Place(), tx, files)
	if err != nil {
		return err
	}
	return deny(ws.Console, tx, collide(ws, leases, files, InWorktree, glob.Covers))
}

// Covering returns other agents' leases on some files, in any worktree.
func Covering(caller workspace.Caller, here workspace.Place, tx *store.Tx, files []string) ([]Lease, error) {
	return Leases(here, tx, func(path, holder string) bool {
		return !caller.Under(holder) && slices.ContainsFunc(files, func(file string) bool { return glob.Covers(path, file) })
	})
}

// HeldTasks returns the ids of the tasks that the caller, or an agent above it, holds.
func HeldTasks(caller workspace.Caller, tx *store.Tx) ([]string, error) {
	holders, args := store.In(append([]string{caller.ID}, caller.Ancestors...))
	query := "SELECT id FROM records WHERE kind = 'task' AND held_until > ? AND holder IN " + holders
	return store.Column[string](tx, query, append([]any{tx.Micros()}, args...)...)
}

// Held returns the caller's own leases in its worktree.
func Held(ws *workspace.Workspace, tx *store.Tx) ([]Lease, error) {
	leases, err := Leases(ws.Place(), tx, heldBy(ws.Caller.ID))
	return slices.DeleteFunc(leases, func(l Lease) bool { return l.Worktree != ws.Repo.Worktree }), err
}
