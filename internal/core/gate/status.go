package gate

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/shelf"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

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
	return changeItem{r.Item(now), r.Get(record.Digest), r.AuthorName(), r.Get(record.ForTask), r.Get(record.Worktree), r.CreatedAt(), len(r.Files())}
}

func (i changeItem) Print(p *term.Page) {
	about := i.Agent + ", " + text.Count(i.Files, "file")
	if i.Worktree != git.MainWorktree {
		about += ", in " + i.Worktree
	}
	p.Row(fmt.Sprintf("%.12s", i.Digest), i.Status, i.Title+" ("+about+")")
}

func list(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[changeItem], error) {
	q := store.Of(record.Change)
	q.Order = "born DESC"
	return action.ListRecords(tx, q, in, func(r *record.Record) (changeItem, error) { return itemOf(r, tx.Now), nil })
}

type standing struct {
	action.List[changeItem]
	Outside      []string      `json:"outside"`
	OutsideTotal int           `json:"outside_total"`
	Begun        []begunChange `json:"begun"`
}

func (s standing) Print(p *term.Page) {
	s.List.Print(p)
	if len(s.Begun) > 0 {
		p.Heading("Begun")
	}
	for _, begun := range s.Begun {
		begun.Print(p)
	}
	if s.OutsideTotal > 0 {
		p.Heading("Changed outside the gate")
	}
	for _, path := range s.Outside {
		p.Line("%s", path)
	}
	if more := s.OutsideTotal - len(s.Outside); more > 0 {
		p.Aside("And %d more; --limit shows them.", more)
	}
}

func status(c *action.Call, in action.Paging) (out standing, err error) {
	dirty, err := c.Repo.Dirty(c.Ctx)
	if err != nil {
		return out, err
	}
	if out.Begun, err = listBegun(c.Repo, c.Console, in.Limit); err != nil {
		return out, err
	}
	err = planning(c.Ctx, c.Workspace, func(p *plan) (err error) {
		outside, err := p.listOutside(dirty)
		if err != nil {
			return err
		}
		out.Outside, out.OutsideTotal = outside[:min(len(outside), in.Limit)], len(outside)
		out.List, err = list(c, p.past.Tx, in)
		return err
	})
	return out, err
}

// listOutside returns the files whose current version the gate did not write.
// It warns of those that it did write, but on top of an edit that it never saw.
func (p *plan) listOutside(dirty []git.Entry) ([]string, error) {
	outside, beneath := []string{}, []string{}
	for _, entry := range dirty {
		if is, err := p.past.IsOutside(p.tree, entry); err != nil {
			return nil, err
		} else if !is {
			continue
		}
		last, err := p.past.Latest(entry.Path)
		if err != nil {
			return nil, err
		}
		if last != nil && p.has(last.FileAt[entry.Path]) {
			beneath = append(beneath, entry.Path)
		} else {
			outside = append(outside, entry.Path)
		}
	}
	if len(beneath) > 0 {
		p.c.Warn("edited outside the gate before their last change, and not yet sealed: %s", text.Some(beneath, 10))
	}
	return outside, nil
}

func listBegun(repo git.Repo, console *workspace.Console, limit int) ([]begunChange, error) {
	begun := []begunChange{}
	names, err := shelf.Begun(repo).Names("")
	for _, name := range names[:min(len(names), limit)] {
		if shelved, err := shelf.Begun(repo).Find(name); err != nil {
			console.Warn("%v", err)
		} else if shelved != nil {
			begun = append(begun, describeBegun(shelved, "open"))
		}
	}
	return begun, err
}
