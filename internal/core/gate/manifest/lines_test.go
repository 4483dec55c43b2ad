package manifest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
)

func textStep(before, after string) tree.Step {
	return tree.Step{
		Path:   "f",
		Before: tree.NewFile([]byte(before), tree.DefaultMode),
		After:  tree.NewFile([]byte(after), tree.DefaultMode),
	}
}

func TestChangesToASharedFileAddUpInAnyOrder(t *testing.T) {
	const fork = "a\nb\nc\nd\n"
	red := record.File{Lines: LinesOf(textStep(fork, "R\nb\nc\nd\n"))}
	blue := record.File{Lines: LinesOf(textStep(fork, "a\nB\nc\nd\n")), Shared: true}
	both := []record.File{red, blue}

	many, grown := slices.Clone(both), "R\nB\nc\nd\n"
	for i := range 3 * mostInParts {
		line := fmt.Sprintln(i)
		many = append(many, record.File{Lines: LinesOf(textStep(fork, fork+line))})
		grown += line
	}

	tests := []struct {
		name, head string
		changes    []record.File
		want       bool
	}{
		{"both", "R\nB\nc\nd\n", both, true},
		{"only the later", "a\nB\nc\nd\n", both, true},
		{"as CRLF", "R\r\nB\r\nc\r\nd\r\n", both, true},
		{"many", grown, many, true},
		{"a line more", "R\nB\nc\nd\ne\n", both, false},
		{"a line less", "R\nB\nc\n", both, false},
		{"a moved line", "R\nB\nd\nc\n", both, false},
		{"no final newline", "R\nB\nc\nd", both, false},
		{"a file that was not shared", "R\nb\nc\nd\n", []record.File{red}, false},
	}
	for _, tt := range tests {
		if got := AddUp(textStep(fork, tt.head), tt.changes); got != tt.want {
			t.Errorf("%s: got %t", tt.name, got)
		}
	}
}
