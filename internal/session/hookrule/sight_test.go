package hookrule

import (
	"bytes"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
)

func TestWhichLinesAReadMustShow(t *testing.T) {
	tests := map[string]struct {
		old, now    string
		first, last int
	}{
		"one line changed": {"a b c", "a x c", 2, 2},
		"lines appended":   {"a", "a b c", 2, 3},
		"both ends":        {"a b c", "x b y", 1, 3},
		"a line deleted":   {"a b c", "a c", 2, 1},
		"a line repeated":  {"a a", "a a a", 3, 3},
	}
	for name, test := range tests {
		first, last := changedLines(bytes.Fields([]byte(test.old)), bytes.Fields([]byte(test.now)))
		if first != test.first || last != test.last {
			t.Errorf("%s: lines %d to %d, want %d to %d", name, first, last, test.first, test.last)
		}
	}
}

func TestWhoHasWrittenSinceAVersion(t *testing.T) {
	touches := []timeline.Touch{ // the latest first
		{Before: "5", After: "6", Author: by("red")},
		{Before: "4", After: "5", Author: by("blue")},
		{Before: "3", After: "4", Author: timeline.Author{Certainty: timeline.Unknown}},
		{Before: "2", After: "3", Author: by("green")},
		{Before: "1", After: "2", Author: by("blue")},
	}
	for seen, want := range map[string][]string{"6": nil, "5": nil, "3": {"blue"}, "1": {"blue", "green"}} {
		got := otherAgents(timeline.Agent{ID: "red"}, authorsSince(seen, touches))
		if !slices.Equal(got, want) {
			t.Errorf("since version %s: got %q, want %q", seen, got, want)
		}
	}
}

func by(agent string) timeline.Author {
	return timeline.Author{Agents: []timeline.Agent{{ID: agent, Name: agent}}, Certainty: timeline.Sure}
}
