package oplog_test

import (
	"crypto/rand"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/ledger/oplog"
)

// setTitle returns an op that replaces the titles which some earlier ops leave on the record "r".
func setTitle(t *testing.T, action, title string, seen ...*oplog.Op) *oplog.Op {
	t.Helper()
	base := &oplog.State{}
	if len(seen) > 0 {
		states, _ := oplog.Fold(seen)
		base = states["r"]
	}

	put := oplog.Put{Field: "title", Value: title}
	for _, head := range base.Heads("title") {
		put.Replaces = append(put.Replaces, head.ID())
	}

	origin := sampleOrigin()
	origin.Action = action
	op, err := oplog.Seal(origin, []oplog.Edit{{Record: "r", Base: base, Puts: []oplog.Put{put}}}, rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return op
}

func TestFold(t *testing.T) {
	first := setTitle(t, "edit", "first")
	left := setTitle(t, "edit", "left", first)
	right := setTitle(t, "edit", "right", first)
	merged := setTitle(t, "edit", "merged", first, left, right)
	renewed := setTitle(t, oplog.Renewal, "renewed", first)

	tests := []struct {
		name    string
		ops     []*oplog.Op
		titles  []string
		version int
		held    []string
	}{
		{name: "a write replaces what it saw", ops: []*oplog.Op{first, left}, titles: []string{"left"}, version: 2},
		{name: "a repeat counts once", ops: []*oplog.Op{first, first}, titles: []string{"first"}, version: 1},
		{name: "a renewal is no version", ops: []*oplog.Op{first, renewed}, titles: []string{"renewed"}, version: 1},
		{
			name:    "concurrent writes both stay",
			ops:     []*oplog.Op{first, left, right},
			titles:  []string{"left", "right"},
			version: 3,
		},
		{
			name:    "the order of arrival does not matter",
			ops:     []*oplog.Op{merged, right, left, first},
			titles:  []string{"merged"},
			version: 4,
		},
		{
			name:    "an op waits for all that it saw",
			ops:     []*oplog.Op{first, left, merged},
			titles:  []string{"left"},
			version: 2,
			held:    []string{merged.ID},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			states, held := oplog.Fold(test.ops)
			state := states["r"]

			var titles []string
			for _, head := range state.Heads("title") {
				titles = append(titles, head.Value)
			}
			slices.Sort(titles)
			if !slices.Equal(titles, test.titles) || state.Version != test.version || !slices.Equal(held, test.held) {
				t.Errorf("got %v in version %d, and held %v", titles, state.Version, held)
			}
		})
	}
}
