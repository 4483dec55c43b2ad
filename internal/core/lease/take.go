package lease

import (
	"cmp"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type takeInput struct {
	Paths []string      `json:"paths" is:"required pattern" doc:"Files, folders or globs"`
	TTL   time.Duration `json:"ttl" doc:"How long it lasts unless renewed, like 10m"`
	Scope Scope         `json:"scope" doc:"project also denies other worktrees"`
	Task  string        `json:"task" is:"word" doc:"Default: your claimed task"`
}

type taken struct {
	Paths     []string  `json:"paths"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (t taken) Print(p *term.Page) {
	p.Line("Leased %s until %s.", text.Some(t.Paths, 10), timeOfDay(t.ExpiresAt))
}

func take(c *action.Call, tx *store.Tx, in takeInput) (taken, error) {
	task, err := tx.CurrentTask(in.Task, c.Caller.ID)
	if err != nil {
		return taken{}, err
	}

	expiresAt, err := takeAll(c.Workspace, tx, Request{Paths: in.Paths, TTL: in.TTL, Scope: in.Scope, Task: task})
	if err != nil {
		return taken{}, err
	}
	return taken{Paths: in.Paths, ExpiresAt: expiresAt}, nil
}

// Request says which leases to take.
type Request struct {
	Paths []string
	TTL   time.Duration // 0 for what a lease has, or else the project's default
	Scope Scope
	Task  string // an id, or ""
}

// takeAll leases all the paths or none, and returns when the last of them runs out.
func takeAll(ws *workspace.Workspace, tx *store.Tx, want Request) (time.Time, error) {
	existing, err := Leases(ws.Place(), tx, overlapping(ws.Repo, want.Paths))
	if err != nil {
		return time.Time{}, err
	}

	collisions := patternCollisions(ws, existing, want.Paths, want.Scope)
	if err := refuseOrWarn(ws.Console, tx, collisions); err != nil {
		return time.Time{}, err
	}
	return grant(ws, tx, existing, want), nil
}

// TakeFree leases those of the paths that are free, and warns of the others.
func TakeFree(ws *workspace.Workspace, tx *store.Tx, want Request) error {
	existing, err := Leases(ws.Place(), tx, overlapping(ws.Repo, want.Paths))
	if err != nil {
		return err
	}

	free := slices.Clone(want.Paths)
	for _, hit := range patternCollisions(ws, existing, want.Paths, want.Scope) {
		err := refuseOrWarn(ws.Console, tx, []collision{hit})
		if fault.Is(err, fault.Leased) {
			ws.Warn("not leased for you: %v", err)
			free = slices.DeleteFunc(free, func(path string) bool { return path == hit.path })
			continue
		}
		if err != nil {
			return err
		}
	}

	want.Paths = free
	grant(ws, tx, existing, want)
	return nil
}

// grant writes a lease on each path, and returns when the last of them runs out. If the caller has one of the existing
// leases on a path here, that one starts its time again.
func grant(ws *workspace.Workspace, tx *store.Tx, existing []Lease, want Request) time.Time {
	var expiresAt time.Time
	for _, path := range sortedOnce(want.Paths) {
		own := slices.IndexFunc(existing, func(l Lease) bool {
			return l.HeldBy(ws.Caller) && l.Path == path && ws.Place().Made(l.record)
		})

		var d *record.Draft
		var earlierTTL time.Duration
		if own >= 0 {
			d = tx.Edit(existing[own].record)
			earlierTTL = existing[own].claim.TTL
		} else {
			d = tx.Create(record.Lease)
		}

		d.Set(record.Title, path)
		d.Set(record.Worktree, ws.Repo.Worktree)
		d.Set(record.Clone, ws.Clone)
		d.Set(record.Scope, cmp.Or(string(want.Scope), d.Get(record.Scope), string(InWorktree)))
		d.Set(record.ForTask, want.Task)

		ttl := cmp.Or(want.TTL, earlierTTL, ws.Config.Lease.TTL)
		expiresAt = d.Hold(ws.Caller.Actor, tx.Now, ttl).ExpiresAt
	}
	return expiresAt
}
