package exchange

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// commonwealthKinds gives the kind of record for each of Commonwealth's folders.
var commonwealthKinds = map[string]string{
	"memory":     "fact",
	"decisions":  "decision",
	"work-state": "task",
	"people":     "person",
	"meetings":   "fact",
}

func readCommonwealth(ctx context.Context, r reader, root string) ([]*incoming, error) {
	above := filepath.Base(filepath.Dir(fsx.Absolute(r.origin.Dir, root))) // which may be the folder "staging"
	return r.readFolder(ctx, root, folderFormat{
		wants: isCommonwealthNote,
		parse: func(name string, data []byte) []*incoming {
			return []*incoming{parseCommonwealth(above+"/"+name, data)}
		},
	})
}

func isCommonwealthNote(name string) bool {
	_, belowRoot, _ := strings.Cut(name, "/")
	for part := range strings.SplitSeq(belowRoot, "/") {
		switch part {
		case "index.md", "commonwealth.md", ".commonwealth", "index":
			return false
		}
	}
	return path.Ext(name) == ".md" && commonwealthKinds[path.Base(path.Dir(name))] != ""
}

func parseCommonwealth(name string, data []byte) *incoming {
	front, body, err := schema.SplitFrontMatter(data)
	if err != nil {
		return badFrontMatter(err)
	}
	if len(front) == 0 {
		return unreadable("it has no front matter")
	}
	b := newBuilder(front)

	lowerName := strings.ToLower(name)
	folder := path.Base(path.Dir(lowerName))
	stem := stemOf(name)
	b.startForeign(commonwealthKinds[folder], cmp.Or(b.takeText("id"), stem))
	b.aliases = []string{stem}

	b.set(record.Title, cmp.Or(b.takeText("title"), b.peekText("name")))
	b.setBody(strings.TrimSpace(body))
	b.takeListInto(record.Tags, "tags")
	if folder == "meetings" {
		b.set(record.Tags, "meeting")
	}
	b.takeInto(record.Author, "author")
	b.takeInto(record.Created, "created")
	b.takeInto(record.Updated, "updated")

	isStaged := strings.Contains("/"+lowerName, "/staging/")
	takeCommonwealthStatus(b, isStaged)

	b.link(record.Related, b.peekList("relates")...)
	b.link(record.Related, b.peekList("contradicts")...)
	b.supersedes(b.peekList("supersedes")...)
	b.supersededBy(b.peekList("superseded_by")...)

	// These stay in extra under other names, since "source" has a meaning of its own in Belay.
	b.rename("source", "origin")
	b.rename("sources", "cites")
	return b.finish()
}

// takeCommonwealthStatus holds back what is staged, whatever its status says: nobody has approved it yet.
func takeCommonwealthStatus(b *builder, isStaged bool) {
	switch {
	case isStaged && b.kind == record.Task:
		b.set(record.Status, record.Deferred)
	case isStaged:
		b.set(record.Status, record.Pending)
	case b.kind == record.Task:
		b.takeStatus("status", taskStatuses, record.Deferred)
	default:
		if b.peekWord("status") == "stale" {
			b.set(record.Tags, "stale")
		}
		b.takeStatus("status", noteStatuses, record.Proposed)
	}
}
