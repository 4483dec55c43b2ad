package recordcmd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
)

// edge is a link, shown as the record at its other end.
type edge struct {
	Type      string `json:"type"`
	Direction string `json:"direction"` // out if the first record names this one, else in
	record.Item
	From  string `json:"from,omitempty"` // in a trace
	Depth int    `json:"depth,omitempty"`
}

func (e edge) Print(p *term.Page) {
	backwards := map[string]string{
		record.After.Name: "before", record.Parent.Name: "child", record.Supersedes.Name: "superseded by",
		record.Duplicates.Name: "duplicated by", record.ForTask.Name: "has", record.Reverts.Name: "reverted by",
		record.InSequence.Name: "lane", record.SoftAfter.Name: "soft before", record.Retries.Name: "retried by",
	}
	relation := e.Type
	if e.Direction == "in" {
		relation = cmp.Or(backwards[e.Type], e.Type)
	}
	p.Row(strings.Repeat("  ", max(e.Depth-1, 0))+record.Short(e.ID), relation, e.Title+" ("+e.Label()+")")
}

// edges returns a record's links in both directions, apart from those of leases.
func edges(tx *store.Tx, id string, limit int) ([]edge, error) {
	var (
		found = []edge{}
		ids   []string
		e     edge
	)
	err := tx.Each(`SELECT type, 'out', dst FROM links WHERE src = ? UNION ALL
		SELECT type, 'in', src FROM links CROSS JOIN records WHERE dst = ? AND id = src AND kind <> 'lease' LIMIT ?`,
		[]any{id, id, limit}, []any{&e.Type, &e.Direction, &e.ID}, func() error {
			found, ids = append(found, e), append(ids, e.ID)
			return nil
		})
	if err != nil {
		return nil, err
	}
	items, err := tx.ItemsOf(ids)
	for i, item := range items {
		found[i].Item = item
	}
	return found, err
}

type traceInput struct {
	idInput
	Type  record.LinkType `json:"type" doc:"Follow only this link"`
	Depth int             `json:"depth" is:"min=1 max=100 default=10" doc:"How many links deep"`
	action.Paging
}

func trace(_ *action.Call, tx *store.Tx, in traceInput) (list action.List[edge], err error) {
	root, err := tx.Get(in.ID, "")
	if err != nil {
		return list, err
	}
	most := max(store.CountCap, in.Offset+in.Limit)
	reached := []edge{{Item: record.Item{ID: root.ID}}}
	seen := map[string]bool{root.ID: true}
	for i := 0; i < len(reached) && reached[i].Depth < in.Depth && len(reached) <= most+1; i++ {
		next, err := edges(tx, reached[i].ID, most+2)
		if err != nil {
			return list, err
		}
		for _, e := range next {
			if !seen[e.ID] && (in.Type == "" || e.Type == string(in.Type)) {
				e.From, e.Depth, seen[e.ID] = reached[i].ID, reached[i].Depth+1, true
				reached = append(reached, e)
			}
		}
	}
	list = action.PageOf(reached[1:min(len(reached), most+1)], in.Paging)
	list.TotalCapped = len(reached) > most+1
	return list, nil
}

type linkInput struct {
	idInput
	To   string          `json:"to" is:"required word" doc:"The other record; PROJECT:ID for one in a linked project"`
	Type record.LinkType `json:"type" is:"default=related" doc:"With after, the first record waits for the other"`
}

// resolve returns the link's field and the id that it points to.
func (in linkInput) resolve(tx *store.Tx, from *record.Record) (*record.Field, string, error) {
	f := from.Kind.Field(string(in.Type))
	if f == nil {
		return nil, "", fault.Issues{{Path: "type", Message: "a " + from.Kind.Name + " has no link " + string(in.Type)}}.Err()
	}
	to, err := tx.Target(in.To, f.Target)
	return f, to, err
}

func link(c *action.Call, tx *store.Tx, in linkInput) (view, error) {
	return edit(c.Ctx, c.Workspace, tx, in.ID, func(d *record.Draft) error {
		f, to, err := in.resolve(tx, d.Base)
		switch {
		case err != nil:
		case f.Many:
			d.Add(f, to)
		default:
			d.Set(f, to)
		}
		return err
	})
}

func unlink(c *action.Call, tx *store.Tx, in linkInput) (view, error) {
	return edit(c.Ctx, c.Workspace, tx, in.ID, func(d *record.Draft) error {
		f, to, err := in.resolve(tx, d.Base)
		if err != nil {
			return err
		}
		targets := d.Base.List(f)
		if !slices.Contains(targets, to) {
			return fault.New(fault.NotFound, "%s has no %s link to %s", record.Short(d.Base.ID), f.Name, record.Short(to)).
				WithHint("`belay record get %s` lists its links and their types.", record.Short(d.Base.ID))
		}
		d.Replace(f, slices.DeleteFunc(targets, func(id string) bool { return id == to })...)
		return nil
	})
}
