package task

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Unblocked returns the ready tasks that waited for one.
func Unblocked(tx *store.Tx, task *record.Record) ([]record.Item, error) {
	q := readyAfter(tx, task.ID)
	q.Limit = store.CountCap
	return tx.Items(q)
}

type readyInput struct {
	Explain bool `json:"explain" doc:"Say why each task has its place, and why the others are not ready"`
	action.Paging
}

type queued struct {
	record.Item
	Why string `json:"why,omitempty"`
}

func (q queued) Print(p *term.Page) {
	if q.Why != "" {
		q.Title += " (" + q.Why + ")"
	}
	q.Item.Print(p)
}

type queue struct {
	action.List[queued]
	NotReady *action.List[queued] `json:"not_ready,omitempty"`
}

func (q queue) Print(p *term.Page) {
	q.List.Print(p)
	if q.NotReady != nil && q.NotReady.Total > 0 {
		p.Heading("Not ready")
		q.NotReady.Print(p)
	}
}

func ready(_ *action.Call, tx *store.Tx, in readyInput) (queue, error) {
	if in.Explain {
		return explainQueue(tx, in.Paging)
	}

	page, err := action.ListItems(tx, Ready(tx), in.Paging)
	if err != nil {
		return queue{}, err
	}
	items := make([]queued, len(page.Items))
	for i, item := range page.Items {
		items[i] = queued{Item: item}
	}
	return queue{List: action.List[queued]{Items: items, Total: page.Total, TotalCapped: page.TotalCapped}}, nil
}

// explainQueue lists the ready tasks and the other unfinished ones, each with its reason.
func explainQueue(tx *store.Tx, paging action.Paging) (queue, error) {
	page := notReady(tx)
	page.Offset = paging.Offset
	page.Limit = paging.Limit
	cycles, err := cyclesOf(tx, page)
	if err != nil {
		return queue{}, err
	}

	explained := func(task *record.Record) (queued, error) {
		why, err := explain(tx, task, cycles[task.ID])
		return queued{Item: task.Item(tx.Now), Why: why}, err
	}

	readyTasks, err := action.ListRecords(tx, Ready(tx), paging, explained)
	if err != nil {
		return queue{}, err
	}
	others, err := action.ListRecords(tx, notReady(tx), paging, explained)
	if err != nil {
		return queue{}, err
	}
	return queue{List: readyTasks, NotReady: &others}, nil
}

// explain says why an unfinished task is ready, or why it is not. It takes the cycle that the task is on, or nil.
func explain(tx *store.Tx, task *record.Record, cycle []string) (string, error) {
	held, live := task.LiveClaim(tx.Now)
	if live {
		return fmt.Sprintf("claimed by %s %s", held.Name, held.Until(tx.Now)), nil
	}
	if status := task.Standing(); status != record.Open {
		return "is " + status, nil
	}
	if cycle != nil {
		return describeCycle(tx, cycle)
	}
	waits, err := tx.Waits(task.ID)
	if err != nil {
		return "", err
	}
	reason, err := WhyWaiting(tx, task.ID, waits)
	if err != nil || reason != "" {
		return reason, err
	}

	why := fmt.Sprintf("priority %d, filed %s", task.Int(record.Priority), task.CreatedAt().Format(time.DateOnly))
	if prerequisites := task.List(record.After); len(prerequisites) > 0 {
		why += ", " + text.Count(len(prerequisites), "prerequisite") + " finished"
	}
	if held.Name != "" {
		why += ", " + held.Name + "'s claim lapsed"
	}
	return why, nil
}
