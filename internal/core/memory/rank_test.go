package memory

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestExpiredNotesHideNoneFromASearch(t *testing.T) {
	ws := wstest.New(t)
	const holds = "The cache of the build server is kept on its second disk"
	wstest.Update(t, ws, func(tx *store.Tx) error {
		tx.Create(record.Trap).Set(record.Title, holds)
		for range 2 * spareCandidates {
			d := tx.Create(record.Trap)
			d.Set(record.Title, "Cache")
			d.Set(record.Expires, "2020-01-01T00:00:00Z")
		}
		return nil
	})

	got, err := search(newCall(t, ws), searchInput{Query: "cache", Paging: action.Paging{Limit: 1}})
	if err != nil || len(got.Items) != 1 || got.Items[0].Title != holds {
		t.Errorf("got %+v, with the error %v", got, err)
	}
}
