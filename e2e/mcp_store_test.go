package e2e

import (
	"os"
	"testing"

	"github.com/belay-dev/belay/internal/platform/fault"
)

func TestAnIdleMCPServerHasClosedTheStore(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	p := newProject(t)
	p.serve().ok("task_add", args{"title": "One"})

	// SQLite's last connection empties the log.
	eventually(t, "the closing", func() bool {
		log, err := os.Stat(p.path(".git/belay/belay.db-wal"))
		check(t, err)
		return log.Size() == 0
	})
}

func TestMCPNoticesAStoreThatWasJustReplaced(t *testing.T) {
	skipOnServer(t)
	t.Parallel()
	p := newProject(t)
	database := p.path(".git/belay/belay.db")
	p.sh("cp .git/belay/belay.db ../empty.db")

	c := p.serve()
	id := c.ok("task_add", args{"title": "In the first store"}).Data.ID
	check(t, os.Rename(database, p.path("../first.db")))
	check(t, os.Rename(p.path("../empty.db"), database))
	c.gives(fault.NotFound, "record_get", args{"id": id})
	c.ok("task_add", args{"title": "In the second"})
	p.healthy()

	check(t, os.Rename(p.path("../first.db"), database))
	c.ok("record_get", args{"id": id})
	p.healthy()
}
