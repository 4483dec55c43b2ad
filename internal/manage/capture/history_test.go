package capture

import (
	"slices"
	"testing"

	"github.com/belay-dev/belay/internal/platform/git"
)

func TestWhatHistorySuggests(t *testing.T) {
	commits := func(count int, subject, path string) []git.Commit {
		return slices.Repeat([]git.Commit{{ID: "abc", Subject: subject, Paths: []string{path}}}, count)
	}
	const (
		reverted = `This was tried and reverted: "Add a cache"`
		fragile  = "a.go has needed repeated fixes, so test changes to it well"
		style    = `Name commits in the Conventional Commits style, like "fix(parser): …"`
	)

	for _, c := range []struct {
		name    string
		commits []git.Commit
		want    []string
	}{
		{"a revert", commits(1, `Revert "Add a cache"`, "a.go"), []string{reverted}},
		{"a reverted revert", commits(1, `Revert "Revert "Add a cache""`, "a.go"), nil},
		{"a revert in test data", commits(1, `Revert "Add a cache"`, "testdata/a.go"), nil},
		{"two fixes", commits(2, "Fix a leak", "a.go"), nil},
		{"three fixes", commits(3, "Hotfix a leak", "a.go"), []string{fragile}},
		{"fixes of a file that is gone", commits(3, "Fix a leak", "gone.go"), nil},
		{"too few for a style", commits(9, "feat: more", "a.go"), nil},
		{"eight in ten", append(commits(8, "feat(ui)!: more", "a.go"), commits(2, "More", "a.go")...), []string{style}},
		{"seven in ten", append(commits(7, "feat: more", "a.go"), commits(3, "More", "a.go")...), nil},
	} {
		var got []string
		for _, note := range fromHistory(c.commits, []string{"a.go"}) {
			got = append(got, note.Title)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
