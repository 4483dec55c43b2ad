package recordcmd

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
)

type createInput struct {
	Kind  record.OpenKind `json:"kind" is:"required" doc:"What sort of record"`
	Title string          `json:"title" is:"required line" doc:"One line"`
	Body  string          `json:"body" doc:"The details"`
	Tags  []string        `json:"tags" is:"word" doc:"Labels to find it by"`
	Paths []string        `json:"paths" is:"pattern" doc:"Files, folders or globs that it is about"`
	Set   schema.Object   `json:"set" doc:"Its other fields; belay schema KIND lists them"`

	parsedSet record.Values
}

// Check implements action.Checker. It also parses Set, whose fields depend on the kind.
func (in *createInput) Check(issues *fault.Issues) {
	if in.Kind == "" {
		return
	}

	mayBeSet := func(f *record.Field) bool { return record.Settable(f) && f != record.Status }
	in.parsedSet = record.KindOf(string(in.Kind)).Parse("set", in.Set, mayBeSet, issues)
}

func create(c *action.Call, in createInput) (view, error) {
	values := record.Values{
		record.Title.Given(in.Title),
		record.Body.Given(in.Body),
		record.Tags.Given(in.Tags...),
		record.Paths.Given(in.Paths...),
	}
	values = append(values, in.parsedSet...)

	kind := record.KindOf(string(in.Kind))
	if kind.Family == record.Notes {
		return createNote(c.Ctx, c.Workspace, memory.Proposal{Kind: kind, Values: values})
	}
	return createRecord(c.Ctx, c.Workspace, kind, values)
}

func createRecord(ctx context.Context, ws *workspace.Workspace, kind *record.Kind, values record.Values) (view, error) {
	var out view
	err := ws.Update(ctx, func(tx *store.Tx) error {
		d := tx.Create(kind)
		if err := tx.Fill(d, values); err != nil {
			return err
		}

		var err error
		out, err = sealAndView(ctx, ws, tx, d.Base.ID)
		return err
	})
	return out, err
}

// createNote has the note curated, as `belay remember` does. For a duplicate, it shows the note that was there.
func createNote(ctx context.Context, ws *workspace.Workspace, proposal memory.Proposal) (view, error) {
	var out view
	_, err := memory.OfferThen(ctx, ws, proposal, func(tx *store.Tx, curated memory.Outcome) error {
		if curated.Outcome == memory.Duplicate {
			ws.Warn("this note was there already, and is now confirmed")
		}

		var err error
		out, err = sealAndView(ctx, ws, tx, curated.ID)
		return err
	})
	return out, err
}
