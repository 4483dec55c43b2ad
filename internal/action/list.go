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
	from := min(p.Offset, len(all))
	to := min(from+p.Limit, len(all))
	return List[T]{Items: append([]T{}, all[from:to]...), Total: len(all)}
}

// ListItems returns one page of a query as compact items.
func ListItems(tx *store.Tx, q store.Query, p Paging) (List[record.Item], error) {
	q.Limit, q.Offset = p.Limit, p.Offset
	items, err := tx.Items(q)
	if err != nil {
		return List[record.Item]{}, err
	}
	return counted(tx, q, items)
}

// ListRecords returns one page of a query, showing each record with show.
func ListRecords[T term.Printer](
	tx *store.Tx, q store.Query, p Paging, show func(*record.Record) (T, error),
) (List[T], error) {
	q.Limit, q.Offset = p.Limit, p.Offset
	records, err := tx.Records(q)
	if err != nil {
		return List[T]{}, err
	}

	items := make([]T, len(records))
	for i, r := range records {
		items[i], err = show(r)
		if err != nil {
			return List[T]{}, err
		}
	}
	return counted(tx, q, items)
}

// counted returns a page with the total of its query.
func counted[T term.Printer](tx *store.Tx, q store.Query, items []T) (List[T], error) {
	total, capped, err := tx.Count(q)
	if err != nil {
		return List[T]{}, err
	}
	return List[T]{Items: items, Total: total, TotalCapped: capped}, nil
}
