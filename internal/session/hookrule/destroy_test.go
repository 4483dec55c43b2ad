package hookrule

import (
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/shell"
)

func TestWhichFilesACommandTakes(t *testing.T) {
	exists := timeline.Version{Mode: "0644"}
	edited := timeline.File{Path: "src/a.go", Version: exists, Unstaged: true}
	staged := timeline.File{Path: "src/a.go", Version: exists}
	hidden := timeline.File{Path: "src/a.go", Version: exists, Hidden: true}
	deleted := timeline.File{Path: "src/a.go"}
	untracked := timeline.File{Path: "new.go", Version: exists, Untracked: true}
	ignored := timeline.File{Path: ".env", Version: exists, Ignored: true}
	nested := timeline.File{Path: "lib/a.go", Part: "lib", Version: exists, Unstaged: true}

	remove := func(path string) shell.Effect { return shell.Effect{Op: shell.Delete, Path: path} }
	checkout := func(path string) shell.Effect {
		return shell.Effect{Op: shell.Discard, Path: path, Tracked: true, FromIndex: true}
	}
	reset := shell.Effect{Op: shell.Discard, Path: "docs", Worktree: true, Tracked: true}
	clean := shell.Effect{Op: shell.Discard, Path: ".", Untracked: true}
	cleanAll := shell.Effect{Op: shell.Discard, Path: ".", Untracked: true, Ignored: true, Forced: true}

	tests := map[string]struct {
		effect shell.Effect
		file   timeline.File
		want   bool
	}{
		"rm of its folder":                {remove("src"), edited, true},
		"rm of a like name":               {remove("sr"), edited, false},
		"rm of what is deleted":           {remove("src"), deleted, false},
		"reset, from another folder":      {reset, staged, true},
		"reset, of a deletion":            {reset, deleted, true},
		"reset, of a new file":            {reset, untracked, false},
		"reset, of what git passes over":  {reset, hidden, false},
		"reset, of a nested repository":   {reset, nested, false},
		"checkout":                        {checkout("src"), edited, true},
		"checkout of what is staged":      {checkout("src"), staged, false},
		"checkout by a glob":              {checkout("*.go"), edited, true},
		"checkout by another glob":        {checkout("*.md"), edited, false},
		"clean":                           {clean, untracked, true},
		"clean, of a tracked file":        {clean, edited, false},
		"clean, of an ignored file":       {clean, ignored, false},
		"clean -xff, of an ignored file":  {cleanAll, ignored, true},
		"clean -xff, of a nested project": {cleanAll, nested, true},
	}
	for name, test := range tests {
		if got := (effect{Effect: test.effect}).takes(test.file); got != test.want {
			t.Errorf("%s: takes is %v", name, got)
		}
	}
}

func TestStashNumber(t *testing.T) {
	for name, want := range map[string]int{"stash@{0}": 0, "stash@{12}": 12, "3": 3, "stash@{yesterday}": -1, "$X": -1} {
		if got := stashNumber(name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}
