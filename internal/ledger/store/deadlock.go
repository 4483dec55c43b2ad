package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// moment is the start or the end of a task. A start waits for the ends of the task's prerequisites and for its parent's
// start. An end waits for the task's start and for the ends of its parts.
type moment struct {
	task  string
	isEnd bool
}

// CheckCanStart refuses a sealed draft whose links make a task wait for itself by way of parts, such as a part that
// comes after its own parent. Seal does this for all but new records.
func (tx *Tx) CheckCanStart(d *record.Draft) error {
	field := record.After
	if len(d.Written(field)) == 0 {
		field = record.Parent
	}
	if len(d.Written(field)) == 0 {
		return nil
	}

	graph := newTaskGraph(tx)
	for _, from := range []moment{{task: d.Base.ID}, {task: d.Base.ID, isEnd: true}} {
		cycle, err := graph.cycleThrough(from)
		if err != nil {
			return err
		}
		if cycle != nil {
			return tx.refuseCycle(field, cycle)
		}
	}
	return nil
}

// cycleThrough returns the tasks on a shortest way from a moment back to itself, or nil.
func (g taskGraph) cycleThrough(from moment) ([]string, error) {
	cameFrom := map[moment]moment{}
	for queue := []moment{from}; len(queue) > 0; queue = queue[1:] {
		awaited, err := g.awaitedBy(queue[0])
		if err != nil {
			return nil, err
		}

		for _, next := range awaited {
			if _, isMet := cameFrom[next]; isMet {
				continue
			}
			cameFrom[next] = queue[0]
			if next == from {
				return tasksOnCycle(from, cameFrom), nil
			}
			queue = append(queue, next)
		}
	}
	return nil, nil
}

func tasksOnCycle(from moment, cameFrom map[moment]moment) []string {
	tasks := []string{from.task}
	for at := cameFrom[from]; at != from; at = cameFrom[at] {
		tasks = append(tasks, at.task)
	}
	tasks = append(tasks, from.task)
	slices.Reverse(tasks)
	return slices.Compact(tasks)
}

func (g taskGraph) awaitedBy(m moment) ([]moment, error) {
	if m.isEnd {
		parts, err := g.tx.IDs(UnfinishedParts(m.task))
		return append(endsOf(parts), moment{task: m.task}), err
	}

	prerequisites, err := g.outsidePrerequisites(m.task)
	if err != nil {
		return nil, err
	}
	awaited := endsOf(prerequisites)
	if parent := g.nodes[m.task].parent; parent != "" {
		awaited = append(awaited, moment{task: parent})
	}
	return awaited, nil
}

func endsOf(tasks []string) []moment {
	ends := make([]moment, len(tasks))
	for i, task := range tasks {
		ends[i] = moment{task: task, isEnd: true}
	}
	return ends
}
