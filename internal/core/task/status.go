package task

import (
	"cmp"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// moved is a task after its status was changed.
type moved struct {
	ID        string        `json:"id"`
	Status    string        `json:"status"`
	Unblocked []record.Item `json:"unblocked"`
}

func (m moved) Print(p *term.Page) {
	p.Line("Task %s is %s.", record.Short(m.ID), m.Status)
	term.Group(p, "Now ready", m.Unblocked)
}

type moveInput struct {
	ID     string `json:"id" is:"required word" doc:"The task"`
	Reason string `json:"reason" doc:"Why; kept as a comment"`
}

func block(_ *action.Call, tx *store.Tx, in moveInput) (moved, error) {
	return move(tx, in, record.Blocked)
}

func deferTask(_ *action.Call, tx *store.Tx, in moveInput) (moved, error) {
	return move(tx, in, record.Deferred)
}

func drop(_ *action.Call, tx *store.Tx, in moveInput) (moved, error) {
	return move(tx, in, record.Dropped)
}

func reopen(_ *action.Call, tx *store.Tx, in moveInput) (moved, error) {
	return move(tx, in, record.Open)
}

// move gives a task any status but done, for which there is Close.
func move(tx *store.Tx, in moveInput, status string) (moved, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return moved{}, err
	}
	if err := task.CheckPresent(); err != nil {
		return moved{}, err
	}

	d := tx.Edit(task)
	d.Move(status, tx.Now)
	if status == record.Open {
		d.Set(record.NotBefore, "")
	}
	if in.Reason != "" {
		d.Add(record.Comments, "Now "+status+": "+in.Reason)
	}
	if err := tx.Seal(); err != nil {
		return moved{}, err
	}

	out := moved{ID: task.ID, Status: status, Unblocked: []record.Item{}}
	endsTask := status == record.Dropped && !record.Task.Finished(task.Standing())
	if !endsTask {
		return out, nil
	}
	out.Unblocked, err = Unblocked(tx, task)
	return out, err
}

type doneInput struct {
	ID      string `json:"id" is:"required word" doc:"The task"`
	Summary string `json:"summary" doc:"What was done"`
}

func done(c *action.Call, tx *store.Tx, in doneInput) (moved, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return moved{}, err
	}

	unblocked, err := Close(c.Caller, c.Console, tx, task, in.Summary)
	if err != nil {
		return moved{}, err
	}
	return moved{ID: task.ID, Status: record.Done, Unblocked: unblocked}, nil
}

// Close marks a task done, seals the transaction, and returns the tasks that became ready. Whoever closed a task may
// repeat that.
func Close(
	caller workspace.Caller, console *workspace.Console, tx *store.Tx, task *record.Record, summary string,
) ([]record.Item, error) {
	if err := checkNotClosedByOther(caller, task, tx.Now); err != nil {
		return nil, err
	}
	if err := warnOfUnfinishedWork(console, tx, task); err != nil {
		return nil, err
	}

	wasDone := task.Standing() == record.Done
	d := tx.Edit(task)
	d.Move(record.Done, tx.Now)
	d.Set(record.Summary, cmp.Or(summary, task.Get(record.Summary)))
	if err := tx.Seal(); err != nil {
		return nil, err
	}

	if wasDone {
		return []record.Item{}, nil
	}
	return Unblocked(tx, task)
}

func checkNotClosedByOther(caller workspace.Caller, task *record.Record, now time.Time) error {
	status, _ := task.Shown(record.Status)
	if task.Standing() != record.Done || status.Actor.ID == caller.ID {
		return nil
	}
	return fault.New(fault.Conflict, "task %s was already closed by %s", task.Item(now), status.Actor.Name).
		WithHint("Add what you know with `belay task comment %s`.", record.Short(task.ID))
}

// warnOfUnfinishedWork names the prerequisites, steps and parts that a task is closed without.
func warnOfUnfinishedWork(console *workspace.Console, tx *store.Tx, task *record.Record) error {
	id := record.Short(task.ID)

	waits, err := waitingFor(tx, task)
	if err != nil {
		return err
	}
	if waits != "" {
		console.Warn("task %s is closed although it %s", id, waits)
	}

	openSteps := slices.DeleteFunc(task.Steps(), func(s record.Step) bool { return s.Done })
	if len(openSteps) > 0 {
		console.Warn("task %s is closed with %s not ticked off", id, text.Count(len(openSteps), "step"))
	}

	parts, _, err := tx.Count(store.UnfinishedParts(task.ID))
	if err != nil {
		return err
	}
	if parts > 0 {
		console.Warn("task %s is closed with %s unfinished", id, text.Count(parts, "part"))
	}
	return nil
}
