package dispatch

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// workNamed is tasksNamed, in which an epic also stands for its parts at any depth.
func workNamed(tx *store.Tx, names []string) ([]*record.Record, error) {
	tasks, err := tasksNamed(tx, names)
	if err != nil || len(names) == 0 {
		return tasks, err
	}

	isListed := map[string]bool{}
	for _, t := range tasks {
		isListed[t.ID] = true
	}
	for i := 0; i < len(tasks); i++ {
		q := store.Linking(tasks[i].ID, record.Parent)
		q.Order = store.Urgency
		parts, err := tx.Records(q)
		if err != nil {
			return nil, err
		}

		for _, part := range parts {
			if !isListed[part.ID] {
				isListed[part.ID] = true
				tasks = append(tasks, part)
			}
		}
	}
	return tasks, nil
}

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

// unfinishedTasks returns the most urgent ones, and also those that are ready or in review, which they could hide.
func unfinishedTasks(tx *store.Tx) ([]*record.Record, error) {
	q := task.Unfinished()
	q.Limit = store.CountCap
	tasks, err := tx.Records(q)
	if err != nil || len(tasks) < q.Limit {
		return tasks, err
	}

	for _, q := range []store.Query{task.Ready(tx), store.ByUrgency(record.InReview, record.InHumanReview)} {
		q.Limit = store.CountCap
		more, err := tx.Records(q)
		if err != nil {
			return nil, err
		}
		for _, t := range more {
			if !hasRecord(tasks, t.ID) {
				tasks = append(tasks, t)
			}
		}
	}
	return tasks, nil
}

func recordNamed(tx *store.Tx, name string) (*record.Record, error) {
	r, err := tx.Get(name, "")
	if fault.Is(err, fault.Invalid) { // the start of an id may be ambiguous only among other kinds
		return tx.Get(name, record.Tasks)
	}
	return r, err
}

func tasksOfName(tx *store.Tx, name string) ([]*record.Record, error) {
	r, err := recordNamed(tx, name)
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
