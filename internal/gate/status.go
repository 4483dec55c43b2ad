package gate

import (
	"fmt"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/tree"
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
	Task     string    `json:"task,omitempty"`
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

type standing struct {
	action.List[changeItem]
	Outside      []string `json:"outside"`
	OutsideTotal int      `json:"outside_total"`
}

func (s standing) Print(p *term.Page) {
	s.List.Print(p)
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
	err = c.View(func(tx *store.Tx) (err error) {
		recent := store.Query{Where: "kind = ?", Args: []any{record.Change.Name}, Order: "born DESC"}
		out.List, err = action.ListRecords(tx, recent, in, func(r *record.Record) (changeItem, error) { return itemOf(r, tx.Now), nil })
		if err != nil {
			return err
		}
		paths, err := outside(newPast(c, tx), dirty)
		out.Outside, out.OutsideTotal = append([]string{}, paths[:min(len(paths), in.Limit)]...), len(paths)
		return err
	})
	return out, err
}

// outside picks the files whose version no change accounts for. Belay's own
// files are not the gate's business.
func outside(past *past, dirty []string) (paths []string, err error) {
	t := tree.At(past.c.Repo.Root)
	for _, path := range dirty {
		if strings.HasPrefix(path, ".belay/") {
			continue
		}
		now, err := t.Image(path)
		last, lookUpErr := past.latest(path)
		if lookUpErr != nil {
			return nil, lookUpErr
		}
		if err != nil || last == nil || last.fileAt[path].After != now {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
