package patch_test

import (
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
)

func TestTrace(t *testing.T) {
	older := strings.Fields("a b c d")
	newer := strings.Fields("new a B c d")
	cases := []struct {
		line, was int
		same      bool
	}{
		{line: 0, was: patch.Inserted},
		{line: 1, was: 0, same: true},
		{line: 2, was: 1},
		{line: 4, was: 3, same: true},
	}
	for _, c := range cases {
		was, same := patch.Trace(older, newer, c.line)

		if was != c.was || same != c.same {
			t.Errorf("line %d: got %d, %t; want %d, %t", c.line, was, same, c.was, c.same)
		}
	}
}

func TestDiffSaysWhereItWasCut(t *testing.T) {
	const first = "diff --git a/a b/a\nnew file mode 100644\n--- /dev/null\n+++ b/a\n@@ -0,0 +1 @@\n+x\n"
	file := tree.NewFile([]byte("x\n"), tree.DefaultMode)

	got := patch.Diff([]tree.Step{{Path: "a", After: file}, {Path: "b", After: file}}, len(first)+5)

	if want := first + "(cut here, with 1 file to go)\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
