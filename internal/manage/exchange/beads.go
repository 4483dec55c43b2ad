package exchange

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

var beadsStatuses = statusTable{
	record.Open:       nil,
	record.InProgress: {"hooked"}, // in an agent's hands
	record.Blocked:    nil,
	record.Deferred:   {"pinned"}, // context rather than work
	record.Done:       {"closed"},
}

func readBeads(ctx context.Context, r reader, path string) ([]*incoming, error) {
	var queue beadsQueue
	records, err := r.readLines(ctx, r.descend(path, "issues.jsonl", ".beads/issues.jsonl"), queue.parse)
	if err != nil {
		return nil, err
	}

	queue.holdBack(records)
	return records, nil
}

// parse reads one line, and notes what can be judged only once all are read.
func (q *beadsQueue) parse(line []byte) *incoming {
	object, err := parseObject(line)
	if err != nil {
		return unreadable(err.Error())
	}
	b := newBuilder(object)
	if b.peekWord("_type") == "memory" {
		return buildBeadsMemory(b)
	}

	id := b.peekText("id")
	if b.peekWord("status") == "tombstone" {
		return leftOut(id, id+" is a deleted issue")
	}
	if id == "" {
		b.issues.Add("id", "is required")
	}

	b.startForeign(record.Task.Name, b.takeText("id"))
	b.takeInto(record.Title, "title")
	b.setBody(
		b.takeText("description"),
		b.takeSection("design", "Design"),
		b.takeSection("acceptance_criteria", "Acceptance criteria"),
		b.takeSection("notes", "Notes"),
	)
	takeDeferral(b)
	b.takeStatus("status", beadsStatuses, record.Deferred)
	b.takePriority("priority")
	b.set(record.TaskType, strings.ToLower(b.takeText("issue_type")))
	b.takeInto(record.Summary, "close_reason")
	b.takeListInto(record.Tags, "labels")
	b.takeInto(record.Author, "created_by")
	b.takeInto(record.Created, "created_at")
	b.takeInto(record.Updated, "updated_at")
	b.takeComments("comments")

	q.noteIssue(b)
	for _, dependency := range b.peekObjects("dependencies") {
		linkDependency(b, id, dependency)
		q.noteDependency(id, dependency)
	}
	return b.finish()
}

func buildBeadsMemory(b *builder) *incoming {
	ref := ""
	if key := b.peekText("key"); key != "" {
		ref = text.Clip("memory/"+key, schema.MaxWord) // a key may also be an issue's id
	}

	b.startForeign("fact", ref)
	b.take("_type")
	b.setTitleAndBody(b.takeText("value"))
	return b.finish()
}

// linkDependency reads a dependency that the issue with an id lists. It may be another issue's.
func linkDependency(b *builder, id string, dependency fields) {
	from := dependency.peekText("issue_id")
	to := dependency.peekText("depends_on_id")
	f := dependencyField(dependency.peekWord("type"))

	if from == "" || from == id {
		b.link(f, to)
	} else if f.Many {
		b.state(from, f, to)
	}
}

// dependencyField returns the link for a type of dependency. Those that wait in other ways get more from beadsQueue.
func dependencyField(dependencyType string) *record.Field {
	switch dependencyType {
	case beadsBlocks:
		return record.After
	case "parent_child":
		return record.Parent
	default:
		return record.Related
	}
}
