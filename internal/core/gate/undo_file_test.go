package gate

import (
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/tree"
)

func TestRevertTakesOutOneEdit(t *testing.T) {
	file := func(text string) tree.File {
		if text == missing {
			return tree.File{}
		}
		return tree.NewFile([]byte(text), tree.DefaultMode)
	}
	cases := []struct {
		name               string
		before, after, now string
		want               string
		isWhole            bool
	}{
		{"nothing came since", "a\n", "b\n", "b\n", "a\n", true},
		{"a later line stays", "a\nb\nc\n", "A\nb\nc\n", "A\nb\nc\nd\n", "a\nb\nc\nd\n", true},
		{"a new file goes", missing, "a\n", "a\n", missing, true},
		{"a new file stays for a later line", missing, "a\n", "a\nb\n", "b\n", true},
		{"the file was deleted since", "a\n", "b\n", missing, missing, false},
		{"a binary file was changed since", "\x00a", "\x00b", "\x00c", "\x00c", false},
	}
	for _, c := range cases {
		f := undoneFile{now: file(c.now), result: file(c.now)}

		isWhole := f.revert("f", file(c.before), file(c.after))

		if isWhole != c.isWhole || f.result.Image != file(c.want).Image {
			t.Errorf("%s: got %q, %t; want %q, %t", c.name, f.result.Data, isWhole, c.want, c.isWhole)
		}
	}
}
