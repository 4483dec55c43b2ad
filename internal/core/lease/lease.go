// Package lease lets an agent reserve paths, so that others cannot change them.
//
// It also keeps track of who waits for whose lease, and works out from the leases whose an edit in a shared worktree
// is.
package lease

import (
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Scope says where a lease denies other agents.
type Scope string

// The scopes.
const (
	InWorktree Scope = "worktree"
	InProject  Scope = "project"
)

// Choices implements schema.Chooser.
func (Scope) Choices() []string { return []string{string(InWorktree), string(InProject)} }

// Lease is a live hold on one file, folder or glob.
type Lease struct {
	ID        string    `json:"id"`
	Path      string    `json:"path"`
	Agent     string    `json:"agent"`
	Task      string    `json:"task,omitempty"`
	Worktree  string    `json:"worktree"`
	Scope     Scope     `json:"scope"`
	ExpiresAt time.Time `json:"expires_at"`

	record *record.Record
	claim  record.Claim
}

func leaseOf(here workspace.Place, r *record.Record) Lease {
	claim, _ := r.Claim()
	return Lease{
		ID:        r.ID,
		Path:      r.Get(record.Title),
		Agent:     claim.Name,
		Task:      r.Get(record.ForTask),
		Worktree:  here.Where(r),
		Scope:     Scope(r.Get(record.Scope)),
		ExpiresAt: claim.ExpiresAt,
		record:    r,
		claim:     claim,
	}
}

// Print implements term.Printer.
func (l Lease) Print(p *term.Page) {
	p.Row(record.Short(l.ID), l.Agent, l.Path+" until "+timeOfDay(l.ExpiresAt))
}

// HeldBy reports whether the lease is the caller's own.
func (l Lease) HeldBy(caller workspace.Caller) bool { return l.claim.Agent == caller.ID }

// Covers reports whether the lease is on a file.
func (l Lease) Covers(file string) bool { return glob.Covers(l.Path, file) }

// TakenAt returns when the lease began.
func (l Lease) TakenAt() time.Time { return l.record.CreatedAt() }

// Binds reports whether the lease denies others in the caller's worktree.
func (l Lease) Binds(ws *workspace.Workspace) bool {
	return l.isEnforced(ws) && l.reaches(ws.Repo.Worktree)
}

// isEnforced reports whether the lease can deny anyone in the caller's clone. One from another clone can only if they
// share a server: by sync, its release may not have arrived.
func (l Lease) isEnforced(ws *workspace.Workspace) bool {
	return ws.Store.Server != "" || l.record.Get(record.Clone) == ws.Clone
}

// reaches reports whether a worktree is within the lease's scope.
func (l Lease) reaches(worktree string) bool {
	return l.Scope == InProject || l.record.Get(record.Worktree) == worktree
}

// holder names the lease's holder in an error.
func (l Lease) holder() *fault.Holder {
	return &fault.Holder{Agent: l.Agent, Task: l.Task, ExpiresAt: l.ExpiresAt}
}

// Filter picks leases by their path and their holder's id.
type Filter func(path, holder string) bool

// All is the Filter that picks every lease.
func All(_, _ string) bool { return true }

func heldBy(agent string) Filter {
	return func(_, holder string) bool { return holder == agent }
}

func overlapping(repo git.Repo, patterns []string) Filter {
	overlaps := Overlaps(repo, patterns)
	return func(path, _ string) bool { return overlaps(path) }
}

// Overlaps returns a test of whether a path or a glob can share a file with any of the patterns.
func Overlaps(repo git.Repo, patterns []string) func(path string) bool {
	overlap := glob.Overlapper(os.DirFS(repo.Root))
	return func(path string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			return pattern == path || overlap(pattern, path)
		})
	}
}

// Leases returns the live leases of every worktree that pass the filter, which sees them in the order of their paths.
// The others cost almost nothing, since they are never decoded.
func Leases(here workspace.Place, tx *store.Tx, passes Filter) ([]Lease, error) {
	live, err := listLive(here, tx)
	if err != nil {
		return nil, err
	}
	return live.where(passes)
}

// liveLeases lists the live leases without decoding any, for a caller that has several questions.
type liveLeases struct {
	here workspace.Place
	tx   *store.Tx
	rows []liveRow
}

type liveRow struct{ id, path, holder string }

func listLive(here workspace.Place, tx *store.Tx) (liveLeases, error) {
	live := liveLeases{here: here, tx: tx}
	err := eachLive(tx, func(id, path, holder string) {
		live.rows = append(live.rows, liveRow{id, path, holder})
	})
	return live, err
}

// where decodes those that pass a filter.
func (live liveLeases) where(passes Filter) ([]Lease, error) {
	var ids []string
	for _, row := range live.rows {
		if passes(row.path, row.holder) {
			ids = append(ids, row.id)
		}
	}

	load := live.tx.Loader(ids)
	leases := make([]Lease, len(ids))
	for i, id := range ids {
		r, err := load(id)
		if err != nil {
			return nil, err
		}
		leases[i] = leaseOf(live.here, r)
	}
	return leases, nil
}

// binding is where for those that bind in the caller's worktree.
func (live liveLeases) binding(ws *workspace.Workspace, passes Filter) ([]Lease, error) {
	leases, err := live.where(passes)
	return slices.DeleteFunc(leases, func(l Lease) bool { return !l.Binds(ws) }), err
}

// leasesOf returns one agent's live leases in every worktree, in the order of their paths.
func leasesOf(here workspace.Place, tx *store.Tx, agent string) ([]Lease, error) {
	records, err := tx.Records(liveOf(tx, agent))
	if err != nil {
		return nil, err
	}

	leases := make([]Lease, len(records))
	for i, r := range records {
		leases[i] = leaseOf(here, r)
	}
	return leases, nil
}

// AnyLive reports whether anybody holds a lease.
func AnyLive(tx *store.Tx) (bool, error) {
	q := tx.Held(record.Lease)
	q.Limit = 1
	ids, err := tx.IDs(q)
	return len(ids) > 0, err
}

// PathsByHolder returns the leased paths of every worktree, in order, by their holders' ids. It decodes no lease.
func PathsByHolder(tx *store.Tx) (map[string][]string, error) {
	paths := map[string][]string{}
	err := eachLive(tx, func(_, path, holder string) {
		paths[holder] = append(paths[holder], path)
	})
	return paths, err
}

// Held returns the caller's own leases in its worktree.
func Held(ws *workspace.Workspace, tx *store.Tx) ([]Lease, error) {
	leases, err := leasesOf(ws.Place(), tx, ws.Caller.ID)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(leases, func(l Lease) bool { return l.Worktree != ws.Repo.Worktree }), nil
}

// HeldTasks returns the ids of the tasks that the caller, or an agent above it, holds.
func HeldTasks(caller workspace.Caller, tx *store.Tx) ([]string, error) {
	return tasksClaimedBy(tx, append([]string{caller.ID}, caller.Ancestors...))
}

func pathsOf(leases []Lease) []string {
	paths := make([]string, len(leases))
	for i, l := range leases {
		paths[i] = l.Path
	}
	return paths
}

func sortedOnce(paths []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func timeOfDay(t time.Time) string { return t.Local().Format(time.TimeOnly) }
