package memory

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/store"
)

func TestARecordInBothRankingsComesFirst(t *testing.T) {
	byWords := []store.Scored{{Num: 1, Score: 90}, {Num: 2, Score: 5}, {Num: 3, Score: 4}}
	byMeaning := []store.Scored{{Num: 4, Score: 0.9}, {Num: 3, Score: 0.8}}

	var got []int
	for _, s := range fuse(byWords, byMeaning) {
		got = append(got, s.Num)
	}
	if want := []int{3, 1, 4, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
