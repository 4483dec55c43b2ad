package action

import (
	"fmt"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Paging is the input of every list.
type Paging struct {
	Limit  int `json:"limit" is:"min=1 max=1000 default=20" doc:"The most items to return"`
	Offset int `json:"offset" is:"min=0" doc:"How many items to skip"`
}

// List is one page of items.
type List[T term.Printer] struct {
	Items       []T  `json:"items"`
	Total       int  `json:"total"`
	TotalCapped bool `json:"total_capped,omitempty"` // counting stopped at Total
}

// Print implements term.Printer.
func (l List[T]) Print(p *term.Page) {
	for _, item := range l.Items {
		item.Print(p)
	}
	total := fmt.Sprint(l.Total)
	if l.TotalCapped {
		total = "over " + total
	}
	switch {
	case l.Total == 0:
		p.Aside("Nothing to list.")
	case len(l.Items) < l.Total || l.TotalCapped:
		p.Aside("%d of %s shown; --limit and --offset show more.", len(l.Items), total)
	}
}

// PageOf cuts one page from all the items.
func PageOf[T term.Printer](all []T, p Paging) List[T] {
	page := all[min(p.Offset, len(all)):min(p.Offset+p.Limit, len(all))]
	return List[T]{Items: append([]T{}, page...), Total: len(all)}
}

// ListItems returns one page of a query as compact items.
func ListItems(tx *store.Tx, q store.Query, p Paging) (list List[record.Item], err error) {
	q.Limit, q.Offset = p.Limit, p.Offset
	if list.Items, err = tx.Items(q); err == nil {
		list.Total, list.TotalCapped, err = tx.Count(q)
	}
	return list, err
}

// ListRecords returns one page of a query, showing each record with show.
func ListRecords[T term.Printer](tx *store.Tx, q store.Query, p Paging, show func(*record.Record) (T, error)) (list List[T], err error) {
	q.Limit, q.Offset = p.Limit, p.Offset
	records, err := tx.Records(q)
	if err != nil {
		return list, err
	}
	list.Items = make([]T, len(records))
	for i, r := range records {
		if list.Items[i], err = show(r); err != nil {
			return list, err
		}
	}
	list.Total, list.TotalCapped, err = tx.Count(q)
	return list, err
}
