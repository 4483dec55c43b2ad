package exchange

import (
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// A hooked issue is in an agent's hands, and a pinned one is context rather than work.
var beadsStatuses = map[string]string{record.Open: "", record.InProgress: "hooked", record.Blocked: "", record.Deferred: "pinned", record.Done: "closed"}

func readBeads(c *action.Call, path string) ([]*source, error) {
	return readLines(c.Ctx, c.Workspace, inside(c.Origin, path, "issues.jsonl", ".beads/issues.jsonl"), parseBead)
}

func parseBead(line []byte) *source {
	e, failed := parseEntry(line)
	if failed != nil {
		return failed
	}
	id := e.peek("id")
	if schema.Spelled(e.peek("status")) == "tombstone" {
		return leftOut(origin{}, id, id+" is a deleted issue")
	} else if id == "" {
		e.issues.Add("id", "is required")
	}
	e.as(record.Task.Name, e.text("id"))
	e.copy(record.Title, "title")
	e.body(e.text("description"), e.section("design", "Design"), e.section("acceptance_criteria", "Acceptance criteria"), e.section("notes", "Notes"))
	e.status("status", beadsStatuses, record.Deferred)
	e.priority("priority")
	e.set(record.TaskType, strings.ToLower(e.text("issue_type")))
	e.copy(record.Summary, "close_reason")
	e.copy(record.Tags, "labels")
	e.copy(record.Author, "created_by")
	e.copy(record.Created, "created_at")
	e.copy(record.Updated, "updated_at")
	e.comments("comments")
	for _, dependency := range e.objects("dependencies") {
		f, from, to := record.Related, dependency.peek("issue_id"), dependency.peek("depends_on_id")
		switch schema.Spelled(dependency.peek("type")) {
		case "blocks":
			f = record.After
		case "parent_child":
			f = record.Parent
		}
		if from == "" || from == id {
			e.link(f, to)
		} else if f.Many {
			e.others = append(e.others, edge{from, f, to})
		}
	}
	return e.done()
}
