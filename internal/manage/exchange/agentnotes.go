package exchange

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

var agentNotesStatuses = statusTable{
	record.Open:          {"new", "proposed", "decision_pending"},
	record.InProgress:    {"active", "claimed"},
	record.Blocked:       nil,
	record.Deferred:      nil,
	record.InReview:      {"under_review"},
	record.InHumanReview: nil,
	record.Done:          {"resolved", "closed", "implemented", "accepted"},
	record.Dropped:       {"wont_fix", "wontfix", "duplicate", "obsolete", "rejected"},
}

func readAgentNotes(_ context.Context, r reader, path string) ([]*incoming, error) {
	file, err := r.origin.Open("path", path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	data, err := fsx.ReadAll(fsx.LimitText(file, schema.MaxInput))
	if fsx.IsTooLarge(err) {
		return nil, fault.New(fault.Invalid, "%s %v", path, err)
	}
	if err != nil {
		return nil, err
	}
	return parseAgentNotes(path, data)
}

// parseAgentNotes reads one JSON document, with lists of work items and memories for each project.
func parseAgentNotes(path string, data []byte) ([]*incoming, error) {
	object, err := parseObject(data)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s is no export of agent-notes: %v", path, err)
	}
	document := newFields(object)

	export := agentNotesExport{file: filepath.Base(path), lines: lineFinder{rest: data, line: 1}}
	for _, project := range document.peekObjects("projects") {
		for _, list := range project.rest {
			switch list.Name {
			case "work_items", "breadcrumbs": // the second is their older name
				export.addList(project, list, buildWorkItem)
			case "memories":
				export.addList(project, list, buildMemory)
			}
		}
	}
	return export.records, nil
}

// agentNotesExport gathers the records of one file, in their order.
type agentNotesExport struct {
	file    string
	lines   lineFinder
	records []*incoming
}

func (e *agentNotesExport) addList(project fields, list schema.Member, build func(*builder)) {
	items, _ := list.Value.([]any)
	for i, item := range items {
		rec := e.parseItem(project, item, build)
		rec.position = position{File: e.file, Line: e.lines.line}
		if rec.isSkipped() {
			rec.skipReason = fmt.Sprintf("%s[%d]: %s", list.Name, i, rec.skipReason)
		}
		e.records = append(e.records, rec)
	}
}

func (e *agentNotesExport) parseItem(project fields, item any, build func(*builder)) *incoming {
	object, ok := item.(schema.Object)
	if !ok {
		return unreadable(notAnObject)
	}
	b := newBuilder(object)
	e.lines.advanceTo(cmp.Or(b.peekText("identifier"), b.peekText("name")))

	build(b)
	b.takeInto(record.Created, "created_at")
	b.takeInto(record.Updated, "updated_at")
	b.set(record.Tags, project.peekText("project"))

	rec := b.finish()
	if rec.ref != "" {
		rec.qualifiedRef = text.Clip(refPrefix(project)+rec.ref, schema.MaxWord)
	}
	return rec
}

// refPrefix tells apart the refs of different projects, each of which numbers its own items.
func refPrefix(project fields) string {
	workspace := cmp.Or(project.peekText("workspace"), "default")
	return strings.TrimPrefix(workspace+"/"+project.peekText("project")+"/", "default/")
}

func buildWorkItem(b *builder) {
	b.startForeign(record.Task.Name, b.takeText("identifier"))
	b.takeInto(record.Title, "title")
	b.takeInto(record.Body, "body")
	b.set(record.TaskType, strings.ToLower(b.takeText("kind")))
	b.takeStatus("status", agentNotesStatuses, record.Deferred)
	b.takePriority("severity")
}

func buildMemory(b *builder) {
	kind := memoryKind(b.peekWord("memory_type"))
	name := b.takeText("name")
	if isBlank(name) {
		b.startForeign(kind, "")
		b.setTitleAndBody(b.takeText("body"))
		return
	}

	b.startForeign(kind, text.Clip(name, schema.MaxWord))
	b.set(record.Title, name)
	b.takeInto(record.Body, "body")
}

// memoryKind returns the kind of note for a type of memory.
func memoryKind(memoryType string) string {
	if record.KindOf(memoryType).Family == record.Notes {
		return memoryType
	}

	switch memoryType {
	case "feedback":
		return "instruction"
	case "user":
		return "person"
	case "gotcha":
		return "trap"
	case "lesson":
		return "reflection"
	default:
		return "fact"
	}
}

// lineFinder finds the lines of records in one JSON document by their names, since the parser keeps no positions.
type lineFinder struct {
	rest []byte
	line int
}

// advanceTo moves on to the next place where a name is quoted, or else stays.
func (f *lineFinder) advanceTo(name string) {
	if name == "" {
		return
	}

	const reach = 4 * schema.MaxText // a name that is written with escapes must not cost a search of the whole file
	ahead := f.rest[:min(len(f.rest), reach)]
	i := bytes.Index(ahead, []byte(`"`+name+`"`))
	if i < 0 {
		return
	}
	f.line += bytes.Count(ahead[:i], []byte("\n"))
	f.rest = f.rest[i+1:]
}
