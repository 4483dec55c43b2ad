package report

import (
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/term"
)

// queued is a task whose commit waits in the merge queue.
type queued struct {
	record.Item
	Commit string       `json:"commit"`
	Onto   string       `json:"onto"`
	Tested queue.Tested `json:"tested"`
}

func (q queued) Print(p *term.Page) { q.Item.Print(p) }

// mergeQueue returns the queue of the caller's branch. A damaged one must not hide all else, so that is a warning.
func (m *model) mergeQueue() queue.Queue {
	q, _ := m.queue.get(func() (queue.Queue, error) { // it returns no error
		q, err := queue.Current(m.ws, m.tx)
		if err != nil {
			m.ws.Warn("%v", err)
		}
		return q, nil
	})
	return q
}

// queuedTasks returns them in the order in which they would land.
func (m *model) queuedTasks() ([]queued, error) {
	q := m.mergeQueue()

	var tasks []queued
	for _, entry := range q.Entries {
		t, err := m.tx.Load(entry.Task)
		if err != nil {
			return nil, err
		}
		tasks = append(
			tasks,
			queued{Item: t.Item(m.tx.Now), Commit: entry.Commit, Onto: q.Branch, Tested: entry.Tested},
		)
	}
	return tasks, nil
}
