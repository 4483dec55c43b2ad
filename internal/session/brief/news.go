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

// news lists what changed after a cursor, oldest first. The new cursor passes only what was shown or does not concern
// the paths, so a caller that follows it misses nothing.
func news(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	cursor store.Cursor,
	paths []string,
	budget int,
) (briefing, error) {
	changes, err := tx.After(cursor, maxNews)
	if err != nil {
		return briefing{}, err
	}

	concerns := concernsPaths(ws.Repo, paths)
	isCut := len(changes) == maxNews
	page := ""
	for _, change := range changes {
		r, err := tx.Load(change.ID)
		if err != nil {
			return briefing{}, err
		}
		if !concerns(r) {
			cursor = change.Cursor
			continue
		}

		line := entryOf(ctx, ws, r, tx.Now).full()
		room := budget - len(moreNotice) - len(page)
		if len(line) > room && page != "" {
			isCut = true
			break
		}
		if len(line) > room { // the first entry always goes out, or the cursor would stick
			line = text.Clip(line, room-1) + "\n"
		}
		page += line
		cursor = change.Cursor
	}

	switch {
	case isCut:
		page += moreNotice
	case page == "":
		page = "Nothing is new.\n"
	}
	return briefing{Brief: page, Cursor: cursor.String(), Cut: isCut}, nil
}

// concernsPaths returns a test for the records that name one of the paths, or no path at all. Without paths, every
// record passes.
func concernsPaths(repo git.Repo, paths []string) func(*record.Record) bool {
	overlap := glob.Overlapper(os.DirFS(repo.Root))
	overlapsAny := func(name string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return overlap(path, record.FileOf(name)) })
	}

	return func(r *record.Record) bool {
		if len(paths) == 0 {
			return true
		}
		named := pathsNamedBy(r)
		return len(named) == 0 || slices.ContainsFunc(named, overlapsAny)
	}
}

func pathsNamedBy(r *record.Record) []string {
	named := r.List(record.Paths)
	if r.Kind == record.Lease {
		named = r.List(record.Title) // a lease's title is its path
	}
	for _, f := range r.Files() {
		named = append(named, f.Path)
	}
	return named
}
