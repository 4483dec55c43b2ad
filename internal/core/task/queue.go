package task

import (
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	readyWhere = "queue IS NOT NULL AND COALESCE(held_until, 0) <= ?"
	readyOrder = "queue, born"
	unfinished = "status NOT IN ('done', 'dropped', 'removed', 'elsewhere', 'ended_elsewhere')"
)

// Ready selects the tasks that can be claimed now, best first.
func Ready(tx *store.Tx) store.Query {
	return store.Query{Where: readyWhere, Args: []any{tx.Micros()}, Order: readyOrder}
}

// Unfinished selects the tasks that are neither done nor dropped, the most urgent first.
func Unfinished() store.Query { return store.ByUrgency(underWay()...) }

func underWay() []string {
	return []string{record.Open, record.InProgress, record.Blocked, record.Deferred, record.InReview, record.InHumanReview}
}

// InProgress selects the tasks that someone works on. Each half has an index, and the || keeps the second from that of all open tasks.
func InProgress(tx *store.Tx) store.Query {
	return store.Query{
		Where: `records.num IN (SELECT num FROM records WHERE kind = 'task' AND status = 'in_progress'
			UNION SELECT num FROM records WHERE kind = 'task' AND held_until > ? AND status || '' = 'open')`,
		Args: []any{tx.Micros()}, Order: "born",
	}
}

// Best returns the best ready task, or nil.
func Best(tx *store.Tx) (*record.Record, error) {
	return tx.First(Ready(tx))
}

func next(c *action.Call, in claimTerms) (claimed, error) {
	return take(c.Ctx, c.Workspace, in, func(tx *store.Tx) (*record.Record, error) {
		task, err := Best(tx)
		if err == nil && task == nil {
			err = fault.New(fault.NotFound, "no task is ready").WithHint("`belay task ready --explain` says what the others wait for.")
		}
		return task, err
	})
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

func ready(_ *action.Call, tx *store.Tx, in readyInput) (out queue, err error) {
	if !in.Explain {
		list, err := action.ListItems(tx, Ready(tx), in.Paging)
		out.List = action.List[queued]{Items: make([]queued, len(list.Items)), Total: list.Total, TotalCapped: list.TotalCapped}
		for i, item := range list.Items {
			out.Items[i].Item = item
		}
		return out, err
	}
	explained := func(task *record.Record) (queued, error) {
		why, err := explain(tx, task)
		return queued{task.Item(tx.Now), why}, err
	}
	if out.List, err = action.ListRecords(tx, Ready(tx), in.Paging, explained); err != nil {
		return out, err
	}
	others := Unfinished().And("NOT ("+readyWhere+")", tx.Micros())
	notReady, err := action.ListRecords(tx, others, in.Paging, explained)
	out.NotReady = &notReady
	return out, err
}

// explain says why an unfinished task is ready, or why it is not.
func explain(tx *store.Tx, task *record.Record) (string, error) {
	held, live := task.LiveClaim(tx.Now)
	if live {
		return fmt.Sprintf("claimed by %s %s", held.Name, held.Until(tx.Now)), nil
	}
	if status := task.Standing(); status != record.Open {
		return "is " + status, nil
	}
	if why, err := waitingFor(tx, task); why != "" || err != nil {
		return why, err
	}
	why := fmt.Sprintf("priority %d, filed %s", task.Int(record.Priority), task.CreatedAt().Format(time.DateOnly))
	if n := len(task.List(record.After)); n > 0 {
		why += ", " + text.Count(n, "prerequisite") + " finished"
	}
	if held.Name != "" {
		why += ", " + held.Name + "'s claim lapsed"
	}
	return why, nil
}

// waitingFor names a task's unfinished prerequisites, or returns "".
func waitingFor(tx *store.Tx, task *record.Record) (string, error) {
	if len(task.List(record.After)) == 0 {
		return "", nil
	}
	waits, err := tx.Unfinished(task.ID)
	if err != nil || len(waits) == 0 {
		return "", err
	}
	// Local writes cannot make a cycle, but two replicas can make one half each.
	cycle, err := tx.Cycle(task.ID, record.After, waits)
	if err != nil {
		return "", err
	}
	if cycle != nil {
		shown, err := tx.ShowCycle(cycle)
		return "is blocked by the cycle " + shown, err
	}
	items, err := tx.ItemsOf(waits)
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = fmt.Sprintf("%s, %s", item, item.Status)
	}
	return "waits for " + text.Some(names, 5), err
}
