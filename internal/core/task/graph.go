package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// notation is input that says how a graph is drawn.
type notation string

// Choices implements schema.Chooser.
func (notation) Choices() []string { return []string{"text", "mermaid"} }

type graphInput struct {
	ID     string   `json:"id" is:"word" doc:"A sequence, or a task with all that it is linked to. Default: the oldest unfinished tasks"`
	Format notation `json:"format" is:"default=text" doc:"How to draw it"`
	Limit  int      `json:"limit" is:"min=1 max=1000 default=200" doc:"The most tasks to draw"`
}

// arrow leads from a prerequisite to what waits for it, or from a part to its parent.
type arrow struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"type"`
}

type drawing struct {
	Nodes []record.Item `json:"nodes"`
	Edges []arrow       `json:"edges"`
	Graph string        `json:"graph"`
	Cut   bool          `json:"cut"`
}

func (d drawing) Print(p *term.Page) {
	if p.Text(d.Graph); d.Cut {
		p.Aside("Only %s are drawn; --limit draws more.", text.Count(len(d.Nodes), "task"))
	}
}

func graph(_ *action.Call, tx *store.Tx, in graphInput) (out drawing, err error) {
	tasks, err := graphed(tx, in)
	out = drawing{Nodes: []record.Item{}, Edges: []arrow{}, Cut: len(tasks) > in.Limit}
	tasks = tasks[:min(len(tasks), in.Limit)]
	drawn := map[string]bool{}
	for _, task := range tasks {
		out.Nodes, drawn[task.ID] = append(out.Nodes, task.Item(tx.Now)), true
	}
	for _, task := range tasks {
		for _, f := range []*record.Field{record.After, record.SoftAfter, record.Parent} {
			for _, other := range task.List(f) {
				if drawn[other] && f == record.Parent {
					out.Edges = append(out.Edges, arrow{task.ID, other, f.Name})
				} else if drawn[other] {
					out.Edges = append(out.Edges, arrow{other, task.ID, f.Name})
				}
			}
		}
	}
	if out.Graph = out.outline(); in.Format == "mermaid" {
		out.Graph = out.mermaid()
	}
	return out, err
}

// graphed returns the tasks to draw, and one more if there are more.
func graphed(tx *store.Tx, in graphInput) (tasks []*record.Record, err error) {
	if in.ID == "" {
		q := Unfinished()
		q.Limit = in.Limit + 1
		return tx.Records(q)
	}
	root, err := tx.Get(in.ID, "")
	if err == nil && root.Kind == record.Sequence {
		return Lanes(tx, root.ID)
	}
	if root, err = tx.Get(in.ID, record.Tasks); err != nil {
		return nil, err
	}
	tasks = append(tasks, root)
	for i := 0; i < len(tasks) && len(tasks) <= in.Limit; i++ {
		const types = "type IN ('after', 'soft_after', 'parent')"
		near, err := tx.Records(store.Query{Order: "born", Limit: in.Limit + 1}.
			And("id IN (SELECT dst FROM links WHERE src = ? AND "+types+" UNION SELECT src FROM links WHERE dst = ? AND "+types+")", tasks[i].ID, tasks[i].ID))
		if err != nil {
			return nil, err
		}
		for _, r := range near {
			if !r.IsRemoved() && !slices.ContainsFunc(tasks, func(t *record.Record) bool { return t.ID == r.ID }) {
				tasks = append(tasks, r)
			}
		}
	}
	return tasks, nil
}

// outline puts each task under the first that it waits for, and names it again under the others.
func (d drawing) outline() string {
	var (
		b     strings.Builder
		shown = map[string]bool{}
		draw  func(id, lead, under, how string)
	)
	items, below, waits := map[string]record.Item{}, map[string][]arrow{}, map[string]bool{}
	for _, n := range d.Nodes {
		items[n.ID] = n
	}
	for _, e := range d.Edges {
		if e.Type == record.Parent.Name {
			e.From, e.To = e.To, e.From
		}
		below[e.From], waits[e.To] = append(below[e.From], e), true
	}
	draw = func(id, lead, under, how string) {
		if shown[id] {
			fmt.Fprintf(&b, "%s%s%s (see above)\n", lead, how, record.Short(id))
			return
		}
		shown[id] = true
		fmt.Fprintf(&b, "%s%s%s [%s] %s\n", lead, how, record.Short(id), items[id].Status, text.Clip(text.Line(items[id].Title), 100))
		for i, e := range below[id] {
			how := map[string]string{record.SoftAfter.Name: "(soft) ", record.Parent.Name: "(part) "}[e.Type]
			if i < len(below[id])-1 {
				draw(e.To, under+"├─ ", under+"│  ", how)
			} else {
				draw(e.To, under+"└─ ", under+"   ", how)
			}
		}
	}
	for _, rootsOnly := range []bool{true, false} { // the members of a cycle have no root
		for _, n := range d.Nodes {
			if !shown[n.ID] && (!rootsOnly || !waits[n.ID]) {
				draw(n.ID, "", "", "")
			}
		}
	}
	return cmp.Or(b.String(), "There is no task to draw.\n")
}

func (d drawing) mermaid() string {
	b, node := new(strings.Builder), map[string]string{}
	b.WriteString("flowchart TD\n")
	for i, n := range d.Nodes {
		node[n.ID] = fmt.Sprint("t", i+1)
		fmt.Fprintf(b, "  %s[\"%s\"]\n", node[n.ID], mermaidText(fmt.Sprintf("%s %s (%s)", record.Short(n.ID), text.Clip(text.Line(n.Title), 100), n.Status)))
	}
	for _, e := range d.Edges {
		line := map[string]string{record.After.Name: "-->", record.SoftAfter.Name: "-.->", record.Parent.Name: "-- part of ---"}[e.Type]
		fmt.Fprintf(b, "  %s %s %s\n", node[e.From], line, node[e.To])
	}
	return b.String()
}

// mermaidText spells as entity codes all that Mermaid, Markdown or HTML could take for syntax.
func mermaidText(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.()_-", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
