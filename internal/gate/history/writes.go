package history

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Write is one writer's step on a file in the caller's worktree. A missing file has the hash "".
type Write struct {
	Agent, Name   string
	Change        string // the id of the change that made it
	Before, After string
	At            time.Time
}

// Writes returns a file's latest writes that still stand, latest first.
func (p *Past) Writes(path string) (writes []Write, err error) {
	const most = 20
	err = p.Walk(path, most, func(change *Change, f record.File) bool {
		if change.Get(record.Worktree) == p.c.Repo.Worktree && Authored(change.Record) {
			writes = append(writes, Write{change.First.Actor.ID, change.AuthorName(), change.ID, f.Before.SHA256, f.After.SHA256, change.CreatedAt()})
		}
		return false
	})
	return writes, err
}

// Since returns the writes that came after a version, which a commit has or a later change made.
func (p *Past) Since(path, version, commit string) ([]Write, error) {
	writes, err := p.Writes(path)
	for i, w := range writes {
		if w.After == version {
			return writes[:i], err
		} else if w.Before == version {
			return writes[:i+1], err
		}
	}
	if len(writes) > 0 {
		committed := p.c.Repo.LastCommitted(p.c.Ctx, commit, path)
		writes = slices.DeleteFunc(writes, func(w Write) bool { return w.At.Before(committed) })
	}
	return writes, err
}
