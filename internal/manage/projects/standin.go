package projects

import (
	"cmp"
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// A stand-in has the id, kind and title of a record in another project, and says whether
// that has ended. So links need no second form, and a clone without the link still learns by sync.

// standIn makes sure that a store has a record's id.
func standIn(tx *store.Tx, r *record.Record, home string) error {
	if r.Get(record.Private) != "" {
		return fault.New(fault.Refused, "%s %s is private, so no other project can name it", r.Kind.Name, record.Short(r.ID))
	}
	here, err := tx.Load(r.ID)
	if here != nil || tx.Drafted(r.ID) != nil || err != nil {
		return err
	}
	d := tx.Add(record.Create(r.ID, r.Kind))
	d.Set(record.Title, r.Get(record.Title))
	d.Set(record.Home, cmp.Or(r.Get(record.Home), home))
	d.Set(record.Ended, ending(r))
	return nil
}

func ending(r *record.Record) string {
	if r.Kind.Finished(r.Standing()) {
		return "true"
	}
	return ""
}

// Elsewhere gives the id for a link to PROJECT:ID, or "" if the name has another form.
func Elsewhere(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, name string, family record.Family) (id string, err error) {
	project, name, qualified := strings.Cut(name, ":")
	if !qualified {
		return "", nil
	}
	l, err := ws.FindLink(ctx, project)
	if err != nil {
		return "", err
	}
	err = action.Shim(ctx, ws).VisitCall(l, func(other *action.Call) error {
		return other.View(other.Ctx, func(theirs *store.Tx) error {
			r, err := theirs.Get(name, family)
			if err != nil {
				return err
			}
			id = r.ID
			return standIn(tx, r, l.Project)
		})
	})
	return id, err
}

// follow reads records in the project that has them, and passes over those that it lacks.
func follow(ctx context.Context, ws *workspace.Workspace, home string, ids []string) (records []*record.Record, err error) {
	l, err := ws.FindLink(ctx, home)
	if err != nil {
		return nil, err
	}
	err = action.Shim(ctx, ws).VisitCall(l, func(other *action.Call) error {
		return other.View(other.Ctx, func(tx *store.Tx) error {
			for _, id := range ids {
				r, err := tx.Load(id)
				if err != nil {
					return err
				} else if r != nil {
					records = append(records, r)
				}
			}
			return nil
		})
	})
	return records, err
}

// NoCycleAcross returns the rule that a task does not wait for itself by way of other projects, as far as they can be reached.
func NoCycleAcross(ctx context.Context, ws *workspace.Workspace) store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		if d.IsNew() || !d.Touches(record.After) {
			return nil
		}
		type step struct {
			id, home string // "" for this project
			abroad   bool   // the way here has left it
		}
		var queue []step
		for _, id := range d.Written(record.After) {
			queue = append(queue, step{id: id})
		}
		for met := map[step]bool{}; len(queue) > 0; queue = queue[1:] {
			at := queue[0]
			if at.home == ws.ProjectID() {
				at.home = ""
			}
			if at.id == d.Base.ID && at.abroad {
				return fault.Issues{{Path: record.After.Name, Message: "would make a cycle through another project"}}.Err()
			} else if met[at] {
				continue
			}
			met[at] = true
			if fresh := tx.Drafted(at.id); at.home == "" && fresh != nil && fresh.IsNew() {
				queue = append(queue, step{at.id, fresh.Get(record.Home), true})
				continue
			}
			r, err := tx.Load(at.id)
			if err != nil {
				return err
			}
			if at.home != "" {
				found, _ := follow(ctx, ws, at.home, []string{at.id}) // what cannot be reached cannot be judged
				r = append(found, nil)[0]
			}
			if r == nil || r.IsRemoved() {
				continue
			} else if home := r.Get(record.Home); home != "" {
				queue = append(queue, step{at.id, home, true})
				continue
			}
			for _, id := range r.List(record.After) {
				queue = append(queue, step{id, at.home, at.abroad})
			}
		}
		return nil
	}
}
