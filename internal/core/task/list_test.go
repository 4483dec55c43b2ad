package task

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestACommonWordStillFindsAnOldUrgentTask(t *testing.T) {
	ws := wstest.New(t)
	wstest.Update(t, ws, func(tx *store.Tx) error {
		for _, title := range []string{"Other", "Cache first"} {
			d := tx.Create(record.Task)
			d.Set(record.Title, title)
			d.Set(record.Priority, "0")
			d.Add(record.Tags, "rare")
		}
		for range mostSorted + 5 {
			tx.Create(record.Task).Set(record.Title, "Cache")
		}
		return nil
	})

	for _, tt := range []struct {
		in       listInput
		total    int
		isCapped bool
	}{
		{listInput{}, mostSorted + 2, true},
		{listInput{Tag: "rare"}, 1, false},
		{listInput{Details: true}, mostSorted + 2, true},
	} {
		tt.in.Query, tt.in.Paging = "cache", action.Paging{Limit: 1}
		wstest.View(t, ws, func(tx *store.Tx) error {
			got, err := list(nil, tx, tt.in)
			if err != nil {
				return err
			}
			if got.Items[0].Title != "Cache first" || got.Total != tt.total || got.TotalCapped != tt.isCapped {
				t.Errorf("%+v: got %+v", tt.in, got.List)
			}
			if tt.in.Details && got.Counts[0].Total != nil {
				t.Errorf("a count among only some of the tasks is given: %d", *got.Counts[0].Total)
			}
			return nil
		})
	}
}
