//go:build unix

package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Git passes over a changed file only if it believes the monitor, so that shows that none of our settings is in the way.
func TestStatusUsesTheUsersMonitor(t *testing.T) {
	repo := newRepo(t)
	write(t, repo, "reported", "1\n")
	commitFile(t, repo, "unreported", "1\n")
	for _, name := range []string{"reported", "unreported"} { // git reads a file that is as young as the index
		check(t, os.Chtimes(repo.Path(name), time.Time{}, time.Now().Add(-time.Hour)))
	}

	hook := filepath.Join(t.TempDir(), "monitor")
	check(t, os.WriteFile(hook, []byte("#!/bin/sh\nprintf 'token\\0reported\\0'\n"), 0o700))
	for _, args := range [][]string{{"config", "core.fsmonitor", hook}, {"status"}, {"status"}} {
		users := exec.Command("git", args...)
		users.Dir, users.Env = repo.Root, append(Unbound(os.Environ()), "GIT_OPTIONAL_LOCKS=1")
		check(t, users.Run())
	}

	write(t, repo, "reported", "changed\n")
	write(t, repo, "unreported", "changed\n")
	for _, isQuick := range []bool{true, false} {
		status, err := repo.Status(t.Context(), isQuick)
		check(t, err)
		if len(status.Changes) != 1 || status.Changes[0].Path != "reported" {
			t.Errorf("the changes are %+v", status.Changes)
		}
	}
}
