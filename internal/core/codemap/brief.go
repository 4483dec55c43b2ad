package codemap

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
)

const maxNotes = 10

type briefInput struct {
	Target string `json:"target" is:"required line" doc:"A symbol, a file, a folder, or FILE#SYMBOL"`
	action.Paging
}

// reading is a file that is worth reading, with the reasons.
type reading struct {
	Path string   `json:"path"`
	Line int      `json:"line,omitempty"`
	Why  []string `json:"why"`

	score float64
}

func (r reading) Print(p *term.Page) {
	place := r.Path
	if r.Line != 0 {
		place += ":" + strconv.Itoa(r.Line)
	}
	p.Line("%s  %s", place, strings.Join(r.Why, "; "))
}

type note struct {
	record.Item
	Author string `json:"author"`
	Stale  bool   `json:"stale"`
}

func (n note) Print(p *term.Page) {
	n.Title += " (by " + n.Author + ")"
	if n.Stale {
		n.Title = "(stale) " + n.Title
	}
	n.Item.Print(p)
}

type readingList struct {
	action.List[reading]
	Notes  []note        `json:"notes"`
	Leases []lease.Lease `json:"leases"`
}

func (l readingList) Print(p *term.Page) {
	l.List.Print(p)
	term.Group(p, "Notes", l.Notes)
	term.Group(p, "Leases", l.Leases)
}

func brief(c *action.Call, in briefInput) (readingList, error) {
	x, err := openFreshIndex(c.Ctx, c.Repo, c.Console)
	if err != nil {
		return readingList{}, err
	}
	defer x.close()

	ranking, err := rankFiles(c.Ctx, x, c.Repo, in.Target)
	if err != nil {
		return readingList{}, err
	}
	c.AddWarnings(ranking.gaps...)

	out := readingList{List: action.PageOf(ranking.sorted(), in.Paging)}
	err = c.View(c.Ctx, func(tx *store.Tx) error {
		var err error
		out.Notes, err = notesOn(c.Ctx, c.Workspace, tx, ranking.targets)
		if err != nil {
			return err
		}
		out.Leases, err = leasesOn(c.Place(), tx, out.Items)
		return err
	})
	if err != nil {
		return readingList{}, err
	}
	return out, c.Ctx.Err() // an interrupted refresh leaves the answer incomplete
}

func notesOn(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, files []string) ([]note, error) {
	records, err := memory.ForPaths(ctx, ws, tx, files, maxNotes)
	if err != nil {
		return nil, err
	}

	notes := make([]note, len(records))
	for i, r := range records {
		notes[i] = note{Item: r.Item(tx.Now), Author: r.AuthorName(), Stale: memory.Stale(ctx, ws, r)}
	}
	return notes, nil
}

func leasesOn(here workspace.Place, tx *store.Tx, readings []reading) ([]lease.Lease, error) {
	return lease.Leases(here, tx, func(leased, _ string) bool {
		return slices.ContainsFunc(readings, func(r reading) bool { return glob.Covers(leased, r.Path) })
	})
}
