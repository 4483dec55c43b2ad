package brief

import (
	"context"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxNews    = 500 // records looked at in one reply
	moreNotice = "(More follows this cursor.)\n"
)

// news lists what changed after a cursor, oldest first. The new cursor passes
// only what was shown, so a caller that follows it misses nothing.
func news(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, since store.Cursor, paths []string, budget int) (briefing, error) {
	changes, err := tx.After(since, maxNews)
	if err != nil {
		return briefing{}, err
	}
	out := briefing{Cut: len(changes) == maxNews}
	b, bears := newComposer(ctx, ws, tx, budget), bearsOn(ws.Repo, paths)
	for _, changed := range changes {
		r, err := tx.Load(changed.ID)
		if err != nil {
			return out, err
		}
		if bears(r) {
			line, room := b.entryOf(r).full(), budget-len(moreNotice)-len(out.Brief)
			if len(line) > room && out.Brief != "" {
				out.Cut = true
				break
			} else if len(line) > room { // the first entry always goes out, or the cursor would stick
				line = text.Clip(line, room-1) + "\n"
			}
			out.Brief += line
		}
		since = changed.Cursor
	}
	if out.Cursor = since.String(); out.Cut {
		out.Brief += moreNotice
	} else if out.Brief == "" {
		out.Brief = "Nothing is new.\n"
	}
	return out, nil
}

// bearsOn returns a test for the records that name one of the paths, or no path at all.
func bearsOn(repo git.Repo, paths []string) func(*record.Record) bool {
	overlap := glob.Overlapper(os.DirFS(repo.Root))
	return func(r *record.Record) bool {
		named := r.List(record.Paths)
		if r.Kind == record.Lease {
			named = r.List(record.Title)
		}
		for _, f := range r.Files() {
			named = append(named, f.Path)
		}
		return len(paths) == 0 || len(named) == 0 || slices.ContainsFunc(named, func(name string) bool {
			return slices.ContainsFunc(paths, func(p string) bool { return overlap(p, record.FileOf(name)) })
		})
	}
}
