package hookrule

import (
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/shell"
)

func TestWhatAFileWouldBecome(t *testing.T) {
	edit := func(r harness.Replacement) effect { return effect{Effect: shell.Effect{Op: shell.Edit}, edit: &r} }
	write := func(op shell.Op, text string) effect { return effect{Effect: shell.Effect{Op: op, Text: &text}} }
	patch := func(hunk string) effect {
		return patched("/", "*** Begin Patch\n*** Update File: a\n@@\n"+hunk+"*** End Patch\n")[0]
	}
	type result struct {
		text         string
		whole, rough bool
	}

	tests := map[string]struct {
		effect effect
		want   result
	}{
		"a write":            {write(shell.Replace, "new\n"), result{"new\n", true, false}},
		"a program's output": {newEffect(shell.Replace, "a"), result{"", true, true}},
		"an appended line":   {write(shell.Edit, "c\n"), result{"a\nb\na\nc\n", false, false}},
		"an edit in place":   {newEffect(shell.Edit, "a"), result{"a\nb\na\n", false, true}},
		"a deletion":         {newEffect(shell.Delete, "a"), result{"", true, false}},
		"a move":             {newEffect(shell.MoveAway, "a"), result{"", false, false}},
		"an edit":            {edit(harness.Replacement{Old: "b", New: "x"}), result{"a\nx\na\n", false, false}},
		"an edit of all": {
			edit(harness.Replacement{Old: "a", New: "x", All: true}),
			result{"x\nb\nx\n", false, false},
		},
		"an edit that misses": {edit(harness.Replacement{Old: "z", New: "x"}), result{"a\nb\na\n\nx", false, true}},
		"a hunk":              {patch("-b\n+x\n"), result{"a\nx\na\n", false, false}},
	}
	for name, test := range tests {
		w := newPlannedWrite("a", tree.NewFile([]byte("a\nb\na\n"), tree.DefaultMode))
		w.apply(t.Context(), test.effect)
		if got := (result{string(w.After.Data), w.whole, w.rough}); got != test.want {
			t.Errorf("%s: got %#v, want %#v", name, got, test.want)
		}
	}
}
