package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// said is a note with what it claims.
type said struct {
	*record.Record
	claim
	project string
}

func saidIn(ctx context.Context, ws *workspace.Workspace, project string) (all []said, err error) {
	const compared = 4000 // bytes; of a longer note, a repeated start proves nothing
	err = ws.View(ctx, func(tx *store.Tx) error {
		records, err := tx.Records(liveNotes(tx))
		for _, r := range records {
			if whole := strings.TrimRight(r.Get(record.Title), ".") + ". " + strings.TrimRight(r.Get(record.Body), ". \n") + "."; len(whole) <= compared {
				all = append(all, said{r, claimOf(whole), project})
			}
		}
		return err
	})
	return all, err
}

// cluster groups notes under the fullest one that each repeats. Only those that share a note's rarest word are compared with it.
func cluster(all []said, together func(a, b said) bool) (groups [][]said) {
	slices.SortStableFunc(all, func(a, b said) int { return cmp.Or(len(b.words)-len(a.words), b.Confirmations()-a.Confirmations()) })
	having := map[string][]int{} // groups, by their heads' words
	for _, note := range all {
		if len(note.words) == 0 {
			continue
		}
		rarest := slices.MinFunc(note.words, func(a, b string) int { return len(having[a]) - len(having[b]) })
		i := slices.IndexFunc(having[rarest], func(g int) bool { return together(groups[g][0], note) && note.repeats(groups[g][0].claim) })
		if i >= 0 {
			groups[having[rarest][i]] = append(groups[having[rarest][i]], note)
			continue
		}
		for _, word := range set(note.words) {
			having[word] = append(having[word], len(groups))
		}
		groups = append(groups, []said{note})
	}
	return slices.DeleteFunc(groups, func(g []said) bool { return len(g) == 1 })
}

type merger struct {
	record.Item
	Supersedes []record.Item `json:"supersedes"`
}

func (m merger) Print(p *term.Page) {
	m.Item.Print(p)
	for _, older := range m.Supersedes {
		p.Text("  supersedes " + text.Line(older.String()))
	}
}

func consolidate(c *action.Call, _ struct{}) (out action.List[merger], err error) {
	if err := may(c.Caller, c.Config, "consolidate"); err != nil && !c.DryRun {
		return out, err
	}
	all, err := saidIn(c.Ctx, c.Workspace, "")
	if err != nil {
		return out, err
	}
	groups := cluster(all, func(a, b said) bool {
		return a.Kind == b.Kind && sameAudience(a.Record, b.Record) && b.Get(record.Rule) == "" && !a.IsWeak() && !Stale(c.Ctx, c.Workspace, a.Record) && !Stale(c.Ctx, c.Workspace, b.Record) &&
			!slices.ContainsFunc([]*record.Field{record.Private, record.Expires}, func(f *record.Field) bool { return a.Get(f) != b.Get(f) })
	})
	var mergers []merger
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		for _, group := range groups {
			if m, err := merge(tx, group); err != nil {
				return err
			} else if len(m.Supersedes) > 0 {
				mergers = append(mergers, m)
			}
		}
		return nil
	})
	return action.PageOf(mergers, action.Paging{Limit: store.CountCap}), err
}

// merge passes over a note that has changed since it was compared.
func merge(tx *store.Tx, group []said) (m merger, err error) {
	var d *record.Draft
	for _, note := range group {
		r, err := tx.Load(note.ID)
		switch same := err == nil && r.Version == note.Version && r.Standing() == record.Active; {
		case !same && d == nil, err != nil:
			return m, err
		case d == nil:
			d, m.Item = tx.Edit(r), r.Item(tx.Now)
		case same:
			d.Add(record.Supersedes, r.ID)
			d.Add(record.Tags, r.List(record.Tags)...)
			d.Add(record.Paths, r.List(record.Paths)...)
			m.Supersedes = append(m.Supersedes, r.Item(tx.Now))
		}
	}
	return m, nil
}
