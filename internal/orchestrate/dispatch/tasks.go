package dispatch

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// tasksNamed returns the tasks that some names of tasks and sequences mean, in order and each once. With no names, it
// returns the unfinished tasks.
func tasksNamed(tx *store.Tx, names []string) ([]*record.Record, error) {
	if len(names) == 0 {
		return unfinishedTasks(tx)
	}

	var tasks []*record.Record
	for _, name := range names {
		found, err := tasksOfName(tx, name)
		if err != nil {
			return nil, err
		}
		for _, t := range found {
			if !hasRecord(tasks, t.ID) {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks, nil
}

// unfinishedTasks returns the most urgent ones, and also the most urgent that are ready, which those could hide.
func unfinishedTasks(tx *store.Tx) ([]*record.Record, error) {
	q := task.Unfinished()
	q.Limit = store.CountCap
	tasks, err := tx.Records(q)
	if err != nil || len(tasks) < q.Limit {
		return tasks, err
	}

	q = task.Ready(tx)
	q.Limit = store.CountCap
	ready, err := tx.Records(q)
	if err != nil {
		return nil, err
	}
	for _, t := range ready {
		if !hasRecord(tasks, t.ID) {
			tasks = append(tasks, t)
		}
	}
	return tasks, nil
}

func tasksOfName(tx *store.Tx, name string) ([]*record.Record, error) {
	r, err := tx.Get(name, "")
	if fault.Is(err, fault.Invalid) { // the start of an id may be ambiguous only among other kinds
		r, err = tx.Get(name, record.Tasks)
	}
	if err != nil {
		return nil, err
	}

	switch r.Kind {
	case record.Sequence:
		return task.Lanes(tx, r.ID)
	case record.Task:
		return []*record.Record{r}, r.CheckPresent()
	default:
		return nil, fault.New(fault.Invalid, "%s is a %s, not a task or a sequence", record.Short(r.ID), r.Kind.Name)
	}
}

func hasRecord(records []*record.Record, id string) bool {
	return slices.ContainsFunc(records, func(r *record.Record) bool { return r.ID == id })
}
