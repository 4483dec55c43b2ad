package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sqlite "github.com/ncruces/go-sqlite3/driver"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// The files in testdata/format1 are never written again: every later release must open them.
func TestFormatOneStillOpens(t *testing.T) {
	t.Parallel()
	skipOnServer(t)
	const digest = "10296bcb0c3c890b7ae9afcfb7906db440bddd3d8bdb686015ec4bc2942cfc58"
	p := newProject(t)
	bundle, err := filepath.Abs("testdata/format1/repository.bundle")
	check(t, err)
	p.git("clone", "--quiet", "--mirror", bundle, "../origin.git")

	for _, from := range []string{"log", "store"} {
		p.git("clone", "--quiet", "--branch", "main", "../origin.git", "../"+from)
		clone := p
		clone.dir = filepath.Join(p.home, from)
		if from == "log" {
			clone.ok("init", "none")
			clone.ok("sync")
		} else {
			clone.takeFormatOneStore()
		}
		if got := clone.ok("doctor", "--strict").Data.StateDigest; got != digest {
			t.Errorf("from the %s, the state is %s", from, got)
		}

		contains(t, clone.ok("task", "ready").whole, "Refresh tokens")
		contains(t, clone.ok("search", "hour").whole, "Tokens last an hour")
		contains(t, clone.ok("mission", "list").whole, `"recipe":"ideate"`)
		contains(t, clone.ok("skill", "show", "tidy").whole, "Sweep.")
		clone.ok("verify", "HEAD~")
		clone.ok("task", "add", "It still takes writes")
	}
}

func (p project) takeFormatOneStore() {
	packed, err := os.Open("testdata/format1/store.gz")
	check(p.t, err)
	unpacked, err := gzip.NewReader(packed)
	check(p.t, err)
	data, err := io.ReadAll(unpacked)
	check(p.t, err)
	check(p.t, packed.Close())
	check(p.t, fsx.Save(filepath.Join(p.dir, ".git/belay/belay.db"), data))
}

func TestFormatOneOpensWhereItCannotBeMigrated(t *testing.T) {
	t.Parallel()
	skipOnServer(t)
	p := newProject(t)
	check(t, os.Remove(filepath.Join(p.dir, ".belay/config.toml"))) // it names another project
	p.takeFormatOneStore()

	out := p.mounted(`
		mount --bind .git .git && mount -o remount,bind,ro .git || exit 1
		belay task list --status all --json
		belay audit --action task --json
		belay task add During --json; echo "exit $?"`)
	inOrder(t, out, `"ok":true`, `"kind":"task"`, `"action":"task.add"`, `"read_only"`, "exit 1")
}

// In this worktree, blue has replaced an uncommitted file through the gate, red has read a file that a person then
// edited, and the hooks have seen green edit a third.
func TestFormatOneCopiesStillRollBackAndMerge(t *testing.T) {
	t.Parallel()
	skipOnServer(t)
	archive, err := filepath.Abs("testdata/format1/worktree.tar.gz")
	check(t, err)

	for _, first := range [][]string{{"whoami"}, {"change", "prune"}} { // the second moves the copies
		p := newProject(t)
		p.sh("rm -rf .git .belay && tar --no-same-owner -xzf " + archive)
		p.asIfInPlace()
		p.ok(first...)
		if isMoved := !exists(p.path(".git/belay/images")); first[0] == "change" && !isMoved {
			t.Error("the old copies are still there")
		}

		mine := strings.NewReplacer("line 6", "line six", "line 12", "line twelve").Replace(numbered(12))
		p.as("red").want(0, p.as("red").apply(file{Path: "merged.txt", Content: mine}))
		p.holds("merged.txt", strings.Replace(mine, "line 1\n", "line one\n", 1))

		p.ok("change", "rollback", p.ok("why", "rolled.txt").Data.Items[0].ID)
		p.holds("rolled.txt", "never committed\n")

		p.lossIn(p.session("gold").runs(unnamed("git checkout edited.txt")).context, "claude-gull-64")
		p.healthy()
	}
}

// asIfInPlace undoes what unpacking does to a clone: a copy gets another name, its agents other ids, and all is old.
func (p project) asIfInPlace() {
	p.sh("find .git/belay -exec touch {} +")
	red := p.as("red").ok("whoami").Data.ID
	check(p.t, os.RemoveAll(p.path(".git/belay/timeline")))
	repo, err := git.Find(p.dir)
	check(p.t, err)
	db, err := sqlite.Open(p.path(".git/belay/belay.db"))
	check(p.t, err)
	defer db.Close()

	const update = `UPDATE seen SET agent = '%s' WHERE path = 'merged.txt';
		UPDATE seen SET worktree = '.main@%s', at = %d;
		UPDATE writes SET worktree = '.main@%[2]s', at = %[3]d`
	_, err = db.Exec(fmt.Sprintf(update, red, statedir.Of(repo).CloneName(), time.Now().UnixMicro()))
	check(p.t, err)
}
