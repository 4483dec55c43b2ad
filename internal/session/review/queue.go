package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Whose verdict a task waits for.
const (
	needsReviewer = "reviewer"
	needsPerson   = "person"
)

const maxChangedShown = 20

// Entry is a task in the queue.
type Entry struct {
	record.Item
	Needs   string   `json:"needs"` // reviewer or person
	Authors []string `json:"authors"`
	Digest  string   `json:"digest"`
	Lapsed  bool     `json:"lapsed"`
	Changed []string `json:"changed"`
	Barred  string   `json:"barred,omitempty"` // why the caller may not judge it

	Actors []oplog.Actor `json:"-"` // the authors, with their models
}

// Print implements term.Printer.
func (e Entry) Print(p *term.Page) {
	about := "by " + cmp.Or(text.Some(e.Authors, 3), "nobody known") + "; needs a " + e.Needs
	if e.Lapsed {
		about += "; its pass has LAPSED"
	}
	if e.Barred != "" {
		about += "; not yours to judge"
	}

	e.Title += " (" + about + ")"
	e.Item.Print(p)
}

func newEntry(task record.Item) Entry {
	return Entry{Item: task, Needs: needsReviewer, Authors: []string{}, Changed: []string{}}
}

// entry describes the submission to the caller.
func (s *submission) entry(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) Entry {
	e := newEntry(s.task.Item(tx.Now))
	e.Digest = s.digest()
	e.Changed = append(e.Changed, s.changed[:min(len(s.changed), maxChangedShown)]...)
	e.Lapsed = s.task.Standing() == record.InHumanReview && !s.hasPass()
	if s.hasPass() {
		e.Needs = needsPerson
	}

	e.Actors = s.authors
	for _, author := range s.authors {
		if !slices.Contains(e.Authors, author.Name) {
			e.Authors = append(e.Authors, author.Name)
		}
	}

	if err := s.checkReviewer(ctx, ws, tx, Pass, ""); err != nil {
		e.Barred = err.Error()
	}
	return e
}

func listQueue(c *action.Call, tx *store.Tx, in action.Paging) (action.List[Entry], error) {
	return action.ListRecords(tx, Waiting(), in, func(task *record.Record) (Entry, error) {
		s, err := loadSubmission(c.Ctx, c.Workspace, tx, task)
		if err != nil { // one broken worktree must not hide the others
			e := newEntry(task.Item(tx.Now))
			e.Barred = err.Error()
			return e, nil
		}
		return s.entry(c.Ctx, c.Workspace, tx), nil
	})
}
