package store

import "github.com/belay-dev/belay/internal/ledger/record"

// queueOf returns a record's place in the ready queue, were it waiting for nothing. Nil is no place.
func queueOf(r *record.Record) any {
	if r.Kind == record.Task && r.Standing() == record.Open {
		return r.Int(record.Priority)
	}
	return nil
}

// affectedByTask lists the task itself if it has prerequisites, and its dependents if it has been finished or reopened.
func (tx *Tx) affectedByTask(old, task *record.Record, mayBeLinked bool) ([]string, error) {
	var ids []string
	if len(task.List(record.After)) > 0 {
		ids = append(ids, task.ID)
	}

	// A task that is not here yet counts as unfinished.
	wasFinished := old != nil && old.Kind.Finished(old.Standing())
	isFinished := task.Kind.Finished(task.Standing())
	if !mayBeLinked || wasFinished == isFinished {
		return ids, nil
	}

	dependents, err := tx.Sources(task.ID, record.After)
	if err != nil {
		return nil, err
	}
	return append(ids, dependents...), nil
}

// requeue puts tasks in the ready queue, or takes them out while they wait.
func (tx *Tx) requeue(tasks []row) error {
	ids := make([]string, len(tasks))
	for i, task := range tasks {
		ids[i] = task.ID
	}
	waitsFor, err := tx.unfinished(ids)
	if err != nil {
		return err
	}

	for _, task := range tasks {
		queue := queueOf(task.Record)
		if len(waitsFor[task.ID]) > 0 {
			queue = nil
		}
		if err := tx.Exec("UPDATE records SET queue = ? WHERE num = ?", queue, task.num); err != nil {
			return err
		}
	}
	return nil
}

// Unfinished lists the prerequisites that a task still waits for.
func (tx *Tx) Unfinished(id string) ([]string, error) {
	waitsFor, err := tx.unfinished([]string{id})
	return waitsFor[id], err
}

// unfinished is Unfinished for many tasks, by id.
func (tx *Tx) unfinished(ids []string) (map[string][]string, error) {
	const prerequisites = `SELECT src, dst, COALESCE((SELECT status FROM records WHERE id = dst AND kind = 'task'), '')
		FROM links WHERE type = 'after' AND `

	waitsFor := map[string][]string{}
	var task, prerequisite, status string
	for _, q := range Among("src", ids) {
		query := prerequisites + q.Where + " ORDER BY src, dst"
		err := tx.Each(query, q.Args, []any{&task, &prerequisite, &status}, func() error {
			if !record.Task.Finished(status) {
				waitsFor[task] = append(waitsFor[task], prerequisite)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return waitsFor, nil
}
