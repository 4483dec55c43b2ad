package gate

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// shownTime is the layout in which replies show when something was made.
const shownTime = "2006-01-02 15:04"

// changeItem is a change in a list.
type changeItem struct {
	record.Item
	Digest   string    `json:"digest"`
	Agent    string    `json:"agent"`
	Task     string    `json:"task"`
	Worktree string    `json:"worktree"`
	At       time.Time `json:"at"`
	Files    int       `json:"file_count"`
}

func itemOf(r *record.Record, now time.Time) changeItem {
	return changeItem{
		Item:     r.Item(now),
		Digest:   r.Get(record.Digest),
		Agent:    r.AuthorName(),
		Task:     r.Get(record.ForTask),
		Worktree: r.Get(record.Worktree),
		At:       r.CreatedAt(),
		Files:    len(r.Files()),
	}
}

// Print implements term.Printer.
func (i changeItem) Print(p *term.Page) {
	about := i.Agent + ", " + text.Count(i.Files, "file")
	if i.Worktree != git.MainWorktree {
		about += ", in " + i.Worktree
	}
	p.Row(fmt.Sprintf("%.12s", i.Digest), i.Status, i.Title+" ("+about+")")
}

func handleList(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[changeItem], error) {
	return listChanges(tx, in)
}

func listChanges(tx *store.Tx, page action.Paging) (action.List[changeItem], error) {
	return action.ListRecords(tx, newestChanges(), page, func(r *record.Record) (changeItem, error) {
		return itemOf(r, tx.Now), nil
	})
}
