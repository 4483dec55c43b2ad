package e2e

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// damage edits the bytes of the store's file.
func (p project) damage(edit func(database []byte)) {
	path := p.path(".git/belay/belay.db")
	data, err := os.ReadFile(path)
	check(p.t, err)
	edit(data)
	check(p.t, os.WriteFile(path, data, 0o666))
}

func TestADamagedDatabaseIsRecovered(t *testing.T) {
	p := newTeam(t, "red")[0]
	p.ok("task", "add", "Synced")
	p.ok("sync")
	p.ok("task", "add", "Backed up")
	p.ok("export", "backup", "../backup.jsonl")
	p.want(4, p.run("recover"))

	p.damage(func(database []byte) { clear(database[:4096]) })
	p.says(p.ok("doctor").raw, "`belay recover`")
	p.want(2, p.run("recover", "a.txt"))
	p.ok("recover", "--dry-run")
	p.says(p.ok("recover", "../backup.jsonl").raw, `"from_backup":2`)

	// Where the file still opens, what was never sent is saved from it.
	p.ok("task", "add", "Unsent")
	p.damage(func(database []byte) {
		copy(database, bytes.ReplaceAll(database, []byte(`"text":"Synced"`), []byte(`"text":"Sinked"`)))
	})
	p.says(p.ok("recover").raw, `"salvaged":2`, `"from_remote":1`)

	if got := strings.Join(titles(p.ok("task", "ready").Data.Items), ", "); got != "Backed up, Synced, Unsent" {
		t.Errorf("ready are %s", got)
	}
	p.healthy()
}

func TestADeletedDatabaseIsRecovered(t *testing.T) {
	p := newTeam(t, "red")[0]
	p.ok("task", "add", "Synced")
	p.ok("sync")

	for _, deletion := range []string{"rm .git/belay/belay.db*", "rm -r .git/belay"} {
		p.sh(deletion)
		p.says(p.ok("recover", "--dry-run").raw, `"from_remote":1`)
		p.says(p.want(3, p.run("task", "ready")).raw, "database is gone", "belay recover")
		p.says(p.ok("recover").raw, `"set_aside":""`, `"from_remote":1`)
		p.says(p.ok("task", "ready").raw, "Synced")
	}
	p.healthy()
}

func TestARecoveryThatBringsNothingBackFails(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	p := newProject(t)
	p.want(4, p.run("recover"))
	p.ok("task", "add", "Backed up")
	p.ok("export", "backup", "../backup.jsonl")

	p.damage(func(database []byte) { clear(database[:4096]) })
	p.says(p.want(1, p.run("recover", "--dry-run")).raw, "no record can be restored")
	p.says(p.want(1, p.run("recover")).raw, "the new store is empty")

	p.says(p.ok("recover", "../backup.jsonl").raw, `"from_backup":1`)
	p.healthy()
}

func TestANestedProjectIsRecoveredApart(t *testing.T) {
	p := newTeam(t, "red")[0]
	p.write("web/index.html", "")
	p.ok("-C", "web", "init", "--nested")
	p.ok("task", "add", "Outer")
	p.ok("task", "add", "Inner", "--project", "web")
	p.ok("sync", "--project", "web")

	p.sh("for f in .git/belay/projects/*/belay.db; do head -c 8192 /dev/zero >$f; done")
	p.want(4, p.run("recover"))
	p.says(p.ok("recover", "--project", "web").raw, "projects", `"from_remote":1`)
	p.says(p.ok("task", "ready").raw, "Outer")

	// That the outer store is damaged too does not make it the one that is meant.
	p.sh("rm -r .git/belay/projects")
	p.damage(func(database []byte) { clear(database[:4096]) })
	p.says(p.ok("recover", "--project", "web").raw, `"set_aside":""`, `"from_remote":1`)
	p.says(p.ok("task", "ready", "--project", "web").raw, "Inner")
	p.want(1, p.run("task", "ready"))
}
