package queue

import (
	"errors"
	"testing"
)

func TestSearchFindsTheFirstRedCommitInFewRuns(t *testing.T) {
	for total := range 31 {
		for red := range total + 1 { // total stands for none
			runs := 0
			green, err := search(total, 0, func(_, to int) error {
				runs++
				if to > red {
					return errors.New("red")
				}
				return nil
			})
			if green != red || (err == nil) != (red == total) || runs > 6 {
				t.Errorf("with commit %d of %d red: %d are green after %d runs, and %v", red, total, green, runs, err)
			}
		}
	}
}

func TestABatchsPassCountsOnlyWithItsTestedCommit(t *testing.T) {
	for _, tt := range []struct {
		tested []Tested
		want   int
	}{
		{[]Tested{Alone, NoGuard, ""}, 2},
		{[]Tested{InBatch, InBatch, Alone}, 3},
		{[]Tested{Alone, InBatch, InBatch}, 1},
		{[]Tested{InBatch, NoGuard}, 0},
		{[]Tested{"", Alone}, 0},
	} {
		var batch []Entry
		for _, tested := range tt.tested {
			batch = append(batch, Entry{Tested: tested})
		}
		if got := vouchedFor(batch); got != tt.want {
			t.Errorf("%q: got %d, want %d", tt.tested, got, tt.want)
		}
	}
}
