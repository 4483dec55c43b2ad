package brief

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxText is the most bytes that an entry quotes of one text.
const maxText = 280

// entry is one line of a brief. Stored text goes in through text.Line, so that it can never pass for a heading or for
// another entry.
type entry struct {
	head   string
	detail string // it is left out where room is short
}

func (e entry) full() string {
	if e.detail == "" {
		return e.short()
	}
	return "- " + e.head + " | " + e.detail + "\n"
}

func (e entry) short() string { return "- " + e.head + "\n" }

// entryOf describes a record. For a note, it looks at the worktree to tell whether the note is stale.
func entryOf(ctx context.Context, ws *workspace.Workspace, r *record.Record, now time.Time) entry {
	who := "by " + r.AuthorName()
	if claim, isLive := r.LiveClaim(now); isLive {
		who = "held by " + claim.Name
	}

	about := []string{r.Item(now).Label(), who}
	if r.Provenance() == record.Automatic {
		about = append(about, "automatic")
	}
	if memory.Stale(ctx, ws, r) {
		about = append(about, "STALE: its code has changed")
	}

	title := text.Clip(r.Get(record.Title), maxText)
	head := fmt.Sprintf("%s (%s): %s", record.Short(r.ID), strings.Join(about, ", "), title)
	return entry{head: text.Line(head), detail: detailOf(r)}
}

func detailOf(r *record.Record) string {
	if r.Kind == record.Task {
		return clipped(r.Get(record.Summary))
	}

	// A title is often the start of the body, which is not to be said twice.
	title := strings.TrimSuffix(r.Get(record.Title), "…")
	detail := clipped(strings.TrimPrefix(r.Get(record.Body), title))
	if r.Kind != record.Handoff {
		return detail
	}

	for _, field := range []*record.Field{record.Paths, record.Questions, record.Tests} {
		values := r.List(field)
		if len(values) > 0 {
			detail = strings.TrimSpace(detail + " [" + field.Name + ": " + clipped(strings.Join(values, "; ")) + "]")
		}
	}
	return detail
}

// clipped makes stored text one short line. The first cut spares cleaning the whole of a long text.
func clipped(s string) string {
	return text.Clip(text.Line(text.Clip(s, 4*maxText)), maxText)
}
