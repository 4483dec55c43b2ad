package projects

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// prerequisite is a task on a chain of tasks that wait for each other.
type prerequisite struct {
	id      string
	project string // in which to look it up; "" for this one
	crossed bool   // the chain has left this project on the way to it
}

// NoCycleAcross returns the rule that a task does not wait for itself by way of other projects, as far as those can be
// reached. The store itself refuses a cycle inside one project.
func NoCycleAcross(ctx context.Context, ws *workspace.Workspace) store.Rule {
	return func(tx *store.Tx, d *record.Draft) error {
		if d.IsNew() || !d.Touches(record.After) { // nothing can wait for a new task yet
			return nil
		}

		var queue []prerequisite
		for _, id := range d.Written(record.After) {
			queue = append(queue, prerequisite{id: id})
		}

		seen := map[prerequisite]bool{}
		for len(queue) > 0 {
			at := queue[0]
			queue = queue[1:]
			if at.project == ws.ProjectID() {
				at.project = ""
			}

			if at.id == d.Base.ID && at.crossed {
				const why = "would make a cycle through another project"
				return fault.Issues{{Path: record.After.Name, Message: why}}.Err()
			}
			if seen[at] {
				continue
			}
			seen[at] = true

			next, err := nextOnChain(ctx, ws, tx, at)
			if err != nil {
				return err
			}
			queue = append(queue, next...)
		}
		return nil
	}
}

// nextOnChain returns a task's prerequisites or, for a stand-in, the same task in its home.
func nextOnChain(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, at prerequisite) ([]prerequisite, error) {
	// A stand-in that this transaction adds cannot be loaded yet.
	if d := tx.Drafted(at.id); at.project == "" && d != nil && d.IsNew() {
		return []prerequisite{{id: at.id, project: d.Get(record.Home), crossed: true}}, nil
	}

	task, err := loadPrerequisite(ctx, ws, tx, at)
	if err != nil {
		return nil, err
	}
	if task == nil || task.IsRemoved() {
		return nil, nil
	}
	if home := task.Get(record.Home); home != "" {
		return []prerequisite{{id: at.id, project: home, crossed: true}}, nil
	}

	var next []prerequisite
	for _, id := range task.List(record.After) {
		next = append(next, prerequisite{id: id, project: at.project, crossed: at.crossed})
	}
	return next, nil
}

// loadPrerequisite returns nil if the task's project lacks it, or cannot be reached.
func loadPrerequisite(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, at prerequisite,
) (*record.Record, error) {
	if at.project == "" {
		return tx.Load(at.id)
	}

	found, _ := loadFrom(ctx, ws, at.project, []string{at.id}) // what cannot be reached cannot be judged
	if len(found) == 0 {
		return nil, nil
	}
	return found[0], nil
}
