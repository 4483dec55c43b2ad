package lease

import (
	"fmt"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

// MayWrite refuses files that another agent leases, and warns of those that are leased in another worktree.
func MayWrite(ws *workspace.Workspace, tx *store.Tx, files []string) error {
	leases, err := Covering(ws.Caller, ws.Place(), tx, files)
	if err != nil {
		return err
	}

	collisions := findCollisions(ws, leases, files, InWorktree, glob.Covers)
	return refuseOrWarn(ws.Console, tx, collisions)
}

// Covering returns other agents' leases on some files, in any worktree.
func Covering(caller workspace.Caller, here workspace.Place, tx *store.Tx, files []string) ([]Lease, error) {
	return Leases(here, tx, func(path, holder string) bool {
		if caller.Under(holder) {
			return false
		}
		return slices.ContainsFunc(files, func(file string) bool { return glob.Covers(path, file) })
	})
}

// collision is a path that the caller wants, and another agent's lease that it meets.
type collision struct {
	path   string
	lease  Lease
	denies bool // or else it only warns
}

// patternCollisions is findCollisions for paths that may be folders or globs.
func patternCollisions(ws *workspace.Workspace, leases []Lease, patterns []string, scope Scope) []collision {
	return findCollisions(ws, leases, patterns, scope, glob.Overlapper(os.DirFS(ws.Repo.Root)))
}

// Bars returns a test of whether another agent's lease keeps the caller from some of the files that patterns cover.
// It decodes only the leases that meet those.
func Bars(ws *workspace.Workspace, tx *store.Tx) (func(patterns []string) (bool, error), error) {
	live, err := listLive(ws.Place(), tx)
	if err != nil {
		return nil, err
	}

	overlap := glob.Overlapper(os.DirFS(ws.Repo.Root))
	return func(patterns []string) (bool, error) {
		bars, err := live.binding(ws, func(path, holder string) bool {
			meets := func(pattern string) bool { return overlap(path, pattern) }
			return !ws.Caller.Under(holder) && slices.ContainsFunc(patterns, meets)
		})
		return len(bars) > 0, err
	}, nil
}

// findCollisions pairs each path, which the caller wants in a scope, with the other agents' leases that meet it.
func findCollisions(
	ws *workspace.Workspace,
	leases []Lease,
	paths []string,
	scope Scope,
	meets func(leased, path string) bool,
) []collision {
	var found []collision
	for _, l := range leases {
		if ws.Caller.Under(l.claim.Agent) {
			continue
		}

		for _, path := range paths {
			if !meets(l.Path, path) {
				continue
			}
			scopesMeet := scope == InProject || l.reaches(ws.Repo.Worktree)
			found = append(found, collision{path: path, lease: l, denies: scopesMeet && l.isEnforced(ws)})
		}
	}
	return found
}

// refuseOrWarn returns one error for all the collisions that deny, and warns once of each other lease.
func refuseOrWarn(console *workspace.Console, tx *store.Tx, collisions []collision) error {
	var issues fault.Issues
	var firstDenying Lease
	warned := map[string]bool{}

	for _, hit := range collisions {
		if !hit.denies && warned[hit.lease.ID] {
			continue
		}

		said, err := hit.describe(tx)
		if err != nil {
			return err
		}

		if !hit.denies {
			warned[hit.lease.ID] = true
			console.Warn("in worktree %s, %s %s; expect to merge", hit.lease.Worktree, hit.path, said)
			continue
		}
		if len(issues) == 0 {
			firstDenying = hit.lease
		}
		issues.Add(hit.path, "%s", said)
	}
	if len(issues) == 0 {
		return nil
	}

	refusal := issues.As(fault.Leased).WithHint(
		"Work on other files, or ask %s with `belay lease ask`, which tells you once they are free.",
		firstDenying.Agent,
	)
	refusal.Holder = firstDenying.holder()
	return refusal
}

// describe returns the rest of a sentence that begins with the path.
func (c collision) describe(tx *store.Tx) (string, error) {
	said := "is leased by " + c.lease.Agent
	if c.lease.Path != c.path {
		said += " (as " + text.Clip(c.lease.Path, 200) + ")"
	}

	if c.lease.Task != "" {
		tasks, err := tx.ItemsOf([]string{c.lease.Task})
		if err != nil {
			return "", err
		}
		said += fmt.Sprintf(" for task %s", tasks[0])
	}
	return said + " " + c.lease.claim.Until(tx.Now), nil
}
