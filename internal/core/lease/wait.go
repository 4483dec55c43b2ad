package lease

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Wait is an agent that has asked for paths, and the leases that stand in its way.
type Wait struct {
	Agent  string   `json:"agent"`
	Paths  []string `json:"paths"`
	Leases []Lease  `json:"leases"`

	ask *record.Record
}

// Asker returns who waits, and since when.
func (w Wait) Asker() (oplog.Actor, time.Time) { return w.ask.First.Actor, w.ask.CreatedAt() }

func (w Wait) askerID() string { return w.ask.First.Actor.ID }

// Waits returns the open asks of the agents that are present.
func Waits(ws *workspace.Workspace, tx *store.Tx, present []agent.Agent) ([]Wait, error) {
	asks, err := tx.Records(openAsks())
	if err != nil {
		return nil, err
	}

	var waits []Wait
	for _, r := range asks {
		asker := workspace.Caller{Actor: r.First.Actor}
		if !slices.ContainsFunc(present, func(a agent.Agent) bool { return a.ID == asker.ID }) {
			continue
		}

		paths := r.List(record.Paths)
		leases, err := inTheWay(ws, tx, asker, r.Get(record.Worktree), paths)
		if err != nil {
			return nil, err
		}
		waits = append(waits, Wait{Agent: r.AuthorName(), Paths: paths, Leases: leases, ask: r})
	}
	return waits, nil
}

// inTheWay returns the leases that keep an agent from paths in a worktree.
func inTheWay(
	ws *workspace.Workspace,
	tx *store.Tx,
	asker workspace.Caller,
	worktree string,
	paths []string,
) ([]Lease, error) {
	leases, err := Leases(ws.Place(), tx, overlapping(ws.Repo, paths))
	if err != nil {
		return nil, err
	}

	return slices.DeleteFunc(leases, func(l Lease) bool {
		denies := !asker.Under(l.claim.Agent) && l.isEnforced(ws) && l.reaches(worktree)
		return !denies
	}), nil
}

// Circle spells a chain of waits that leads from this one back to its own agent, or returns "" if there is none.
func (w Wait) Circle(all []Wait) string {
	chain := w.chainTo(w.askerID(), all, map[string]bool{})
	return strings.Join(chain, ", ")
}

// chainTo returns the steps by which a wait leads to an agent, or nil. It follows no ask that is in visited.
func (w Wait) chainTo(agentID string, all []Wait, visited map[string]bool) []string {
	for _, l := range w.Leases {
		step := fmt.Sprintf("%s waits for %s (%s)", w.Agent, l.Agent, l.Path)
		if l.claim.Agent == agentID {
			return []string{step}
		}

		for _, next := range all {
			if next.askerID() != l.claim.Agent || visited[next.ask.ID] {
				continue
			}
			visited[next.ask.ID] = true

			rest := next.chainTo(agentID, all, visited)
			if rest != nil {
				return append([]string{step}, rest...)
			}
		}
	}
	return nil
}

// Freed returns those of the caller's asks that no lease stands against any more.
//
// An ask is settled at its asker's own next call, and not by whoever ends the lease. That way a release, a lapse, a
// break and a sync need no code of their own for it.
func Freed(ws *workspace.Workspace, tx *store.Tx) ([]*record.Record, error) {
	asks, err := openAsksOf(ws.Caller, tx)
	if err != nil {
		return nil, err
	}

	var free []*record.Record
	for _, r := range asks {
		leases, err := inTheWay(ws, tx, ws.Caller, r.Get(record.Worktree), r.List(record.Paths))
		if err != nil {
			return nil, err
		}
		if len(leases) == 0 {
			free = append(free, r)
		}
	}
	return free, nil
}

// TellOfFreed settles the caller's freed asks, and mails it about each. It waits only so long for another writer. The
// mail is from Belay, since no agent says this.
func TellOfFreed(ctx context.Context, ws *workspace.Workspace, wait time.Duration) error {
	belay := store.Writer{Actor: oplog.Actor{ID: "belay", Name: "belay"}, Action: "lease.freed"}

	return ws.Store.UpdateWithin(ctx, wait, belay, func(tx *store.Tx) error {
		free, err := Freed(ws, tx)
		if err != nil {
			return err
		}

		for _, r := range free {
			tx.Edit(r).Set(record.Status, record.Resolved)
			mail.Post(tx, mail.Letter{
				To:   ws.Caller.Name,
				Body: r.Get(record.Title) + " is free now. Lease it before someone else does.",
			})
		}
		return nil
	})
}
