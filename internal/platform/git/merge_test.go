package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newFork returns a worktree whose branch has parted from main, with one setting of the user's.
func newFork(t *testing.T, setting, value string) (main, side Repo) {
	t.Helper()
	main = newRepo(t)
	start := commitFile(t, main, "a", "1\n")
	_, err := Run(t.Context(), main.Root, "config", setting, value)
	check(t, err)

	side, err = main.AddWorktree(t.Context(), filepath.Join(t.TempDir(), "side"), "it's=mine", start)
	check(t, err)
	commitFile(t, side, "a", "ours\n")
	return main, side
}

func TestTheUsersSettingsChangeNoMerge(t *testing.T) {
	for _, setting := range []string{
		"branch.it's=mine.mergeOptions --squash",
		"branch.it's=mine.mergeOptions --no-commit",
		"branch.it's=mine.mergeOptions --strategy=ours",
		"merge.ff only",
		"pull.twohead ours",
		"core.ignoreStat true",
		"trailer.ifMissing doNothing",
	} {
		t.Run(setting, func(t *testing.T) {
			name, value, _ := strings.Cut(setting, " ")
			main, side := newFork(t, name, value)
			theirs := commitFile(t, main, "b", "theirs\n")

			conflicted, err := side.StartMerge(t.Context(), "Ann", theirs)
			check(t, err)
			got, err := side.runLine(t.Context(), "show", "--no-patch", "HEAD:a", "HEAD:b", "HEAD^2:b", "HEAD^")
			if conflicted || !strings.HasPrefix(got, "ours\ntheirs\n") || !strings.Contains(got, "Belay-Author") {
				t.Errorf("conflicted: %t; HEAD has %q, %v", conflicted, got, err)
			}
		})
	}
}

func TestTheUsersSettingsSettleNoConflict(t *testing.T) {
	for name, value := range map[string]string{
		"branch.it's=mine.mergeOptions": "-Xours",
		"merge.conflictStyle":           "diff3",
		"rerere.enabled":                "true",
	} {
		t.Run(name, func(t *testing.T) {
			main, side := newFork(t, name, value)

			conflicted, err := side.StartMerge(t.Context(), "Ann", commitFile(t, main, "a", "theirs\n"))
			check(t, err)
			got, err := os.ReadFile(side.Path("a"))
			if !conflicted || !strings.Contains(string(got), "ours\n=======\ntheirs\n") {
				t.Errorf("conflicted: %t; the file has %q, %v", conflicted, got, err)
			}
			if exists(filepath.Join(main.CommonDir, "rr-cache")) {
				t.Error("what a worker makes of it would be replayed in the user's merges")
			}
		})
	}
}
