package timelinecmd

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/core/timeline"
)

func TestWhichFilesARestoreTakes(t *testing.T) {
	old := timeline.Version{Mode: "0644"}
	edited := timeline.Change{Path: "src/a", Before: old}
	lost := timeline.Change{Path: "docs/b", Before: old, Lost: true}
	created := timeline.Change{Path: "new"}
	inFoldersPlace := timeline.Change{Path: "docs"}
	step := func(files ...timeline.Change) timeline.Step { return timeline.Step{Files: files} }
	removal := step(edited, lost)
	removal.Removed = &timeline.Removal{}

	tests := map[string]struct {
		step        timeline.Step
		paths, want []string
	}{
		"all, if nothing was lost":  {step(edited, created), nil, []string{"src/a", "new"}},
		"only what was lost":        {step(edited, lost, created), nil, []string{"docs/b"}},
		"all of a removed worktree": {removal, nil, []string{"src/a", "docs/b"}},
		"the paths that are given":  {step(edited, lost), []string{"src"}, []string{"src/a"}},
		"a path that it left alone": {step(edited), []string{"docs"}, nil},
		"a file where a folder was": {step(inFoldersPlace, lost), nil, []string{"docs/b", "docs"}},
	}
	for name, test := range tests {
		var got []string
		for _, f := range choose(test.step, test.paths) {
			got = append(got, f.Path)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestVersionsOfOneFileAreCopiedApart(t *testing.T) {
	chosen := []timeline.Change{
		{Path: "a", Before: timeline.Version{Mode: "0644"}},
		{Path: "a", Place: timeline.InIndex},
		{Path: "a", Place: timeline.InStash},
		{Path: "b", Place: timeline.InIndex},
	}
	for i, want := range []string{"a", "a.staged", "a.stashed", "b"} {
		if got := nameOfCopy(chosen[i], chosen); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
