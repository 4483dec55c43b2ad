package projects

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

type moveInput struct {
	ID string `json:"id" is:"required word" doc:"An id, a unique start of one, or a ref"`
	To string `json:"to" is:"required line" doc:"A linked or nested project"`
}

type moved struct {
	record.Item
	Project string `json:"project"`
}

func (m moved) Print(p *term.Page) { p.Line("The %s %s is now in %s.", m.Kind, m.Item, m.Project) }

// move commits the record in the target before it commits the stand-in in the source, whose lock it holds throughout.
// A crash between the two leaves the record in both, and a repeat completes the move.
func move(c *action.Call, in moveInput) (moved, error) {
	target, err := c.FindLink(c.Ctx, in.To)
	if err != nil {
		return moved{}, err
	}

	out := moved{Project: target.Name}
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		r, err := tx.Get(in.ID, "")
		if err != nil {
			return err
		}
		out.Item = r.Item(tx.Now)
		if r.Get(record.Home) == target.Project { // it is there already
			return nil
		}

		out.Status = r.Standing() // its claim stays behind
		return moveRecord(c.Ctx, c.Workspace, tx, r, target)
	})
	return out, err
}

func moveRecord(
	ctx context.Context, ws *workspace.Workspace, source *store.Tx, r *record.Record, target workspace.Link,
) error {
	if err := checkMovable(ws.Caller, r, source.Now); err != nil {
		return err
	}

	d := source.Edit(r)
	d.Set(record.Home, target.Project)
	d.Set(record.Ended, endedValue(r))
	if r.Kind == record.Task {
		d.Set(record.ClaimField, "")
	}
	// The source's rules must accept this before the target is written, since a rollback would not undo that.
	if err := source.Seal(); err != nil {
		return err
	}

	err := ws.Visit(ctx, target, func(there *workspace.Workspace) error {
		if len(r.List(record.After)) > 0 && !isLinked(ctx, there, ws.ProjectID()) {
			there.Warn("it learns that its prerequisites have ended only after `belay -C %s link add %s`",
				target.Path, ws.Repo.Path(ws.Nested))
		}
		return there.Update(ctx, func(tx *store.Tx) error { return copyRecord(source, tx, r, ws.ProjectID()) })
	})
	if err != nil {
		return err
	}
	return failpoint.Hit("arrived")
}

func isLinked(ctx context.Context, ws *workspace.Workspace, project string) bool {
	_, err := ws.FindLink(ctx, project)
	return err == nil
}

func checkMovable(caller workspace.Caller, r *record.Record, now time.Time) error {
	if r.Kind.Managed {
		return fault.New(fault.Refused, "a %s belongs to its repository, and cannot move", r.Kind.Name)
	}

	item := r.Item(now)
	if held, live := r.LiveClaim(now); live && !caller.Under(held.Agent) {
		err := fault.New(fault.Claimed, "task %s is claimed by %s %s", item, held.Name, held.Until(now))
		err.Holder = &fault.Holder{Agent: held.Name, Task: r.ID, ExpiresAt: held.ExpiresAt}
		return err.WithHint("Move it once that claim has ended.")
	}
	if r.Retired {
		return fault.New(fault.Conflict, "note %s is superseded, and would come back to life there", item).
			WithHint("Move the note that replaced it.")
	}
	if len(r.Conflicts()) > 0 {
		return fault.New(fault.Conflict, "%s %s has a conflict, and only one side would move", r.Kind.Name, item).
			WithHint("`belay record get %s` shows both, and `belay record update` settles it.", record.Short(r.ID))
	}
	return r.CheckPresent()
}

// copyRecord writes a record's present fields to the target, with stand-ins for the records that it links to. The
// target may have the id already, as a stand-in or from a move that was cut short.
func copyRecord(source, target *store.Tx, r *record.Record, sourceProject string) error {
	existing, err := target.Load(r.ID)
	if err != nil {
		return err
	}

	var d *record.Draft
	if existing == nil {
		d = target.Add(record.Create(r.ID, r.Kind))
	} else {
		isNewerCopy := existing.Get(record.Home) == "" && existing.Updated.After(r.Updated)
		if isNewerCopy { // what was written there since the interrupted move must not be lost
			return nil
		}
		d = target.Edit(existing)
	}

	// The snapshot does not cover these. It brings the comments as quotes.
	for _, field := range []*record.Field{record.Home, record.Ended, record.Removed, record.Comments} {
		d.Replace(field)
	}
	for _, v := range r.Snapshot() {
		d.Replace(v.Field, v.Values...)
		if !v.Field.Link {
			continue
		}
		if err := addStandIns(source, target, v.Values, sourceProject); err != nil {
			return err
		}
	}
	return nil
}

// addStandIns makes sure that the target has the ids of some of the source's records.
func addStandIns(source, target *store.Tx, ids []string, sourceProject string) error {
	for _, id := range ids {
		linked, err := source.Load(id)
		if err != nil {
			return err
		}
		if linked == nil {
			continue
		}

		if err := addStandIn(target, linked, sourceProject); err != nil {
			return err
		}
	}
	return nil
}
