package git

import (
	"os"
	"os/exec"
	"testing"
)

func TestFindingNothingIsNoFailure(t *testing.T) {
	repo := Repo{Root: t.TempDir()}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CEILING_DIRECTORIES", os.TempDir())

	if _, err := repo.Commits(t.Context(), 10); err == nil {
		t.Error("a folder that is no repository has a history")
	}
	if _, err := repo.Mentioning(t.Context(), "word"); err == nil {
		t.Error("a folder that is no repository can be searched")
	}

	if out, err := exec.Command("git", "init", repo.Root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if commits, err := repo.Commits(t.Context(), 10); len(commits) > 0 || err != nil {
		t.Errorf("before a first commit, the history is %v (%v)", commits, err)
	}
	if files, err := repo.Mentioning(t.Context(), "word"); len(files) > 0 || err != nil {
		t.Errorf("a word that no file has is in %v (%v)", files, err)
	}
}
