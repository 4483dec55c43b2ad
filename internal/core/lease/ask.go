package lease

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// An ask is settled by its asker's own next call. So a release, a lapse, a break and a sync all tell it alike.

type askInput struct {
	Paths    []string `json:"paths" is:"required pattern" doc:"Files, folders or globs"`
	Reason   string   `json:"reason" is:"line" doc:"Why you need them"`
	Withdraw bool     `json:"withdraw" doc:"You no longer wait for them"`
}

type asked struct {
	ID      string   `json:"id,omitempty"`
	Status  string   `json:"status"` // free, waiting or withdrawn
	Holders []string `json:"holders"`
}

func (a asked) Print(p *term.Page) {
	switch a.Status {
	case record.Waiting:
		p.Line("Asked %s. You get mail once the paths are free; `belay mail wait` waits for it.", text.Some(a.Holders, 5))
	case record.Withdrawn:
		p.Line("You no longer wait for those paths.")
	default:
		p.Line("Nobody else holds those paths: `belay lease take` them.")
	}
}

// Wait is an agent that has asked for paths, and the leases that stand in its way.
type Wait struct {
	Agent  string   `json:"agent"`
	Paths  []string `json:"paths"`
	Leases []Lease  `json:"leases"`

	record *record.Record
}

// Asker returns who waits, and since when.
func (w Wait) Asker() (oplog.Actor, time.Time) { return w.record.First.Actor, w.record.CreatedAt() }

// inTheWay returns the leases that keep an agent from paths in a worktree.
func inTheWay(ws *workspace.Workspace, tx *store.Tx, agent workspace.Caller, worktree string, paths []string) ([]Lease, error) {
	leases, err := Leases(ws.Place(), tx, Overlapping(ws.Repo, paths))
	return slices.DeleteFunc(leases, func(l Lease) bool {
		return agent.Under(l.claim.Agent) || !l.isEnforced(ws) || l.Scope != InProject && l.record.Get(record.Worktree) != worktree
	}), err
}

// Waits returns the open asks of those who are at work.
func Waits(ws *workspace.Workspace, tx *store.Tx) (waits []Wait, err error) {
	present, presentErr := agent.Present(ws.Config, ws.Place(), tx)
	asks, err := tx.Records(store.Of(record.Ask, record.Waiting))
	for _, r := range asks {
		if slices.ContainsFunc(present, func(a agent.Agent) bool { return a.ID == r.First.Actor.ID }) && err == nil {
			w := Wait{Agent: r.AuthorName(), Paths: r.List(record.Paths), record: r}
			w.Leases, err = inTheWay(ws, tx, workspace.Caller{Actor: r.First.Actor}, r.Get(record.Worktree), w.Paths)
			waits = append(waits, w)
		}
	}
	return waits, cmp.Or(presentErr, err)
}

// Circle spells a chain of waits that leads from one back to its own agent, or returns "".
func (w Wait) Circle(all []Wait) string {
	seen := map[string]bool{}
	var follow func(at Wait, said []string) string
	follow = func(at Wait, said []string) string {
		for _, l := range at.Leases {
			said := append(slices.Clone(said), fmt.Sprintf("%s waits for %s (%s)", at.Agent, l.Agent, l.Path))
			if l.claim.Agent == w.record.First.Actor.ID {
				return strings.Join(said, ", ")
			}
			for _, next := range all {
				if next.record.First.Actor.ID != l.claim.Agent || seen[next.record.ID] {
					continue
				}
				seen[next.record.ID] = true
				if circle := follow(next, said); circle != "" {
					return circle
				}
			}
		}
		return ""
	}
	return follow(w, nil)
}

func myAsks(caller workspace.Caller, tx *store.Tx) ([]*record.Record, error) {
	asks, err := tx.Records(store.Of(record.Ask, record.Waiting).And("author = ?", caller.Name))
	return slices.DeleteFunc(asks, func(r *record.Record) bool { return r.First.Actor.ID != caller.ID }), err
}

func ask(c *action.Call, tx *store.Tx, in askInput) (out asked, err error) {
	out = asked{Status: "free", Holders: []string{}}
	mine, err := myAsks(c.Caller, tx)
	leases, leasesErr := inTheWay(c.Workspace, tx, c.Caller, c.Repo.Worktree, in.Paths)
	if err := cmp.Or(err, leasesErr); err != nil {
		return out, err
	}
	if in.Withdraw {
		return withdraw(c.Repo, tx, mine, in.Paths)
	} else if len(leases) == 0 {
		return out, nil
	}
	for _, l := range leases {
		if out.Status = record.Waiting; !slices.Contains(out.Holders, l.Agent) {
			out.Holders = append(out.Holders, l.Agent)
		}
	}
	paths := slices.Compact(slices.Sorted(slices.Values(in.Paths)))
	if i := slices.IndexFunc(mine, func(r *record.Record) bool { return slices.Equal(r.List(record.Paths), paths) }); i >= 0 {
		out.ID = mine[i].ID
		return out, nil
	}
	d := tx.Create(record.Ask)
	d.Set(record.Title, text.Clip(text.Some(paths, 5), record.TitleLength))
	d.Add(record.Paths, paths...)
	d.Set(record.Worktree, c.Repo.Worktree)
	d.Set(record.Clone, c.Clone)
	for _, holder := range out.Holders {
		mail.Post(tx, mail.Letter{To: holder, Body: strings.TrimSpace(fmt.Sprintf("I am waiting for %s, which you lease. Please release it when you can. %s", d.Get(record.Title), in.Reason))})
	}
	r, err := tx.Saved(d)
	if err != nil {
		return out, err
	}
	out.ID = r.ID
	all, err := Waits(c.Workspace, tx)
	if circle := (Wait{c.Caller.Name, paths, leases, r}).Circle(all); circle != "" {
		e := fault.New(fault.Conflict, "that would be a circular wait: %s", circle).WithHint("Release what the others wait for with `belay lease release`, and then ask again.")
		e.Holder = &fault.Holder{Agent: leases[0].Agent, Task: leases[0].Task, ExpiresAt: leases[0].ExpiresAt}
		return out, e
	}
	return out, err
}

func withdraw(repo git.Repo, tx *store.Tx, asks []*record.Record, paths []string) (asked, error) {
	out, overlaps := asked{Status: record.Withdrawn, Holders: []string{}}, Overlapping(repo, paths)
	for _, r := range asks {
		if slices.ContainsFunc(r.List(record.Paths), func(path string) bool { return overlaps(path, "") }) {
			tx.Edit(r).Set(record.Status, record.Withdrawn)
			out.ID = r.ID
		}
	}
	if out.ID == "" {
		return out, fault.New(fault.NotFound, "you have not asked for %s", text.Some(paths, 5))
	}
	return out, nil
}

// Freed returns those of the caller's asks that nothing stands against any more.
func Freed(ws *workspace.Workspace, tx *store.Tx) (free []*record.Record, err error) {
	asks, err := myAsks(ws.Caller, tx)
	for _, r := range asks {
		if leases, err := inTheWay(ws, tx, ws.Caller, r.Get(record.Worktree), r.List(record.Paths)); err != nil {
			return nil, err
		} else if len(leases) == 0 {
			free = append(free, r)
		}
	}
	return free, err
}

// TellOfFreed writes as Belay, since no agent says this.
func TellOfFreed(ctx context.Context, ws *workspace.Workspace, wait time.Duration) error {
	return ws.Store.UpdateWithin(ctx, wait, store.Writer{Actor: oplog.Actor{ID: "belay", Name: "belay"}, Action: "lease.freed"}, func(tx *store.Tx) error {
		free, err := Freed(ws, tx)
		for _, r := range free {
			tx.Edit(r).Set(record.Status, record.Resolved)
			mail.Post(tx, mail.Letter{To: ws.Caller.Name, Body: r.Get(record.Title) + " is free now. Lease it before someone else does."})
		}
		return err
	})
}
