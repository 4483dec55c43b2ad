package memory

import (
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// problem is a note that needs attention.
type problem struct {
	record.Item
	Why string `json:"why"`
}

func (n problem) Print(p *term.Page) {
	n.Title += " (" + n.Why + ")"
	n.Item.Print(p)
}

type healthReport struct {
	Notes        int                  `json:"notes"`
	Pending      int                  `json:"pending"`
	Stale        action.List[problem] `json:"stale"`
	Contradicted action.List[problem] `json:"contradicted"`
	Orphaned     action.List[problem] `json:"orphaned"`
	Expired      action.List[problem] `json:"expired"`
}

func (r healthReport) Print(p *term.Page) {
	p.Line("%s: %d stale, %d contradicted, %d orphaned, %d expired. %d more wait for a person.",
		text.Count(r.Notes, "note"), r.Stale.Total, r.Contradicted.Total, r.Orphaned.Total, r.Expired.Total, r.Pending)

	printUnlessEmpty(p, "Stale: confirm each, or supersede it", r.Stale)
	printUnlessEmpty(p, "Contradicted: supersede one, or unlink the two", r.Contradicted)
	printUnlessEmpty(p, "Orphaned: give each its new paths, or archive it", r.Orphaned)
	printUnlessEmpty(p, "Expired: archive each, or set expires_at", r.Expired)
}

func printUnlessEmpty[T term.Printer](p *term.Page, heading string, list action.List[T]) {
	if list.Total > 0 {
		p.Heading(heading)
		list.Print(p)
	}
}

func health(c *action.Call, tx *store.Tx, in surveyInput) (healthReport, error) {
	var found problems
	notes := 0
	err := eachActiveNote(c.Console, tx, in.Latest, func(note *record.Record) error {
		notes++
		return found.examine(c.Ctx, c.Workspace, tx, note)
	})
	if err != nil {
		return healthReport{}, err
	}

	pending, _, err := tx.Count(pendingNotes())
	if err != nil {
		return healthReport{}, err
	}
	return healthReport{
		Notes:        notes,
		Pending:      pending,
		Stale:        action.PageOf(found.stale, in.Paging),
		Contradicted: action.PageOf(found.contradicted, in.Paging),
		Orphaned:     action.PageOf(found.orphaned, in.Paging),
		Expired:      action.PageOf(found.expired, in.Paging),
	}, nil
}

type problems struct {
	stale        []problem
	contradicted []problem
	orphaned     []problem
	expired      []problem
}

// examine adds a note to the lists that it belongs in.
func (p *problems) examine(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, note *record.Record) error {
	item := note.Item(tx.Now)
	if item.Status == record.Expired {
		day := note.ExpiresAt().Local().Format(time.DateOnly)
		p.expired = append(p.expired, problem{Item: item, Why: "since " + day})
		return nil
	}

	changed, isStale := changedAnchor(ctx, ws, note)
	switch {
	case isOrphaned(ctx, ws, note):
		paths := text.Some(note.List(record.Paths), 3)
		p.orphaned = append(p.orphaned, problem{Item: item, Why: "there is no " + paths})
	case isStale:
		p.stale = append(p.stale, problem{Item: item, Why: changed.Path + " has changed"})
	}

	opposed, err := opposedNotes(tx, note)
	if err != nil {
		return err
	}
	if len(opposed) > 0 {
		p.contradicted = append(p.contradicted, problem{Item: item, Why: "against " + opposed[0].String()})
	}
	return nil
}

// isOrphaned reports whether a note has paths, and the code at all of them has gone.
func isOrphaned(ctx context.Context, ws *workspace.Workspace, note *record.Record) bool {
	exists := func(path string) bool {
		if anchor, ok := anchorAt(note, path); ok {
			return !isGone(ctx, ws, anchor)
		}
		return hashPath(ctx, ws, record.FileOf(path)).exists()
	}

	paths := note.List(record.Paths)
	return len(paths) > 0 && !slices.ContainsFunc(paths, exists)
}

// opposedNotes returns the active notes that one may contradict, and then its rivals.
func opposedNotes(tx *store.Tx, note *record.Record) ([]record.Item, error) {
	rivals, err := tx.Rivals(note)
	if err != nil {
		return nil, err
	}

	items, err := tx.ItemsOf(append(note.List(record.Contradicts), rivals...))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(item record.Item) bool { return item.Status != record.Active }), nil
}
