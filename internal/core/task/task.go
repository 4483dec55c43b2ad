package task

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/terms"
	"github.com/belay-dev/belay/internal/platform/text"
)

type addInput struct {
	Title    string   `json:"title" is:"required line" doc:"What to do, in one line"`
	Body     string   `json:"body" doc:"The details"`
	Type     string   `json:"type" is:"word" doc:"Such as task, bug, feature or chore"`
	Priority int      `json:"priority" is:"min=0 max=4 default=2" doc:"0 comes first"`
	After    []string `json:"after" is:"word" doc:"Ids of the tasks that must finish first"`
	Parent   string   `json:"parent" is:"word" doc:"Id of the task that this is part of"`
	Paths    []string `json:"paths" is:"pattern" doc:"Files, folders or globs that it will touch"`
	Tags     []string `json:"tags" is:"word" doc:"Labels to find it by"`

	Severity string        `json:"severity" is:"word rare" doc:"Such as low, medium, high or critical"`
	Estimate time.Duration `json:"estimate" is:"rare" doc:"How long it should take, like 2h"`
	Steps    []string      `json:"steps" is:"rare" doc:"Its checklist; repeat the flag for each step"`
}

type added struct {
	ID      string        `json:"id"`
	Similar []record.Item `json:"similar"`
}

func (a added) Print(p *term.Page) {
	p.Line("Added task %s.", record.Short(a.ID))
	term.Group(p, "Similar tasks", a.Similar)
}

func add(_ *action.Call, tx *store.Tx, in addInput) (out added, err error) {
	if out.Similar, err = similar(tx, in.Title); err != nil {
		return out, err
	}
	d := tx.Create(record.Task)
	out.ID = d.Base.ID
	return out, tx.Fill(d, record.Values{
		record.Title.Given(in.Title), record.Body.Given(in.Body), record.TaskType.Given(in.Type),
		record.Priority.Given(strconv.Itoa(in.Priority)), record.After.Given(in.After...), record.Parent.Given(in.Parent),
		record.Paths.Given(in.Paths...), record.Tags.Given(in.Tags...), record.Severity.Given(in.Severity),
		record.Estimate.Given(spell(in.Estimate)), record.Steps.Given(in.Steps...),
	})
}

func spell(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}

// similar finds the tasks whose titles share most of their words with title.
func similar(tx *store.Tx, title string) ([]record.Item, error) {
	const most, maxTerms = 5, 32
	wanted := terms.Query(title, maxTerms)
	hits, err := tx.Search(title, []string{record.Task.Name}, most)
	items := []record.Item{}
	for _, hit := range hits {
		theirs := terms.Query(hit.Get(record.Title), maxTerms)
		shared := len(slices.DeleteFunc(slices.Clone(theirs), func(t string) bool { return !slices.Contains(wanted, t) }))
		if 4*shared >= len(wanted)+len(theirs) { // half of the two titles' words
			items = append(items, hit.Item(tx.Now))
		}
	}
	return items, err
}

type commentInput struct {
	ID   string `json:"id" is:"required word" doc:"The task"`
	Body string `json:"body" is:"required" doc:"The comment"`
}

type commented struct {
	ID string `json:"id"`
}

func (c commented) Print(p *term.Page) { p.Line("Commented on task %s.", record.Short(c.ID)) }

func comment(_ *action.Call, tx *store.Tx, in commentInput) (commented, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return commented{}, err
	}
	tx.Edit(task).Add(record.Comments, in.Body)
	return commented{task.ID}, nil
}

type doneInput struct {
	ID      string `json:"id" is:"required word" doc:"The task"`
	Summary string `json:"summary" doc:"What was done"`
}

type closed struct {
	ID        string        `json:"id"`
	Status    string        `json:"status"`
	Unblocked []record.Item `json:"unblocked"`
}

func (c closed) Print(p *term.Page) {
	p.Line("Task %s is %s.", record.Short(c.ID), c.Status)
	term.Group(p, "Now ready", c.Unblocked)
}

func done(c *action.Call, tx *store.Tx, in doneInput) (closed, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return closed{}, err
	}
	unblocked, err := Close(c.Caller, c.Console, tx, task, in.Summary)
	return closed{ID: task.ID, Status: record.Done, Unblocked: unblocked}, err
}

// Close marks a task done, seals the transaction, and returns the tasks that
// became ready. Whoever closed a task may repeat that.
func Close(caller workspace.Caller, console *workspace.Console, tx *store.Tx, task *record.Record, summary string) ([]record.Item, error) {
	wasDone := task.Standing() == record.Done
	if err := cmp.Or(checkNotClosedByOther(caller, tx, task), warnOfLooseEnds(console, tx, task)); err != nil {
		return nil, err
	}
	d := tx.Edit(task)
	d.Move(record.Done, tx.Now)
	d.Set(record.Summary, cmp.Or(summary, task.Get(record.Summary)))
	if err := tx.Seal(); err != nil || wasDone {
		return []record.Item{}, err
	}
	return Unblocked(tx, task)
}

// Unblocked returns the ready tasks that come after one.
func Unblocked(tx *store.Tx, task *record.Record) ([]record.Item, error) {
	q := store.Linking(task.ID, record.After).And(readyWhere, tx.Micros())
	q.Order, q.Limit = readyOrder, store.CountCap
	return tx.Items(q)
}

func warnOfLooseEnds(console *workspace.Console, tx *store.Tx, task *record.Record) error {
	waits, err := waitingFor(tx, task)
	if waits != "" {
		console.Warn("task %s is closed although it %s", record.Short(task.ID), waits)
	}
	if left := len(slices.DeleteFunc(task.Steps(), func(s record.Step) bool { return s.Done })); left > 0 {
		console.Warn("task %s is closed with %s not ticked off", record.Short(task.ID), text.Count(left, "step"))
	}
	parts, _, partsErr := tx.Count(store.Linking(task.ID, record.Parent).And(unfinished))
	if parts > 0 {
		console.Warn("task %s is closed with %s unfinished", record.Short(task.ID), text.Count(parts, "part"))
	}
	return cmp.Or(err, partsErr)
}

func checkNotClosedByOther(caller workspace.Caller, tx *store.Tx, task *record.Record) error {
	if by, _ := task.Shown(record.Status); task.Standing() == record.Done && by.Actor.ID != caller.ID {
		return fault.New(fault.Conflict, "task %s was already closed by %s", task.Item(tx.Now), by.Actor.Name).
			WithHint("Add what you know with `belay task comment %s`.", record.Short(task.ID))
	}
	return nil
}
