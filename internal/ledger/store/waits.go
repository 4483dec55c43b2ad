package store

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// A task waits for its prerequisites and for its parts. It also waits while a task that it is part of, at any depth, is
// halted or waits for a prerequisite.

// haltsParts reports whether the parts of a task with this standing must not be started.
func haltsParts(standing string) bool {
	return standing == record.Blocked || standing == record.Deferred || standing == record.Dropped
}

// Waits is why a task is not ready, apart from its own status and claim.
type Waits struct {
	Prerequisites []string  // its own that are unfinished
	Epic          Hold      // the nearest task above it that holds it back
	HasParts      bool      // that are unfinished
	Until         time.Time // to which it or an epic above it is put off
}

// Hold is a task that holds its parts back. Its ID is empty if there is none.
type Hold struct {
	ID            string
	Prerequisites []string // what it waits for; with none, its status is the reason
}

// Waits says what a task waits for.
func (tx *Tx) Waits(id string) (Waits, error) {
	all, err := tx.waitsOfAll([]string{id})
	if err != nil {
		return Waits{}, err
	}

	waits := all[id]
	waits.Until, err = tx.putOffUntil(id)
	return waits, err
}

// waitingAmong returns those of some tasks that wait for anything.
func (tx *Tx) waitingAmong(ids []string) (map[string]bool, error) {
	all, err := tx.waitsOfAll(ids)
	if err != nil {
		return nil, err
	}

	isWaiting := map[string]bool{}
	for id, w := range all {
		isWaiting[id] = len(w.Prerequisites) > 0 || w.Epic.ID != "" || w.HasParts
	}
	return isWaiting, nil
}

func (tx *Tx) waitsOfAll(ids []string) (map[string]Waits, error) {
	graph := newTaskGraph(tx)
	if err := graph.load(ids); err != nil {
		return nil, err
	}
	hasParts, err := tx.haveUnfinishedParts(ids)
	if err != nil {
		return nil, err
	}

	all := make(map[string]Waits, len(ids))
	for _, id := range ids {
		hold, err := graph.holdOn(id)
		if err != nil {
			return nil, err
		}
		all[id] = Waits{Prerequisites: graph.nodes[id].unfinished, Epic: hold, HasParts: hasParts[id]}
	}
	return all, nil
}

// haveUnfinishedParts returns those of some tasks that have any.
func (tx *Tx) haveUnfinishedParts(ids []string) (map[string]bool, error) {
	const wholes = `SELECT whole.id FROM records whole WHERE EXISTS (
		SELECT 1 FROM links CROSS JOIN records part
		WHERE dst = whole.id AND type = 'parent' AND part.id = src AND part.status NOT IN ('done', 'dropped')) AND `

	have := map[string]bool{}
	for _, q := range Among("whole.id", ids) {
		found, err := Column[string](tx, wholes+q.Where, q.Args...)
		if err != nil {
			return nil, err
		}
		for _, id := range found {
			have[id] = true
		}
	}
	return have, nil
}

// UnfinishedParts selects the parts of a task that are still to do in this project.
func UnfinishedParts(parent string) Query {
	return Linking(parent, record.Parent).And("status NOT IN ('done', 'dropped')")
}

// Awaiting selects the tasks that one's end may make ready: those that come after it with their parts, and the task
// that it is part of.
func Awaiting(id string) Query {
	const from = `(
		WITH RECURSIVE whole (task) AS (SELECT dst FROM links WHERE src = ? AND type = 'parent'),
		later (task) AS (
			SELECT src FROM links WHERE dst = ? AND type = 'after' AND src NOT IN (SELECT task FROM whole)
			UNION SELECT src FROM later CROSS JOIN links WHERE dst = task AND type = 'parent')
		SELECT task FROM later UNION SELECT task FROM whole) AS awaiting CROSS JOIN records`

	return Query{From: from, Where: "id = task", Args: []any{id, id}, Order: "born"}
}

// Predecessors lists the tasks whose work comes before a task's, finished or not: its parts, and all that it or an epic
// above it comes after, with their parts.
func (tx *Tx) Predecessors(task *record.Record) ([]string, error) {
	earlier := slices.Concat([]string{task.ID}, task.List(record.After))
	err := newTaskGraph(tx).climb(task.ID, func(epic, _ string) (bool, error) {
		prerequisites, err := tx.Targets(epic, record.After)
		earlier = append(earlier, prerequisites...)
		return false, err
	})
	if err != nil {
		return nil, err
	}

	all, err := tx.withParts(earlier)
	if err != nil {
		return nil, err
	}
	return all[1:], nil // the first is the task itself
}

// taskGraph reads the links of tasks as they are needed, and each only once.
type taskGraph struct {
	tx      *Tx
	nodes   map[string]*taskNode
	outside map[string][]string // the answers of outsidePrerequisites
	needers map[string][]string // and those of neededBy
}

type taskNode struct {
	unfinished           []string // its prerequisites
	parent, parentStatus string
}

func newTaskGraph(tx *Tx) taskGraph {
	return taskGraph{
		tx:      tx,
		nodes:   map[string]*taskNode{},
		outside: map[string][]string{},
		needers: map[string][]string{},
	}
}

func (g taskGraph) load(ids []string) error {
	const links = `SELECT src, type, dst, COALESCE((SELECT status FROM records WHERE id = dst AND kind = 'task'), '')
		FROM links WHERE type IN ('after', 'parent') AND `

	for _, id := range ids {
		g.nodes[id] = &taskNode{}
	}

	var task, linkType, target, status string
	for _, q := range Among("src", ids) {
		query := links + q.Where + " ORDER BY src, type, dst"
		err := g.tx.Each(query, q.Args, []any{&task, &linkType, &target, &status}, func() error {
			node := g.nodes[task]
			switch {
			case linkType == record.Parent.Name:
				node.parent = target
				node.parentStatus = status
			case !record.Task.Finished(status):
				node.unfinished = append(node.unfinished, target)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (g taskGraph) node(id string) (*taskNode, error) {
	if g.nodes[id] != nil {
		return g.nodes[id], nil
	}
	err := g.load([]string{id})
	return g.nodes[id], err
}

// climb visits the tasks that one is part of, nearest first, until visit has had enough.
func (g taskGraph) climb(id string, visit func(whole, status string) (enough bool, err error)) error {
	isMet := map[string]bool{id: true} // two clones can each make half a cycle
	for {
		node, err := g.node(id)
		if err != nil {
			return err
		}
		if node.parent == "" || isMet[node.parent] {
			return nil
		}
		id = node.parent
		isMet[id] = true

		enough, err := visit(id, node.parentStatus)
		if err != nil || enough {
			return err
		}
	}
}

// holdOn returns the nearest task above one that holds it back.
func (g taskGraph) holdOn(id string) (Hold, error) {
	var hold Hold
	err := g.climb(id, func(whole, status string) (bool, error) {
		if haltsParts(status) {
			hold = Hold{ID: whole}
			return true, nil
		}
		if record.Task.Finished(status) {
			return false, nil
		}

		awaited, err := g.outsidePrerequisites(whole)
		if len(awaited) > 0 && len(g.nodes[id].unfinished) == 0 { // with prerequisites of its own, it waits in any case
			awaited, err = g.holding(whole, id)
		}
		if err != nil || len(awaited) == 0 {
			return false, err
		}
		hold = Hold{ID: whole, Prerequisites: awaited}
		return true, nil
	})
	return hold, err
}

// outsidePrerequisites leaves out those that are the task's own parts, which would otherwise wait for themselves.
func (g taskGraph) outsidePrerequisites(id string) ([]string, error) {
	if outside, isKnown := g.outside[id]; isKnown {
		return outside, nil
	}
	node, err := g.node(id)
	if err != nil {
		return nil, err
	}

	var outside []string
	for _, prerequisite := range node.unfinished {
		isPart := false
		err := g.climb(prerequisite, func(whole, _ string) (bool, error) {
			isPart = whole == id
			return isPart, nil
		})
		if err != nil {
			return nil, err
		}
		if !isPart {
			outside = append(outside, prerequisite)
		}
	}
	g.outside[id] = outside
	return outside, nil
}
