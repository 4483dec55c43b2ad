package store

import (
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// queueOf returns a record's place in the ready queue, were it waiting for nothing. Nil is no place.
func queueOf(r *record.Record) any {
	if r.Kind == record.Task && r.Standing() == record.Open {
		return r.Int(record.Priority)
	}
	return nil
}

// affectedByTask lists the tasks whose place in the queue may differ now that old, which may be nil, has become task.
func (tx *Tx) affectedByTask(old, task *record.Record, mayBeLinked bool) ([]string, error) {
	was := bearingOf(old)
	is := bearingOf(task)
	hasMoved := !slices.Equal(was.parent, is.parent)
	hasEndedOrReopened := was.isFinished != is.isFinished

	var ids []string
	if mayBeLinked || len(is.after) > 0 || len(is.parent) > 0 {
		ids = append(ids, task.ID)
	}
	if hasMoved || hasEndedOrReopened {
		ids = slices.Concat(ids, was.parent, is.parent)
	}

	bearsAlike := !hasMoved && !hasEndedOrReopened && was.isHalted == is.isHalted && slices.Equal(was.after, is.after)
	if !mayBeLinked || bearsAlike {
		return ids, nil
	}

	withParts, err := tx.withParts([]string{task.ID})
	if err != nil {
		return nil, err
	}
	awaited := []string{task.ID}
	if hasMoved { // it takes its parts along, perhaps into or out of a task that comes after them
		awaited = withParts
	}
	dependents, err := tx.sourcesOfAll(awaited, record.After)
	if err != nil {
		return nil, err
	}
	dependents, err = tx.withParts(dependents)
	if err != nil {
		return nil, err
	}
	return slices.Concat(ids, withParts, dependents), nil
}

// bearing is all of a task on which the readiness of others depends.
type bearing struct {
	isFinished, isHalted bool
	after, parent        []string
}

// bearingOf takes nil for a task that is not here yet, which counts as unfinished.
func bearingOf(task *record.Record) bearing {
	if task == nil {
		return bearing{}
	}

	standing := task.Standing()
	b := bearing{isFinished: task.Kind.Finished(standing), isHalted: haltsParts(standing)}
	if !task.IsAbsent() {
		b.after = task.List(record.After)
		b.parent = task.List(record.Parent)
	}
	return b
}

// withParts returns some tasks and their parts at any depth, each once.
func (tx *Tx) withParts(tasks []string) ([]string, error) {
	var all []string
	isMet := map[string]bool{}
	for len(tasks) > 0 {
		level := len(all)
		for _, id := range tasks {
			if !isMet[id] {
				isMet[id] = true
				all = append(all, id)
			}
		}

		var err error
		tasks, err = tx.sourcesOfAll(all[level:], record.Parent)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// requeue puts tasks in the ready queue, or takes them out while they wait.
func (tx *Tx) requeue(tasks []row) error {
	var open []string
	for _, task := range tasks {
		if queueOf(task.Record) != nil {
			open = append(open, task.ID)
		}
	}
	isWaiting, err := tx.waitingAmong(open)
	if err != nil {
		return err
	}

	for _, task := range tasks {
		queue := queueOf(task.Record)
		if queue == nil {
			continue // as it was saved
		}
		if isWaiting[task.ID] {
			queue = nil
		}
		if err := tx.Exec("UPDATE records SET queue = ? WHERE num = ?", queue, task.num); err != nil {
			return err
		}

		now := task.bucket
		now.isQueued = queue != nil
		tx.recount(task, now)
	}
	return nil
}
