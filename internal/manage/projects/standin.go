package projects

import (
	"cmp"
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// StandInFor returns the id for a link to PROJECT:ID, and adds a stand-in with that id to the transaction. It returns
// "" if the name has another form.
func StandInFor(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, name string, family record.Family,
) (string, error) {
	project, nameThere, isQualified := strings.Cut(name, ":")
	if !isQualified {
		return "", nil
	}

	var id string
	err := viewLinked(ctx, ws, project, func(l workspace.Link, there *store.Tx) error {
		r, err := there.Get(nameThere, family)
		if err != nil {
			return err
		}
		id = r.ID
		return addStandIn(tx, r, l.Project)
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

// addStandIn makes sure that a store has the id of a record that was read in another project. If that record is a
// stand-in itself, the new one has the same home.
func addStandIn(tx *store.Tx, r *record.Record, readIn string) error {
	if r.Get(record.Private) != "" {
		return fault.New(fault.Refused,
			"%s %s is private, so no other project can name it", r.Kind.Name, record.Short(r.ID))
	}

	existing, err := tx.Load(r.ID)
	if err != nil {
		return err
	}
	if existing != nil || tx.Drafted(r.ID) != nil {
		return nil
	}

	d := tx.Add(record.Create(r.ID, r.Kind))
	d.Set(record.Title, r.Get(record.Title))
	d.Set(record.Home, cmp.Or(r.Get(record.Home), readIn))
	d.Set(record.Ended, endedValue(r))
	return nil
}

// endedValue returns what the field record.Ended must hold in a stand-in for the record.
func endedValue(r *record.Record) string {
	if r.Kind.Finished(r.Standing()) {
		return "true"
	}
	return ""
}

// viewLinked reads one snapshot of the linked project with a name or an id.
func viewLinked(
	ctx context.Context, ws *workspace.Workspace, project string, read func(workspace.Link, *store.Tx) error,
) error {
	l, err := ws.FindLink(ctx, project)
	if err != nil {
		return err
	}

	return ws.Visit(ctx, l, func(there *workspace.Workspace) error {
		return there.View(ctx, func(tx *store.Tx) error { return read(l, tx) })
	})
}

// loadFrom reads records in the project that has them, and passes over those that it lacks.
func loadFrom(ctx context.Context, ws *workspace.Workspace, home string, ids []string) ([]*record.Record, error) {
	var records []*record.Record
	err := viewLinked(ctx, ws, home, func(_ workspace.Link, tx *store.Tx) error {
		for _, id := range ids {
			r, err := tx.Load(id)
			if err != nil {
				return err
			}
			if r != nil {
				records = append(records, r)
			}
		}
		return nil
	})
	return records, err
}
