package task

import (
	"cmp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

func statusActions() []*action.Action {
	mover := func(verb, status, summary string) *action.Action {
		return action.Define(spec("task."+verb, action.Replaces, summary, "id", "reason"), action.Writing(moveTo(status)))
	}
	return []*action.Action{
		mover("block", record.Blocked, "Mark a task blocked, and say why. It is not ready until it is reopened."),
		mover("defer", record.Deferred, "Put a task off. It is not ready until it is reopened."),
		mover("drop", record.Dropped, "Give a task up. Those that wait for it become ready."),
		mover("reopen", record.Open, "Make a blocked, deferred, dropped or done task open again."),
		action.Define(spec("task.step", action.Replaces, "Add steps to a task's checklist, tick them off, or show them.", "id", "add"), action.Writing(step)),
		action.Define(spec("task.list", action.Reads, "List tasks, the most urgent first."), action.Reading(list)),
		action.Define(spec("task.graph", action.Reads, "Draw what waits for what, as text or for Mermaid.", "id"), action.Reading(graph)),
		action.Define(spec("task.reconcile", action.Replaces, "Find the unfinished tasks that commit messages say are fixed, and close them on request."), reconcile),
	}
}

type moveInput struct {
	ID     string `json:"id" is:"required word" doc:"The task"`
	Reason string `json:"reason" doc:"Why; kept as a comment"`
}

func moveTo(status string) func(*action.Call, *store.Tx, moveInput) (closed, error) {
	return func(_ *action.Call, tx *store.Tx, in moveInput) (out closed, err error) {
		task, err := tx.Get(in.ID, record.Tasks)
		if err != nil {
			return out, err
		}
		d := tx.Edit(task)
		if d.Move(status, tx.Now); in.Reason != "" {
			d.Add(record.Comments, "Now "+status+": "+in.Reason)
		}
		out = closed{ID: task.ID, Status: status, Unblocked: []record.Item{}}
		if err := cmp.Or(task.CheckPresent(), tx.Seal()); err != nil || status != record.Dropped || record.Task.Finished(task.Standing()) {
			return out, err
		}
		out.Unblocked, err = Unblocked(tx, task)
		return out, err
	}
}

type stepInput struct {
	ID     string   `json:"id" is:"required word" doc:"The task"`
	Add    []string `json:"add" doc:"New steps"`
	Done   []int    `json:"done" doc:"The numbers of steps to tick off"`
	Undo   []int    `json:"undo" doc:"The numbers of steps that are not done after all"`
	Remove []int    `json:"remove" doc:"The numbers of steps to take out"`
}

type checklist struct {
	ID    string        `json:"id"`
	Steps []record.Step `json:"steps"`
}

func (c checklist) Print(p *term.Page) {
	for _, s := range c.Steps {
		p.Line("%s", s)
	}
	if len(c.Steps) == 0 {
		p.Aside("Task %s has no steps.", record.Short(c.ID))
	}
}

func step(c *action.Call, tx *store.Tx, in stepInput) (checklist, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return checklist{}, err
	}
	var issues fault.Issues
	all := task.List(record.Steps)
	for _, text := range in.Add {
		if text = strings.TrimSpace(text); text == "" {
			issues.Add("add", "holds an empty step")
		} else if slices.Contains(all, text) {
			c.Warn("the step %s is there already", schema.Quote(text))
		} else {
			all = append(all, text)
		}
	}
	named := func(field string, numbers []int) (texts []string) {
		for _, n := range numbers {
			if n < 1 || n > len(all) {
				issues.Add(field, "there is no step %d; the task has %d", n, len(all))
			} else {
				texts = append(texts, all[n-1])
			}
		}
		return texts
	}
	ticked, unticked, removed := named("done", in.Done), named("undo", in.Undo), named("remove", in.Remove)
	if len(issues) > 0 {
		return checklist{}, issues.Err()
	}
	d := tx.Edit(task)
	d.Replace(record.Steps, without(all, removed)...)
	d.Replace(record.StepsDone, without(slices.Concat(task.List(record.StepsDone), ticked), slices.Concat(unticked, removed))...)
	if task, err = tx.Saved(d); err != nil {
		return checklist{}, err
	}
	return checklist{task.ID, task.Steps()}, nil
}

func without(values, others []string) []string {
	return slices.DeleteFunc(values, func(v string) bool { return slices.Contains(others, v) })
}

type listInput struct {
	Status string `json:"status" is:"word" doc:"A status, the project's name for one, or all. Default: the unfinished"`
	Parent string `json:"parent" is:"word" doc:"Only the parts of this task"`
	Tag    string `json:"tag" is:"word" doc:"A tag that it has"`
	action.Paging
}

func list(_ *action.Call, tx *store.Tx, in listInput) (out action.List[record.Item], err error) {
	q, name, err := inStatus(tx, in.Status)
	if err != nil {
		return out, err
	}
	if in.Parent != "" {
		parent, err := tx.Get(in.Parent, record.Tasks)
		if err != nil {
			return out, err
		}
		q = store.Linking(parent.ID, record.Parent).And(q.Where, q.Args...)
	}
	q = q.WithLabel(store.LabelStatus, name).WithLabel(store.LabelTag, in.Tag)
	q.Order = store.Urgency
	return action.ListItems(tx, q, in.Paging)
}

// inStatus selects the tasks in a status, and returns the project's name for it if that was asked for.
func inStatus(tx *store.Tx, asked string) (q store.Query, name string, err error) {
	switch asked {
	case "":
		return Unfinished(), "", nil
	case "all":
		return store.ByUrgency(append(underWay(), record.Done, record.Dropped)...), "", nil
	}
	status, name, err := Status(tx, asked)
	if status == record.InProgress {
		return InProgress(tx), name, err
	}
	return tx.WithStatus(store.Query{Where: "kind = 'task'"}, status), name, err
}
