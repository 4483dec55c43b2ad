package recordcmd

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

type traceInput struct {
	idInput
	Type  record.LinkType `json:"type" doc:"Follow only this link"`
	Depth int             `json:"depth" is:"min=1 max=100 default=10" doc:"How many links deep"`
	action.Paging
}

func trace(_ *action.Call, tx *store.Tx, in traceInput) (action.List[edge], error) {
	root, err := tx.Get(in.ID, "")
	if err != nil {
		return action.List[edge]{}, err
	}

	limit := max(store.CountCap, in.Offset+in.Limit)
	reached, err := walkLinks(tx, root.ID, in.Type, in.Depth, limit)
	if err != nil {
		return action.List[edge]{}, err
	}

	page := action.PageOf(reached[:min(len(reached), limit)], in.Paging)
	page.TotalCapped = len(reached) > limit
	return page, nil
}

// walkLinks returns the first edge to each record that can be reached from the root, the nearest first. It follows
// only links of one type, unless that is "". It stops once it has more than limit.
func walkLinks(tx *store.Tx, root string, only record.LinkType, maxDepth, limit int) ([]edge, error) {
	var reached []edge
	seen := map[string]bool{root: true}
	queue := []edge{{Item: record.Item{ID: root}}}

	for len(queue) > 0 && len(reached) <= limit {
		from := queue[0]
		queue = queue[1:]

		// One edge leads back, and one more shows that the limit is passed.
		edges, err := edgesOf(tx, from.ID, limit+2)
		if err != nil {
			return nil, err
		}
		for _, e := range edges {
			isFollowed := only == "" || e.Type == string(only)
			if seen[e.ID] || !isFollowed {
				continue
			}
			seen[e.ID] = true

			e.From = from.ID
			e.Depth = from.Depth + 1
			reached = append(reached, e)
			if e.Depth < maxDepth {
				queue = append(queue, e)
			}
		}
	}
	return reached, nil
}
