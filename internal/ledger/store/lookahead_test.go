package store_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

func TestOpsThatArriveTogetherMayWaitForEachOtherAndRepeat(t *testing.T) {
	ops := history(t, 60, func(n int, last *record.Record) *record.Draft {
		if n%2 == 0 {
			return record.Create(strconv.Itoa(n), record.Task)
		}
		d := &record.Draft{Base: last}
		d.Set(record.Title, "Named")
		return d
	})
	want := backend("").replica(t, "a")
	want.ingest(ops)

	var lines [][]byte
	for _, op := range slices.Backward(ops) {
		lines = append(lines, op.Line, op.Line)
	}
	got := backend("").replica(t, "b")
	received := 0
	for some := range slices.Chunk(lines, 71) { // which parts an op from its repeat
		got.do(func(tx *store.Tx) error {
			arrivals, err := tx.IngestAll(some, fsx.Forever)
			for _, arrival := range arrivals {
				if arrival.IsNew {
					received++
				}
			}
			return err
		})
	}

	if received != len(ops) || got.digest() != want.digest() {
		t.Errorf(
			"%d of %d ops were new, and the digests are %s and %s",
			received,
			len(ops),
			got.digest(),
			want.digest(),
		)
	}
}
