package projects

import (
	"cmp"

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

// move writes the record in the target before it leaves the source, whose lock it holds
// throughout. A crash between the two leaves it in both, and a repeat completes the move.
func move(c *action.Call, in moveInput) (out moved, err error) {
	l, err := c.FindLink(c.Ctx, in.To)
	if err != nil {
		return out, err
	}
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		r, err := tx.Get(in.ID, "")
		if err != nil {
			return err
		}
		if out = (moved{r.Item(tx.Now), l.Name}); r.Get(record.Home) == l.Project {
			return nil
		}
		if err := mayMove(c.Caller, tx, r); err != nil {
			return err
		}
		out.Status = r.Standing()
		d := tx.Edit(r)
		d.Set(record.Home, l.Project)
		if d.Set(record.Ended, ending(r)); r.Kind == record.Task {
			d.Set(record.ClaimField, "")
		}
		if err := tx.Seal(); err != nil { // so that the rules have their say before the target is written
			return err
		}
		err = c.VisitCall(l, func(other *action.Call) error {
			if _, unlinked := other.FindLink(other.Ctx, c.ProjectID()); unlinked != nil && len(r.List(record.After)) > 0 {
				other.Warn("it learns that its prerequisites have ended only after `belay -C %s link add %s`", l.Path, c.Repo.Path(c.Nested))
			}
			return other.Update(other.Ctx, func(target *store.Tx) error { return arrive(tx, target, r, c.ProjectID()) })
		})
		return cmp.Or(err, failpoint.Hit("arrived"))
	})
	return out, err
}

func mayMove(caller workspace.Caller, tx *store.Tx, r *record.Record) error {
	held, live := r.LiveClaim(tx.Now)
	switch {
	case r.Kind.Managed:
		return fault.New(fault.Refused, "a %s belongs to its repository, and cannot move", r.Kind.Name)
	case live && !caller.Under(held.Agent):
		e := fault.New(fault.Claimed, "task %s is claimed by %s %s", r.Item(tx.Now), held.Name, held.Until(tx.Now)).WithHint("Move it once that claim has ended.")
		e.Holder = &fault.Holder{Agent: held.Name, Task: r.ID, ExpiresAt: held.ExpiresAt}
		return e
	case r.Retired:
		return fault.New(fault.Conflict, "note %s is superseded, and would come back to life there", r.Item(tx.Now)).WithHint("Move the note that replaced it.")
	case len(r.Conflicts()) > 0:
		return fault.New(fault.Conflict, "%s %s has a conflict, and only one side would move", r.Kind.Name, r.Item(tx.Now)).
			WithHint("`belay record get %s` shows both, and `belay record update` settles it.", record.Short(r.ID))
	}
	return r.CheckPresent()
}

// arrive writes a snapshot. The target may have the id already, as a stand-in or from a move that was cut short.
func arrive(source, target *store.Tx, r *record.Record, from string) error {
	d := record.Create(r.ID, r.Kind)
	there, err := target.Load(r.ID)
	if err != nil {
		return err
	}
	if there == nil {
		target.Add(d)
	} else if d = target.Edit(there); there.Get(record.Home) == "" && there.Updated.After(r.Updated) {
		return nil // it has lived on there since
	}
	for _, f := range []*record.Field{record.Home, record.Ended, record.Removed, record.Comments} {
		d.Replace(f)
	}
	for _, v := range r.Snapshot() {
		d.Replace(v.Field, v.Values...)
		for _, id := range v.Values {
			if !v.Field.Link {
				break
			}
			linked, err := source.Load(id)
			if linked != nil {
				err = standIn(target, linked, from)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
