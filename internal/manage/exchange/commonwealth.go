package exchange

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

var (
	commonwealthKinds = map[string]string{"memory": "fact", "decisions": "decision", "work-state": "task", "people": "person", "meetings": "fact"}

	// A superseded note is archived too, in case its successor is not there.
	noteStatuses = map[string]string{
		record.Active: "accepted approved stale amended", record.Proposed: "draft pending deferred on_hold",
		record.Archived: "superseded deprecated rejected resolved expired obsolete withdrawn",
	}
	workStatuses = map[string]string{record.Open: "planned todo", record.InProgress: "", record.Blocked: "", record.Done: "", record.Dropped: ""}
)

func readCommonwealth(c *action.Call, root string) ([]*source, error) {
	above := filepath.Base(filepath.Dir(fsx.Absolute(c.Origin.Dir, root))) // which may be staging
	return folder{
		wants: func(name string) bool {
			parts := strings.Split(name, "/")
			return path.Ext(name) == ".md" && commonwealthKinds[path.Base(path.Dir(name))] != "" &&
				!slices.ContainsFunc(parts[1:], func(part string) bool {
					return slices.Contains([]string{"index.md", "commonwealth.md", ".commonwealth", "index"}, part)
				})
		},
		parse: func(name string, data []byte) []*source { return []*source{parseCommonwealth(above+"/"+name, data)} },
	}.read(c.Ctx, c.Workspace, root)
}

func parseCommonwealth(name string, data []byte) *source {
	e, body, failed := parseMarkdown(data)
	if failed != nil {
		return failed
	} else if len(e.rest) == 0 {
		return &source{fault: "it has no front matter"}
	}
	stem, lower := strings.TrimSuffix(path.Base(name), path.Ext(name)), strings.ToLower(name)
	e.as(commonwealthKinds[path.Base(path.Dir(lower))], cmp.Or(e.text("id"), stem))
	e.aliases = []string{stem}
	e.set(record.Title, cmp.Or(e.text("title"), e.peek("name")))
	e.body(strings.TrimSpace(body))
	e.copy(record.Tags, "tags")
	if path.Base(path.Dir(lower)) == "meetings" {
		e.set(record.Tags, "meeting")
	}
	e.copy(record.Author, "author")
	e.copy(record.Created, "created")
	e.copy(record.Updated, "updated")
	switch staged := strings.Contains("/"+lower, "/staging/"); {
	case staged && e.kind == record.Task:
		e.set(record.Status, record.Deferred)
	case staged:
		e.set(record.Status, record.Pending)
	case e.kind == record.Task:
		e.status("status", workStatuses, record.Deferred)
	default:
		if schema.Spelled(e.peek("status")) == "stale" {
			e.set(record.Tags, "stale")
		}
		e.status("status", noteStatuses, record.Proposed)
	}
	e.link(record.Related, append(e.words("relates"), e.words("contradicts")...)...)
	e.supersedes(e.words("supersedes")...)
	e.supersededBy(e.words("superseded_by")...)
	for i, m := range e.rest { // one word, one meaning
		e.rest[i].Name = cmp.Or(map[string]string{"source": "origin", "sources": "cites"}[m.Name], m.Name)
	}
	return e.done()
}
