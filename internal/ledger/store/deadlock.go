package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// moment is the start or the end of a task. A start waits for the ends of the task's prerequisites and for its parent's
// start. An end waits for the task's start and for the ends of its parts.
type moment struct {
	task    string
	isEnd   bool
	forPart string // a start that is awaited by this part alone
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

// Deadlocks returns cycles of tasks that wait for each other, among some unfinished tasks and all that they wait for.
// Local writes make none, but an import, a sync or an earlier release may have.
func (tx *Tx) Deadlocks(ids []string) ([][]string, error) {
	search := deadlockSearch{
		graph:      newTaskGraph(tx),
		onPath:     map[moment]int{},
		isDone:     map[moment]bool{},
		isReported: map[moment]bool{},
	}
	if err := search.graph.load(ids); err != nil {
		return nil, err
	}

	for _, end := range endsOf(ids) {
		if err := search.visit(end); err != nil {
			return nil, err
		}
	}
	return search.cycles, nil
}

// deadlockSearch goes depth first, and reads each moment once.
type deadlockSearch struct {
	graph      taskGraph
	path       []moment
	onPath     map[moment]int // the index in path
	isDone     map[moment]bool
	isReported map[moment]bool
	cycles     [][]string
}

func (s *deadlockSearch) visit(m moment) error {
	if s.isDone[m] {
		return nil
	}
	if start, ok := s.onPath[m]; ok {
		s.report(s.path[start:])
		return nil
	}
	awaited, err := s.awaitedBy(m)
	if err != nil {
		return err
	}

	s.onPath[m] = len(s.path)
	s.path = append(s.path, m)
	for _, next := range awaited {
		if err := s.visit(next); err != nil {
			return err
		}
	}
	s.path = s.path[:len(s.path)-1]
	delete(s.onPath, m)
	s.isDone[m] = true
	return nil
}

// awaitedBy leaves out the prerequisites of an epic that need the very part that waits. A local write is refused even
// those, since its writer can be asked what was meant.
func (s *deadlockSearch) awaitedBy(m moment) ([]moment, error) {
	if m.isEnd {
		return s.graph.awaitedBy(m)
	}
	if m.forPart != "" {
		prerequisites, err := s.graph.holding(m.task, m.forPart)
		return endsOf(prerequisites), err
	}

	prerequisites, err := s.graph.outsidePrerequisites(m.task)
	if err != nil {
		return nil, err
	}
	awaited := endsOf(prerequisites)

	err = s.graph.climb(m.task, func(whole, status string) (bool, error) {
		if !record.Task.Finished(status) {
			awaited = append(awaited, moment{task: whole, forPart: m.task})
		}
		return false, nil
	})
	return awaited, err
}

// report leaves out a cycle that is closed by a member of an earlier one, since a knot of tasks has very many.
func (s *deadlockSearch) report(cycle []moment) {
	if s.isReported[cycle[len(cycle)-1]] {
		return
	}

	var tasks []string
	for _, m := range cycle {
		s.isReported[m] = true
		tasks = append(tasks, m.task)
	}
	s.cycles = append(s.cycles, slices.Compact(append(tasks, tasks[0])))
}
