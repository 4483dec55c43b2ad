package main

import (
	"io"
	"testing"
)

func TestWhichCostsMissTheirGoals(t *testing.T) {
	base := cost{cpu: 8, empty: 1, wall: 10, peakMiB: 30}
	goals := row{goal: 8, growth: 1.5}
	tests := map[string]struct {
		row     row
		on      backend
		largest cost
		want    bool
	}{
		"just at the goals":        {goals, sqlite, cost{cpu: 12, empty: 1, wall: 10}, false},
		"too slow":                 {row{goal: 7, growth: 1.5}, sqlite, base, true},
		"no goal for time":         {row{growth: 1.5}, sqlite, base, false},
		"it grows":                 {goals, sqlite, cost{cpu: 13, empty: 1, wall: 10}, true},
		"it waits for a disk":      {goals, sqlite, cost{cpu: 8, empty: 1, wall: 20}, false},
		"it waits for a server":    {goals, postgres, cost{cpu: 8, empty: 1, wall: 20}, true},
		"memory, at any size":      {goals, sqlite, cost{cpu: 8, empty: 1, wall: 10, peakMiB: 40}, true},
		"memory, with large input": {row{growth: 1.5, large: true}, sqlite, cost{cpu: 8, empty: 1, peakMiB: 90}, false},
	}
	for name, test := range tests {
		err := test.row.report(io.Discard, []cost{base, test.largest}, test.on)
		if (err != nil) != test.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
