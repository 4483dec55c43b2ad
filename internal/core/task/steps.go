package task

import (
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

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

// step edits a checklist. The numbers count the steps that are added in the same call too.
func step(c *action.Call, tx *store.Tx, in stepInput) (checklist, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return checklist{}, err
	}

	var issues fault.Issues
	steps := withNewSteps(c.Console, task.List(record.Steps), in.Add, &issues)
	ticked := stepsNumbered(steps, in.Done, "done", &issues)
	unticked := stepsNumbered(steps, in.Undo, "undo", &issues)
	removed := stepsNumbered(steps, in.Remove, "remove", &issues)
	if err := issues.Err(); err != nil {
		return checklist{}, err
	}

	allTicked := slices.Concat(task.List(record.StepsDone), ticked)
	d := tx.Edit(task)
	d.Replace(record.Steps, without(steps, removed)...)
	d.Replace(record.StepsDone, without(allTicked, slices.Concat(unticked, removed))...)

	saved, err := tx.Saved(d)
	if err != nil {
		return checklist{}, err
	}
	return checklist{ID: saved.ID, Steps: saved.Steps()}, nil
}

// withNewSteps appends the added steps that the checklist lacks.
func withNewSteps(console *workspace.Console, steps, added []string, issues *fault.Issues) []string {
	for _, step := range added {
		step = strings.TrimSpace(step)
		switch {
		case step == "":
			issues.Add("add", "holds an empty step")
		case slices.Contains(steps, step):
			console.Warn("the step %s is there already", schema.Quote(step))
		default:
			steps = append(steps, step)
		}
	}
	return steps
}

// stepsNumbered returns the steps with these numbers, which start at 1. A wrong number is an issue of the field.
func stepsNumbered(steps []string, numbers []int, field string, issues *fault.Issues) []string {
	var found []string
	for _, n := range numbers {
		if n < 1 || n > len(steps) {
			issues.Add(field, "there is no step %d; the task has %d", n, len(steps))
			continue
		}
		found = append(found, steps[n-1])
	}
	return found
}

func without(values, others []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return slices.Contains(others, v) })
}
