package hookrule

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/shell"
)

func TestWhatAToolDoesToFiles(t *testing.T) {
	verbs := map[shell.Op]string{
		shell.Read:     "read",
		shell.Edit:     "edit",
		shell.Replace:  "replace",
		shell.Delete:   "delete",
		shell.MoveAway: "move",
	}
	patch := func(body string) harness.Tool {
		return harness.Tool{Kind: harness.Patch, Text: "*** Begin Patch\n" + body + "*** End Patch\n"}
	}

	tests := map[string]struct {
		tool harness.Tool
		want []string
	}{
		"a read":               {harness.Tool{Kind: harness.Read, Path: "a"}, []string{"read a"}},
		"a write":              {harness.Tool{Kind: harness.Write, Path: "a"}, []string{"replace a"}},
		"a write with no path": {harness.Tool{Kind: harness.Write}, nil},
		"a deletion":           {harness.Tool{Kind: harness.Delete, Path: "a"}, []string{"delete a"}},
		"two edits": {
			harness.Tool{Kind: harness.Edit, Edits: []harness.Replacement{{Path: "a"}, {Path: "b"}}},
			[]string{"edit a", "edit b"},
		},
		"a patch that adds":    {patch("*** Add File: a\n+x\n"), []string{"replace a"}},
		"a patch that deletes": {patch("*** Delete File: a\n"), []string{"delete a"}},
		"a patch that updates": {patch("*** Update File: a\n@@\n-x\n+y\n"), []string{"edit a"}},
		"a patch that moves": {
			patch("*** Update File: a\n*** Move to: b\n@@\n-x\n+y\n"),
			[]string{"replace b", "move a"},
		},
		"a patch that does not parse": {patch("*** Update File: a\nno hunk\n"), []string{"edit a"}},
	}

	dir := t.TempDir()
	for name, test := range tests {
		effects, _ := effectsOf(harness.Event{Dir: dir, Tool: test.tool})
		var got []string
		for _, e := range effects {
			got = append(got, verbs[e.Op]+" "+relative(dir, e.Path))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAMoveIsADeletionIfItsTargetIsDestroyed(t *testing.T) {
	tests := map[string]struct {
		later []shell.Effect
		want  []string
	}{
		"nothing follows":       {nil, nil},
		"the target is read":    {[]shell.Effect{{Op: shell.Read, Path: "/t/b"}}, nil},
		"the target is deleted": {[]shell.Effect{{Op: shell.Delete, Path: "/t/b"}}, []string{"/a"}},
		"its folder is deleted": {[]shell.Effect{{Op: shell.Delete, Path: "/t"}}, []string{"/a"}},
		"a part is deleted":     {[]shell.Effect{{Op: shell.Delete, Path: "/t/b/c"}}, []string{"/a/c"}},
		"a neighbour goes":      {[]shell.Effect{{Op: shell.Delete, Path: "/t/bb"}}, nil},
		"the move's own write":  {[]shell.Effect{{Op: shell.Replace, Path: "/t/b", Source: "/a"}}, nil},
		"it is overwritten":     {[]shell.Effect{{Op: shell.Replace, Path: "/t/b", Source: "/z"}}, []string{"/a"}},
		"it is moved on in time": {
			[]shell.Effect{{Op: shell.MoveAway, Path: "/t/b", Target: "/u"}, {Op: shell.Delete, Path: "/t"}},
			nil,
		},
		"it is moved on, and deleted there": {
			[]shell.Effect{{Op: shell.MoveAway, Path: "/t/b", Target: "/u"}, {Op: shell.Delete, Path: "/u"}},
			[]string{"/a"},
		},
	}

	move := shell.Effect{Op: shell.MoveAway, Path: "/a", Target: "/t/b"}
	for name, test := range tests {
		var got []string
		for _, e := range destroyedLater(move, test.later) {
			got = append(got, e.Path)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: deletes %q, want %q", name, got, test.want)
		}
	}
}
