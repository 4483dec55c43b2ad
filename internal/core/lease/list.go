package lease

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
)

type listInput struct {
	Paths []string `json:"paths" is:"pattern" doc:"Only the leases that overlap these"`
	action.Paging
}

// list counts all the leases that match, and decodes only those on the page.
func list(c *action.Call, tx *store.Tx, in listInput) (action.List[Lease], error) {
	overlaps := Overlaps(c.Repo, in.Paths)
	total := 0
	isOnPage := func(path, _ string) bool {
		if len(in.Paths) > 0 && !overlaps(path) {
			return false
		}
		total++
		return total > in.Offset && total <= in.Offset+in.Limit
	}

	leases, err := Leases(c.Place(), tx, isOnPage)
	if err != nil {
		return action.List[Lease]{}, err
	}
	return action.List[Lease]{Items: leases, Total: total}, nil
}
