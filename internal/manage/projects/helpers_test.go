package projects

import (
	"context"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// linkRules are this package's rule and its stand-ins. It implements workspace.Rules.
type linkRules struct{ wstest.Rules }

func (linkRules) For(ctx context.Context, ws *workspace.Workspace) []store.Rule {
	return []store.Rule{NoCycleAcross(ctx, ws)}
}

func (linkRules) StandIn(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	name string,
	family record.Family,
) (string, error) {
	return StandInFor(ctx, ws, tx, name, family)
}

// linkedProjects returns two projects that know each other as "app" and "lib".
func linkedProjects(t *testing.T) (app, lib *workspace.Workspace) {
	t.Helper()
	app = wstest.New(t)
	lib = wstest.New(t)
	app.Terms.Rules = linkRules{}
	lib.Terms.Rules = linkRules{}

	if _, err := addLink(newCall(t, app), addLinkInput{Path: lib.Repo.Root, Name: "lib"}); err != nil {
		t.Fatal(err)
	}
	if _, err := addLink(newCall(t, lib), addLinkInput{Path: app.Repo.Root, Name: "app"}); err != nil {
		t.Fatal(err)
	}
	return app, lib
}

func newCall(t *testing.T, ws *workspace.Workspace) *action.Call {
	return &action.Call{Ctx: t.Context(), Workspace: ws}
}

func addRecord(t *testing.T, ws *workspace.Workspace, kind *record.Kind, values ...record.Value) string {
	t.Helper()
	var id string
	wstest.Update(t, ws, func(tx *store.Tx) error {
		d := tx.Create(kind)
		id = d.Base.ID
		d.Set(record.Title, "A "+kind.Name)
		return tx.Fill(d, values)
	})
	return id
}

func editRecord(t *testing.T, ws *workspace.Workspace, id string, value record.Value) error {
	r := load(t, ws, id)
	return ws.Update(t.Context(), func(tx *store.Tx) error { return tx.Fill(tx.Edit(r), record.Values{value}) })
}

func load(t *testing.T, ws *workspace.Workspace, id string) *record.Record {
	t.Helper()
	var r *record.Record
	wstest.View(t, ws, func(tx *store.Tx) (err error) {
		r, err = tx.Get(id, "")
		return err
	})
	return r
}

// codeOf returns "" for no error.
func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}
