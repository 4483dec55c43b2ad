package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// A task needs its unfinished prerequisites and parts, and all that those need. An epic's prerequisite does not hold
// back a part that it needs itself: that part comes first, then the prerequisite, and then the rest of the epic.

// holding returns those of an epic's prerequisites that hold back one of its parts.
func (g taskGraph) holding(epic, part string) ([]string, error) {
	outside, err := g.outsidePrerequisites(epic)
	if err != nil || len(outside) == 0 {
		return nil, err
	}

	needsPart := map[string]bool{part: true, epic: true} // a way through the epic itself is a cycle
	for queue := []string{part}; len(queue) > 0; queue = queue[1:] {
		needers, err := g.neededBy(queue[0])
		if err != nil {
			return nil, err
		}
		for _, id := range needers {
			if !needsPart[id] {
				needsPart[id] = true
				queue = append(queue, id)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(outside), func(id string) bool { return needsPart[id] }), nil
}

// neededBy returns the unfinished tasks that need one directly.
func (g taskGraph) neededBy(id string) ([]string, error) {
	const query = `SELECT src FROM links CROSS JOIN records
		WHERE dst = ? AND type = 'after' AND id = src AND status NOT IN ('done', 'dropped')`

	if needers, isKnown := g.needers[id]; isKnown {
		return needers, nil
	}
	node, err := g.node(id)
	if err != nil {
		return nil, err
	}
	needers, err := Column[string](g.tx, query, id)
	if err != nil {
		return nil, err
	}

	if node.parent != "" && !record.Task.Finished(node.parentStatus) {
		needers = append(needers, node.parent)
	}
	g.needers[id] = needers
	return needers, nil
}

// changedNeeds collects the tasks below which a run of ops may have changed what needs what.
type changedNeeds struct {
	edited, added []string
}

// note takes a record before and after a run of ops. old is nil for a new one.
func (c *changedNeeds) note(old, r *record.Record, mayBeLinked bool) {
	if r.Kind != record.Task {
		return
	}
	was := bearingOf(old)
	is := bearingOf(r)

	switch {
	case old == nil && !is.isFinished:
		if len(is.after) > 0 || len(is.parent) > 0 {
			c.added = append(c.added, r.ID)
		}
	case !mayBeLinked: // it was finished before anything could need it
	case was.isFinished != is.isFinished || !slices.Equal(was.after, is.after) || !slices.Equal(was.parent, is.parent):
		c.edited = append(append(c.edited, r.ID), was.after...)
	}
}

// affectedByNeeds lists the parts that an epic's prerequisite may have begun or ceased to need. All rows must be saved.
func (tx *Tx) affectedByNeeds(c changedNeeds) ([]string, error) {
	// A new task may end a long chain, while little comes after it. So the look upwards is the cheaper one.
	isAwaited, err := newTaskGraph(tx).isAwaitedByEpic(c.added)
	if err != nil {
		return nil, err
	}
	level := c.edited
	if isAwaited {
		level = slices.Concat(level, c.added)
	}

	var parts []string
	graph := newTaskGraph(tx)
	for level = graph.unloaded(level); len(level) > 0; level = graph.unloaded(level) {
		if err := graph.load(level); err != nil {
			return nil, err
		}
		below, err := tx.unfinishedPartsOfAll(level)
		if err != nil {
			return nil, err
		}

		for _, id := range level {
			node := graph.nodes[id]
			if node.parent != "" && len(node.unfinished) == 0 {
				parts = append(parts, id)
			}
			below = append(below, node.unfinished...)
		}
		level = below
	}
	return parts, nil
}

// isAwaitedByEpic reports whether a task with parts comes after any that needs one of some tasks.
func (g taskGraph) isAwaitedByEpic(level []string) (bool, error) {
	for level = g.unloaded(level); len(level) > 0; level = g.unloaded(level) {
		if err := g.load(level); err != nil {
			return false, err
		}
		above, err := g.tx.sourcesOfAll(level, record.After)
		if err != nil {
			return false, err
		}
		parts, err := g.tx.sourcesOfAll(above, record.Parent)
		if err != nil || len(parts) > 0 {
			return len(parts) > 0, err
		}

		for _, id := range level {
			if parent := g.nodes[id].parent; parent != "" {
				above = append(above, parent)
			}
		}
		level = above
	}
	return false, nil
}

// unloaded returns those of some tasks that the graph has not read, each once.
func (g taskGraph) unloaded(ids []string) []string {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return slices.DeleteFunc(ids, func(id string) bool { return g.nodes[id] != nil })
}

func (tx *Tx) unfinishedPartsOfAll(ids []string) ([]string, error) {
	const parts = `SELECT src FROM links CROSS JOIN records
		WHERE type = 'parent' AND id = src AND status NOT IN ('done', 'dropped') AND `

	var all []string
	for _, q := range Among("dst", ids) {
		some, err := Column[string](tx, parts+q.Where, q.Args...)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}
