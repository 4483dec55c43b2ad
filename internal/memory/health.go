package memory

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type surveyInput struct {
	action.Paging
	Latest int  `json:"latest" is:"min=1" doc:"Look only at this many of the newest notes. Default: all"`
	DryRun bool `json:"dry_run" doc:"It changes nothing anyway"`
}

type ailing struct {
	record.Item
	Why string `json:"why"`
}

func (a ailing) Print(p *term.Page) {
	a.Title += " (" + a.Why + ")"
	a.Item.Print(p)
}

type checkUp struct {
	Notes        int                 `json:"notes"`
	Pending      int                 `json:"pending"`
	Stale        action.List[ailing] `json:"stale"`
	Contradicted action.List[ailing] `json:"contradicted"`
	Orphaned     action.List[ailing] `json:"orphaned"`
	Expired      action.List[ailing] `json:"expired"`
}

func (u checkUp) Print(p *term.Page) {
	p.Line("%s: %d stale, %d contradicted, %d orphaned, %d expired. %d more wait for a person.",
		text.Count(u.Notes, "note"), u.Stale.Total, u.Contradicted.Total, u.Orphaned.Total, u.Expired.Total, u.Pending)
	for i, list := range []action.List[ailing]{u.Stale, u.Contradicted, u.Orphaned, u.Expired} {
		if list.Total > 0 {
			p.Heading([]string{
				"Stale: confirm each, or supersede it", "Contradicted: supersede one, or unlink the two",
				"Orphaned: give each its new paths, or archive it", "Expired: archive each, or set expires_at",
			}[i])
			list.Print(p)
		}
	}
}

// eachActive visits the active notes, newest first, one in memory at a time.
func eachActive(tx *store.Tx, latest int, visit func(*record.Record) error) error {
	q := activeNotes("born DESC")
	q.Limit = latest
	ids, err := tx.IDs(q)
	for i := 0; i < len(ids) && err == nil; i++ {
		var r *record.Record
		if r, err = tx.Load(ids[i]); err == nil {
			err = visit(r)
		}
	}
	return err
}

func health(c *action.Call, tx *store.Tx, in surveyInput) (out checkUp, err error) {
	var stale, contradicted, orphaned, expired []ailing
	err = eachActive(tx, in.Latest, func(r *record.Record) error {
		item, changed := r.Item(tx.Now), outgrown(c, r)
		if out.Notes++; item.Status == record.Expired {
			expired = append(expired, ailing{item, "since " + r.ExpiresAt().Local().Format("2006-01-02")})
			return nil
		}
		paths := r.List(record.Paths)
		exists := func(p string) bool {
			if i := slices.IndexFunc(r.Anchors(), func(a record.Anchor) bool { return a.Path == p }); i >= 0 {
				return !isGone(c, r.Anchors()[i])
			}
			return sumOf(c, record.FileOf(p)) != ""
		}
		if len(paths) > 0 && !slices.ContainsFunc(paths, exists) {
			orphaned = append(orphaned, ailing{item, "there is no " + text.Some(paths, 3)})
		} else if len(changed) > 0 {
			stale = append(stale, ailing{item, changed[0].Path + " has changed"})
		}
		rivals, rivalsErr := tx.Rivals(r)
		others, err := tx.ItemsOf(append(r.List(record.Contradicts), rivals...))
		if i := slices.IndexFunc(others, func(i record.Item) bool { return i.Status == record.Active }); i >= 0 {
			contradicted = append(contradicted, ailing{item, "against " + others[i].String()})
		}
		return cmp.Or(rivalsErr, err)
	})
	out.Stale, out.Contradicted = action.PageOf(stale, in.Paging), action.PageOf(contradicted, in.Paging)
	out.Orphaned, out.Expired = action.PageOf(orphaned, in.Paging), action.PageOf(expired, in.Paging)
	var countErr error
	out.Pending, _, countErr = tx.Count(store.Query{Where: "status = 'pending'"})
	return out, cmp.Or(err, countErr)
}

type topic struct {
	Name   string        `json:"name"`
	Notes  int           `json:"notes"`
	Latest []record.Item `json:"latest"`
}

func (t topic) Print(p *term.Page) {
	var titles []string
	for _, item := range t.Latest {
		titles = append(titles, text.Clip(item.Title, 50))
	}
	p.Row(fmt.Sprintf("%5d", t.Notes), t.Name, strings.Join(titles, " · "))
}

type atlas struct {
	Kinds   action.List[topic] `json:"kinds"`
	Tags    action.List[topic] `json:"tags"`
	Folders action.List[topic] `json:"folders"`
}

func (a atlas) Print(p *term.Page) {
	for i, list := range []action.List[topic]{a.Kinds, a.Tags, a.Folders} {
		if list.Total > 0 || i == 0 {
			p.Heading([]string{"Kinds", "Tags", "Folders"}[i])
			list.Print(p)
		}
	}
}

func overview(_ *action.Call, tx *store.Tx, in surveyInput) (atlas, error) {
	by := [3]map[string]topic{{}, {}, {}}
	err := eachActive(tx, in.Latest, func(r *record.Record) error {
		var folders []string
		for _, p := range r.List(record.Paths) {
			if p = glob.Stem(record.FileOf(p)); path.Ext(p) != "" {
				p = path.Dir(p)
			}
			folders = append(folders, p)
		}
		for i, names := range [][]string{{r.Kind.Name}, r.List(record.Tags), set(folders)} {
			for _, name := range names {
				t := by[i][name]
				if t.Name, t.Notes = name, t.Notes+1; len(t.Latest) < 2 {
					t.Latest = append(t.Latest, r.Item(tx.Now))
				}
				if r.StatusAt(tx.Now) == record.Active {
					by[i][name] = t
				}
			}
		}
		return nil
	})
	page := func(topics map[string]topic) action.List[topic] {
		return action.PageOf(slices.SortedFunc(maps.Values(topics), func(a, b topic) int { return cmp.Or(b.Notes-a.Notes, strings.Compare(a.Name, b.Name)) }), in.Paging)
	}
	return atlas{page(by[0]), page(by[1]), page(by[2])}, err
}

func listNotes(_ *action.Call, tx *store.Tx, in action.Paging) (action.List[record.Item], error) {
	return action.ListItems(tx, activeNotes("born DESC"), in)
}
