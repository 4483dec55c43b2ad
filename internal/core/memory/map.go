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
