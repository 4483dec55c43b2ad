package recordcmd

import (
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// incoming is the direction of an edge whose other record holds the link. The opposite is "out".
const incoming = "in"

// edge is a link, shown as the record at its other end.
type edge struct {
	Type      string `json:"type"`
	Direction string `json:"direction"`
	record.Item

	// These are set only in a trace.
	From  string `json:"from,omitempty"`
	Depth int    `json:"depth,omitempty"`
}

func (e edge) Print(p *term.Page) {
	relation := e.Type
	if e.Direction == incoming {
		relation = reverseOf(e.Type)
	}

	indent := strings.Repeat("  ", max(e.Depth-1, 0))
	p.Row(indent+record.Short(e.ID), relation, e.Title+" ("+e.Label()+")")
}

// reverseOf returns what a link is called from its other end.
func reverseOf(linkType string) string {
	switch linkType {
	case record.After.Name:
		return "before"
	case record.SoftAfter.Name:
		return "soft before"
	case record.Parent.Name:
		return "child"
	case record.Supersedes.Name:
		return "superseded by"
	case record.Duplicates.Name:
		return "duplicated by"
	case record.ForTask.Name:
		return "has"
	case record.Reverts.Name:
		return "reverted by"
	case record.InSequence.Name:
		return "lane"
	case record.Retries.Name:
		return "retried by"
	default:
		return linkType
	}
}

// edgesOf returns at most limit of a record's links in both directions, apart from those of leases.
func edgesOf(tx *store.Tx, id string, limit int) ([]edge, error) {
	edges, err := bareEdges(tx, id, limit)
	if err != nil {
		return nil, err
	}

	ids := make([]string, len(edges))
	for i, e := range edges {
		ids[i] = e.ID
	}
	items, err := tx.ItemsOf(ids)
	if err != nil {
		return nil, err
	}
	for i, item := range items {
		edges[i].Item = item
	}
	return edges, nil
}
