package task

import (
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestLanesAreRankedAndMayNameLaterOnes(t *testing.T) {
	got := mustWrite(t, newWorkspace(t), addSequence, addSequenceInput{Title: "Plan", Lanes: []laneInput{
		{Name: "ui", Title: "Draw it", Rank: 5, HardAfter: []string{"API"}},
		{Name: "docs", Title: "Describe it", SoftAfter: []string{"ui"}},
		{Name: "api", Title: "Serve it", Rank: 1, Scope: []string{"api"}},
	}})

	var lines []string
	for _, l := range got.Lanes {
		lines = append(lines, got.describe(l))
	}
	want := []string{"1. api: Serve it; in api", "5. ui: Draw it; after api", "6. docs: Describe it; softly after ui"}
	if !slices.Equal(lines, want) {
		t.Errorf("got %q, want %q", lines, want)
	}
}

func TestFaultyLanesAreRefused(t *testing.T) {
	ws := newWorkspace(t)
	other := mustWrite(t, ws, addSequence, addSequenceInput{Title: "Other", Lanes: []laneInput{{Title: "Taken"}}})
	free := addTask(t, ws, "Free")

	for _, c := range []struct {
		lanes []laneInput
		want  string
	}{
		{[]laneInput{{Name: "a"}}, "needs a task, or a title"},
		{[]laneInput{{Name: "a", Title: "One"}, {Name: "A", Title: "Two"}}, "is given twice"},
		{[]laneInput{{Task: free}, {Task: free}}, "is given twice"},
		{[]laneInput{{Task: other.Lanes[0].ID}}, "is a lane of sequence"},
		{[]laneInput{{Title: "One", HardAfter: []string{"missing"}}}, "names no lane and no task"},
		{[]laneInput{{Title: "One", HardAfter: []string{free[:3]}}}, "names no lane and no task"},
	} {
		_, err := write(t, ws, addSequence, addSequenceInput{Title: "Plan", Lanes: c.lanes})
		if codeOf(err) != fault.Invalid || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.lanes, err, c.want)
		}
	}
}
