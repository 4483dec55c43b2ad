// Package lease lets an agent reserve paths, so that others cannot change them.
package lease

import (
	"cmp"
	"fmt"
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
	"github.com/belay-dev/belay/internal/platform/text"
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

// Print implements term.Printer.
func (l Lease) Print(p *term.Page) {
	p.Row(record.Short(l.ID), l.Agent, l.Path+" until "+l.ExpiresAt.Local().Format(time.TimeOnly))
}

// HeldBy reports whether the lease is the caller's own.
func (l Lease) HeldBy(caller workspace.Caller) bool { return l.claim.Agent == caller.ID }

// Covers reports whether the lease is on a file.
func (l Lease) Covers(file string) bool { return glob.Covers(l.Path, file) }

// Binds reports whether the lease holds in the caller's worktree. One from another clone
// does so only through a shared server: by sync, its release may not have arrived.
func (l Lease) Binds(ws *workspace.Workspace) bool {
	return l.isEnforced(ws) && (l.record.Get(record.Worktree) == ws.Repo.Worktree || l.Scope == InProject)
}

func (l Lease) isEnforced(ws *workspace.Workspace) bool {
	return ws.Store.Server != "" || l.record.Get(record.Clone) == ws.Clone
}

// TakenAt returns when the lease began.
func (l Lease) TakenAt() time.Time { return l.record.CreatedAt() }

func leaseOf(here workspace.Place, r *record.Record) Lease {
	claim, _ := r.Claim()
	return Lease{
		ID: r.ID, Path: r.Get(record.Title), Agent: claim.Name, Task: r.Get(record.ForTask), Worktree: here.Where(r),
		Scope: Scope(r.Get(record.Scope)), ExpiresAt: claim.ExpiresAt, record: r, claim: claim,
	}
}

// Filter picks leases by their path and their holder's id.
type Filter func(path, holder string) bool

// Leases returns the live leases of every worktree that pass the filter, by
// path. The others cost almost nothing, since they are never decoded.
func Leases(here workspace.Place, tx *store.Tx, passes Filter) ([]Lease, error) {
	var (
		ids              []string
		id, path, holder string
	)
	err := tx.Each("SELECT id, title, holder FROM records WHERE kind = 'lease' AND held_until > ? ORDER BY title, id",
		[]any{tx.Micros()}, []any{&id, &path, &holder}, func() error {
			if passes(path, holder) {
				ids = append(ids, id)
			}
			return nil
		})
	leases, load := make([]Lease, len(ids)), tx.Loader(ids)
	for i, id := range ids {
		r, err := load(id)
		if err != nil {
			return nil, err
		}
		leases[i] = leaseOf(here, r)
	}
	return leases, err
}

// Overlapping picks the leases that overlap any of the patterns.
func Overlapping(repo git.Repo, patterns []string) Filter {
	overlap := glob.Overlapper(os.DirFS(repo.Root))
	return func(path, _ string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool { return p == path || overlap(p, path) })
	}
}

func heldBy(agent string) Filter { return func(_, holder string) bool { return holder == agent } }

// Request asks for leases.
type Request struct {
	Paths []string
	TTL   time.Duration // 0 for what a lease has, or else the project's default
	Scope Scope
	Task  string // an id, or ""
}

// takeAll leases all the paths or none. A path that the caller already holds
// starts its time again.
func takeAll(ws *workspace.Workspace, tx *store.Tx, want Request) (expiresAt time.Time, err error) {
	leases, err := Leases(ws.Place(), tx, Overlapping(ws.Repo, want.Paths))
	if err != nil {
		return expiresAt, err
	}
	if err := deny(ws.Console, tx, contested(ws, leases, want.Paths, want.Scope)); err != nil {
		return expiresAt, err
	}
	return grant(ws, tx, leases, want), nil
}

// TakeFree leases those of the paths that are free, and warns of the others.
func TakeFree(ws *workspace.Workspace, tx *store.Tx, want Request) error {
	leases, err := Leases(ws.Place(), tx, Overlapping(ws.Repo, want.Paths))
	if err != nil {
		return err
	}
	for _, clash := range contested(ws, leases, want.Paths, want.Scope) {
		if err := deny(ws.Console, tx, []collision{clash}); fault.Is(err, fault.Leased) {
			ws.Warn("not leased for you: %v", err)
			want.Paths = slices.DeleteFunc(slices.Clone(want.Paths), func(p string) bool { return p == clash.path })
		} else if err != nil {
			return err
		}
	}
	grant(ws, tx, leases, want)
	return nil
}

func grant(ws *workspace.Workspace, tx *store.Tx, leases []Lease, want Request) (expiresAt time.Time) {
	for _, path := range slices.Compact(slices.Sorted(slices.Values(want.Paths))) {
		var d *record.Draft
		ttl := want.TTL
		if i := slices.IndexFunc(leases, func(l Lease) bool {
			return l.HeldBy(ws.Caller) && l.Path == path && ws.Place().Made(l.record)
		}); i >= 0 {
			d, ttl = tx.Edit(leases[i].record), cmp.Or(ttl, leases[i].claim.TTL)
		} else {
			d = tx.Create(record.Lease)
		}
		d.Set(record.Title, path)
		d.Set(record.Worktree, ws.Repo.Worktree)
		d.Set(record.Clone, ws.Clone)
		d.Set(record.Scope, cmp.Or(string(want.Scope), d.Get(record.Scope), string(InWorktree)))
		d.Set(record.ForTask, want.Task)
		expiresAt = d.Hold(ws.Caller.Actor, tx.Now, cmp.Or(ttl, ws.Config.Lease.TTL)).ExpiresAt
	}
	return expiresAt
}

// collision is a path that meets another agent's lease.
type collision struct {
	path   string
	lease  Lease
	denies bool // or else it only warns
}

// collide pairs each path with the other agents' leases that meet it.
func collide(ws *workspace.Workspace, leases []Lease, paths []string, scope Scope, meets func(leased, path string) bool) (found []collision) {
	for _, l := range leases {
		if ws.Caller.Under(l.claim.Agent) {
			continue
		}
		for _, path := range paths {
			if meets(l.Path, path) {
				found = append(found, collision{path, l, l.Binds(ws) || scope == InProject && l.isEnforced(ws)})
			}
		}
	}
	return found
}

func contested(ws *workspace.Workspace, leases []Lease, patterns []string, scope Scope) []collision {
	return collide(ws, leases, patterns, scope, glob.Overlapper(os.DirFS(ws.Repo.Root)))
}

// deny turns collisions into one error and into warnings.
func deny(console *workspace.Console, tx *store.Tx, collisions []collision) error {
	var (
		issues fault.Issues
		first  Lease
		warned = map[string]bool{}
	)
	for _, hit := range collisions {
		if !hit.denies && warned[hit.lease.ID] {
			continue
		}
		said, err := describe(tx, hit)
		switch {
		case err != nil:
			return err
		case !hit.denies:
			warned[hit.lease.ID] = true
			console.Warn("in worktree %s, %s %s; expect to merge", hit.lease.Worktree, hit.path, said)
		case len(issues) == 0:
			first = hit.lease
			fallthrough
		default:
			issues.Add(hit.path, "%s", said)
		}
	}
	if len(issues) == 0 {
		return nil
	}
	e := issues.As(fault.Leased).WithHint("Work on other files, or ask %s with `belay lease ask`, which tells you once they are free.", first.Agent)
	e.Holder = &fault.Holder{Agent: first.Agent, Task: first.Task, ExpiresAt: first.ExpiresAt}
	return e
}

func describe(tx *store.Tx, hit collision) (string, error) {
	said := "is leased by " + hit.lease.Agent
	if hit.lease.Path != hit.path {
		said += " (as " + text.Clip(hit.lease.Path, 200) + ")"
	}
	if hit.lease.Task != "" {
		task, err := tx.ItemsOf([]string{hit.lease.Task})
		if err != nil {
			return "", err
		}
		said += fmt.Sprintf(" for task %s", task[0])
	}
	return said + " " + hit.lease.claim.Until(tx.Now), nil
}

func end(tx *store.Tx, status string, leases []Lease) {
	for _, l := range leases {
		tx.Edit(l.record).Move(status, tx.Now)
	}
}

// ReleaseAll gives up the caller's leases, and returns their paths.
func ReleaseAll(caller workspace.Caller, here workspace.Place, tx *store.Tx) ([]string, error) {
	leases, err := Leases(here, tx, heldBy(caller.ID))
	end(tx, record.Released, leases)
	return pathsOf(leases), err
}

func pathsOf(leases []Lease) []string {
	paths := make([]string, len(leases))
	for i, l := range leases {
		paths[i] = l.Path
	}
	return paths
}

// LeasesEndWithClaim returns the rule that an agent's leases for a task end when
// its claim on the task does, by whichever action.
func LeasesEndWithClaim(here workspace.Place) store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		claim, claimed := d.Base.Claim()
		if d.Base.Kind != record.Task || !claimed || d.Get(record.ClaimField) != "" {
			return nil
		}
		leases, err := leasesFor(here, tx, d.Base.ID, claim.Agent)
		end(tx, record.Released, leases)
		return err
	}
}

// Forfeit ends an agent's leases for a task whose claim a sync has taken from it. Those of other clones are theirs to end.
func Forfeit(ws *workspace.Workspace, tx *store.Tx, task, agent string) error {
	leases, err := leasesFor(ws.Place(), tx, task, agent)
	end(tx, record.Released, slices.DeleteFunc(leases, func(l Lease) bool { return !l.isEnforced(ws) }))
	return cmp.Or(err, tx.Seal())
}

func leasesFor(here workspace.Place, tx *store.Tx, task, agent string) ([]Lease, error) {
	leases, err := Leases(here, tx, heldBy(agent))
	return slices.DeleteFunc(leases, func(l Lease) bool { return l.Task != task }), err
}
