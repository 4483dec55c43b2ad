package task

import (
	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// graphFormat is input that says how a graph is drawn.
type graphFormat string

const (
	textFormat    graphFormat = "text"
	mermaidFormat graphFormat = "mermaid"
)

// Choices implements schema.Chooser.
func (graphFormat) Choices() []string { return []string{string(textFormat), string(mermaidFormat)} }

type graphInput struct {
	ID     string      `json:"id" is:"word" doc:"A sequence, or a task with all that it is linked to. Default: the oldest unfinished tasks"`
	Format graphFormat `json:"format" is:"default=text" doc:"How to draw it"`
	Limit  int         `json:"limit" is:"min=1 max=1000 default=200" doc:"The most tasks to draw"`
}

// edge leads from a prerequisite to what waits for it, or from a part to its parent.
type edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Type string `json:"type"`
}

type drawing struct {
	Nodes []record.Item `json:"nodes"`
	Edges []edge        `json:"edges"`
	Graph string        `json:"graph"`
	Cut   bool          `json:"cut"`
}

func (d drawing) Print(p *term.Page) {
	p.Text(d.Graph)
	if d.Cut {
		p.Aside("Only %s are drawn; --limit draws more.", text.Count(len(d.Nodes), "task"))
	}
}

func graph(_ *action.Call, tx *store.Tx, in graphInput) (drawing, error) {
	tasks, err := tasksToDraw(tx, in.ID, in.Limit)
	if err != nil {
		return drawing{}, err
	}

	out := drawing{Nodes: []record.Item{}}
	if len(tasks) > in.Limit {
		tasks = tasks[:in.Limit]
		out.Cut = true
	}
	for _, task := range tasks {
		out.Nodes = append(out.Nodes, task.Item(tx.Now))
	}
	out.Edges = edgesAmong(tasks)

	if in.Format == mermaidFormat {
		out.Graph = drawMermaid(out.Nodes, out.Edges)
	} else {
		out.Graph = drawOutline(out.Nodes, out.Edges)
	}
	return out, nil
}

// tasksToDraw returns the tasks that a name stands for. It returns more than limit only to show that there are more.
func tasksToDraw(tx *store.Tx, name string, limit int) ([]*record.Record, error) {
	if name == "" {
		q := Unfinished()
		q.Limit = limit + 1
		return tx.Records(q)
	}

	// A name that is ambiguous among all records may still be clear among the tasks.
	named, err := tx.Get(name, "")
	if err == nil && named.Kind == record.Sequence {
		return Lanes(tx, named.ID)
	}
	root, err := tx.Get(name, record.Tasks)
	if err != nil {
		return nil, err
	}
	return connectedTasks(tx, root, limit)
}

// connectedTasks returns a task and those that edges lead to, the nearest first. It stops once it has passed the limit.
func connectedTasks(tx *store.Tx, root *record.Record, limit int) ([]*record.Record, error) {
	tasks := []*record.Record{root}
	seen := map[string]bool{root.ID: true}
	for i := 0; i < len(tasks) && len(tasks) <= limit; i++ {
		q := neighboursOf(tasks[i].ID)
		q.Limit = limit + 1
		neighbours, err := tx.Records(q)
		if err != nil {
			return nil, err
		}

		for _, task := range neighbours {
			if !task.IsRemoved() && !seen[task.ID] {
				seen[task.ID] = true
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, nil
}

// edgesAmong returns the edges whose two ends are both among the tasks.
func edgesAmong(tasks []*record.Record) []edge {
	drawn := map[string]bool{}
	for _, task := range tasks {
		drawn[task.ID] = true
	}

	edges := []edge{}
	for _, task := range tasks {
		for _, field := range []*record.Field{record.After, record.SoftAfter} {
			for _, earlier := range task.List(field) {
				if drawn[earlier] {
					edges = append(edges, edge{From: earlier, To: task.ID, Type: field.Name})
				}
			}
		}
		if parent := task.Get(record.Parent); drawn[parent] {
			edges = append(edges, edge{From: task.ID, To: parent, Type: record.Parent.Name})
		}
	}
	return edges
}
