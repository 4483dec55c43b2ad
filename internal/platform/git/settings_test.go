package git

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

const unusualSettings = `
[color]
	ui = always
	grep = always
	diff = always
[log]
	showRoot = false
	follow = true
[i18n]
	logOutputEncoding = ISO-8859-1
[diff]
	orderFile = no-such-file
[submodule]
	recurse = true
[commit]
	gpgSign = true
[push]
	gpgSign = true
	pushOption = ci.skip
[gpg]
	program = false
`

func TestTheUsersSettingsChangeNoAnswer(t *testing.T) {
	repo := newRepo(t)
	remote := t.TempDir()
	_, err := Run(t.Context(), remote, "init", "--quiet", "--bare", "--template=")
	check(t, err)
	_, err = Run(t.Context(), repo.Root, "remote", "add", "origin", remote)
	check(t, err)

	write(t, repo, "a", "word\n")
	commit, err := repo.CommitAll(t.Context(), "Ann", "Café")
	check(t, err)

	settings := filepath.Join(t.TempDir(), "gitconfig")
	check(t, os.WriteFile(settings, []byte(unusualSettings), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", settings)
	t.Setenv("GIT_ICASE_PATHSPECS", "1")

	files, err := repo.Mentioning(t.Context(), "word")
	if err != nil || !slices.Equal(files, []string{"a"}) {
		t.Errorf("Mentioning = %q, %v", files, err)
	}
	commits, err := repo.Commits(t.Context(), 5, "a")
	if err != nil || len(commits) != 1 || commits[0].Subject != "Café" ||
		!slices.Equal(commits[0].Paths, []string{"a"}) {
		t.Errorf("Commits = %q, %v", commits, err)
	}
	history, err := repo.History(t.Context(), "a", 5)
	if err != nil || len(history) != 1 || history[0].To.Mode != Regular {
		t.Errorf("History = %v, %v", history, err)
	}

	check(t, repo.Push(t.Context(), "origin", "refs/belay/log", "", commit))
	fetched, err := repo.Fetch(t.Context(), "origin", "refs/belay/log", "refs/belay/fetched")
	if err != nil || fetched != commit {
		t.Errorf("Fetch = %q, %v", fetched, err)
	}
}
