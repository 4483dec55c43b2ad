package report

import (
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// minNeedsRead is how many needs of each sort any page reads, so that the first pages agree on the order and the count.
const minNeedsRead = 100

// Choices lists the kinds, for the schema.
func (needKind) Choices() []string {
	names := make([]string, len(needKinds))
	for i, kind := range needKinds {
		names[i] = string(kind)
	}
	return names
}

type needsInput struct {
	Kind needKind `json:"kind" doc:"Only those of this kind"`
	action.Paging
}

// needsPage is the reply of `belay needs`.
type needsPage struct {
	action.List[need]
	Counts map[needKind]int `json:"counts"` // of all kinds
}

func listNeeds(c *action.Call, tx *store.Tx, in needsInput) (needsPage, error) {
	all, err := newModel(c.Workspace, tx).needs(c.Ctx, max(minNeedsRead, in.Offset+in.Limit))
	if err != nil {
		return needsPage{}, err
	}
	if in.Kind != "" {
		all.Items = slices.DeleteFunc(all.Items, func(n need) bool { return n.Kind != in.Kind })
		all.Total = all.Counts[in.Kind]
		all.TotalCapped = all.TotalCapped && all.Total >= store.CountCap
	}

	list := action.PageOf(all.Items, in.Paging)
	list.Total = all.Total
	list.TotalCapped = all.TotalCapped
	return needsPage{List: list, Counts: all.Counts}, nil
}

func (n need) Print(p *term.Page) {
	if n.Why != "" {
		n.Title += ": " + n.Why
	}
	p.Row(record.Short(n.ID), string(n.Kind), n.Title)
	for _, command := range n.Commands {
		p.Aside("  `%s`", command)
	}
}
