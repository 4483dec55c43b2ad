package team

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// MayWrite refuses files that another agent leases or is writing, and warns of
// those that are leased in another worktree.
func MayWrite(c *action.Call, tx *store.Tx, files []string) error {
	leases, err := Covering(c, tx, files)
	if err == nil {
		err = deny(c, tx, collide(c, leases, files, InWorktree, glob.Covers))
	}
	if err != nil {
		return err
	}
	return checkUnreserved(c, tx, files)
}

// Covering returns other agents' leases on some files, in any worktree.
func Covering(c *action.Call, tx *store.Tx, files []string) ([]Lease, error) {
	return Leases(c, tx, func(path, holder string) bool {
		return !c.Caller.Under(holder) && slices.ContainsFunc(files, func(file string) bool { return glob.Covers(path, file) })
	})
}

// Holder returns the id of the agent that leases a file in the caller's worktree, or "".
func Holder(c *action.Call, tx *store.Tx, file string) (holder string, err error) {
	leases, err := Leases(c, tx, func(path, _ string) bool { return glob.Covers(path, file) })
	for _, l := range leases {
		if l.Binds(c) && (holder == "" || c.Caller.Under(holder)) { // a subagent's lease may lie inside its parent's
			holder = l.claim.Agent
		}
	}
	return holder, err
}

// Lessee is Holder, unless the caller may write under that lease.
func Lessee(c *action.Call, tx *store.Tx, file string) (string, error) {
	holder, err := Holder(c, tx, file)
	if c.Caller.Under(holder) {
		holder = ""
	}
	return holder, err
}

// Held returns the caller's own leases in its worktree.
func Held(c *action.Call, tx *store.Tx) ([]Lease, error) {
	leases, err := Leases(c, tx, heldBy(c.Caller.ID))
	return slices.DeleteFunc(leases, func(l Lease) bool { return l.Worktree != c.Repo.Worktree }), err
}
