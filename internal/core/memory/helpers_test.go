package memory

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

// noteRules are this package's two rules. It implements workspace.Rules.
type noteRules struct{ wstest.Rules }

func (noteRules) For(ctx context.Context, ws *workspace.Workspace) []store.Rule {
	return []store.Rule{NotesAreReviewed(ws, false), NotesAreAnchored(ctx, ws)}
}

func newWorkspace(t *testing.T) *workspace.Workspace {
	t.Helper()
	ws := wstest.New(t)
	ws.Terms.Rules = noteRules{}
	return ws
}

// newCall forks the workspace, so that it remembers no hashes from an earlier call.
func newCall(t *testing.T, ws *workspace.Workspace) *action.Call {
	return &action.Call{Ctx: t.Context(), Workspace: ws.Fork()}
}

func fact(title string, others ...record.Value) Proposal {
	values := record.Values{record.Title.Given(title)}
	return Proposal{Kind: record.KindOf(factKind), Values: append(values, others...)}
}

func mustOffer(t *testing.T, ws *workspace.Workspace, p Proposal) Outcome {
	t.Helper()
	out, err := Offer(t.Context(), ws.Fork(), p)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func load(t *testing.T, ws *workspace.Workspace, id string) *record.Record {
	t.Helper()
	var note *record.Record
	wstest.View(t, ws, func(tx *store.Tx) (err error) {
		note, err = tx.Get(id, record.Notes)
		return err
	})
	return note
}

// codeOf returns "" for no error.
func codeOf(err error) fault.Code {
	if err == nil {
		return ""
	}
	return fault.From(err).Code
}
