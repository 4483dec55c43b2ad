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
