package exchange

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

var agentNotesStatuses = map[string]string{
	record.Open: "new proposed decision_pending", record.InProgress: "active", record.Blocked: "", record.Deferred: "",
	record.InReview: "under_review", record.InHumanReview: "", record.Done: "resolved closed implemented accepted",
	record.Dropped: "wont_fix wontfix duplicate obsolete rejected",
}

func readAgentNotes(c *action.Call, path string) (sources []*source, err error) {
	file, err := c.Origin.Open("path", path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(text.NewReader(file), schema.MaxInput+1))
	if err != nil {
		return nil, err
	}
	top, failed := parseEntry(data)
	if failed != nil {
		return nil, fault.New(fault.Invalid, "%s is no export of agent-notes: %s", path, failed.fault)
	}
	lines, projects := lineFinder{rest: data, line: 1}, top.objects("projects")
	for _, project := range projects {
		prefix := strings.TrimPrefix(cmp.Or(project.peek("workspace"), "default")+"/"+project.peek("project")+"/", "default/") // each numbers its own items
		for _, m := range project.rest {
			parse := map[string]func(*entry){"work_items": workItem, "breadcrumbs": workItem, "memories": memory}[m.Name]
			list, _ := m.Value.([]any)
			for i := 0; parse != nil && i < len(list); i++ {
				s := &source{fault: "it is not a JSON object"}
				if object, ok := list[i].(schema.Object); ok {
					e := newEntry(object)
					lines.passTo(cmp.Or(e.peek("identifier"), e.peek("name")))
					parse(e)
					e.copy(record.Created, "created_at")
					e.copy(record.Updated, "updated_at")
					e.set(record.Tags, project.peek("project"))
					if s = e.done(); s.ref != "" {
						s.fullRef = text.Clip(prefix+s.ref, schema.MaxWord)
					}
				}
				if s.origin = (origin{filepath.Base(path), lines.line}); s.fault != "" {
					s.fault = fmt.Sprintf("%s[%d]: %s", m.Name, i, s.fault)
				}
				sources = append(sources, s)
			}
		}
	}
	return sources, nil
}

func workItem(e *entry) {
	e.as(record.Task.Name, e.text("identifier"))
	e.copy(record.Title, "title")
	e.copy(record.Body, "body")
	e.set(record.TaskType, strings.ToLower(e.text("kind")))
	e.status("status", agentNotesStatuses, record.Deferred)
	e.priority("severity")
}

func memory(e *entry) {
	kind, name := schema.Spelled(e.peek("memory_type")), e.text("name")
	if record.KindOf(kind).Family != record.Notes {
		kind = cmp.Or(map[string]string{"feedback": "instruction", "user": "person", "gotcha": "trap", "lesson": "reflection"}[kind], "fact")
	}
	if isBlank(name) {
		e.as(kind, "")
		e.headline(e.text("body"))
		return
	}
	e.as(kind, text.Clip(name, schema.MaxWord))
	e.set(record.Title, name)
	e.copy(record.Body, "body")
}

// lineFinder follows records through one JSON document by their names.
type lineFinder struct {
	rest []byte
	line int
}

func (f *lineFinder) passTo(name string) {
	const reach = 4 * schema.MaxText // a name that is spelled otherwise must not cost the whole file
	if i := bytes.Index(f.rest[:min(len(f.rest), reach)], []byte(`"`+name+`"`)); i >= 0 && name != "" {
		f.line, f.rest = f.line+bytes.Count(f.rest[:i], []byte("\n")), f.rest[i+1:]
	}
}
