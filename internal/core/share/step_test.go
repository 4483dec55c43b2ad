package share

import (
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
)

func textFile(text string) tree.File { return tree.NewFile([]byte(text), tree.DefaultMode) }

func TestAStepGoesOntoAShare(t *testing.T) {
	const tangled = "tangled"
	tests := []struct{ name, shared, before, after, want string }{
		{"beside another's line", "a\nb\n", "a\nTheirs\n", "Mine\nTheirs\n", "Mine\nb\n"},
		{"below another's addition", "a\n", "a\nTheirs\n", "a\nTheirs\nMine\n", "a\nMine\n"},
		{"beside another's deletion", "a\nb\nc\n", "a\nc\n", "Mine\nc\n", "Mine\nb\nc\n"},
		{"CRLF, with no last ending", "a\r\nb", "Theirs\r\nb", "Theirs\r\nMine", "a\r\nMine"},
		{"rewriting another's line", "x = 1\n", "x = 2\n", "x = 2 + y\n", tangled},
		{"in another's block", "a\n", "a\nif x:\n  y\n", "a\nif x:\n  y\n  mine\n", tangled},
		{"under a rewritten opener", "if a:\n  y\n", "if b:\n  y\n", "if b:\n  y\n  z\n", "if a:\n  y\n  z\n"},
		{"a binary file", "\x00a", "\x00b", "\x00c", tangled},
	}
	for _, tt := range tests {
		step := tree.Step{Path: "f", Before: textFile(tt.before), After: textFile(tt.after)}
		carried, isParted := Onto(textFile(tt.shared), step)

		got := string(carried.After.Data)
		if !isParted {
			got = tangled
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAStepIsFoundWithinAShare(t *testing.T) {
	tests := []struct{ name, shared, before, after, want string }{
		{"without another's line", "Mine\nb\n", "a\nTheirs\n", "Mine\nTheirs\n", "a\nb\n|Mine\nb\n"},
		{"which the step takes too", "Mine\nb\n", "a\nb\n", "Mine\nTheirs\n", "a\nb\n|Mine\nTheirs\n"},
	}
	for _, tt := range tests {
		found := Within(
			textFile(tt.shared),
			tree.Step{Path: "f", Before: textFile(tt.before), After: textFile(tt.after)},
		)

		if got := string(found.Before.Data) + "|" + string(found.After.Data); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
