package timelinecmd

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// mostListed bounds the files that one item names.
const mostListed = 50

type listInput struct {
	Paths  []string     `json:"paths" is:"pattern" doc:"Only steps on these files, folders or globs"`
	Author string       `json:"author" is:"word" doc:"Only steps that may be this agent's, or outside"`
	Task   string       `json:"task" is:"line" doc:"Only steps whose agent held this task"`
	Since  action.Since `json:"since" is:"line" doc:"A date, or a time ago like 2h"`
	Lost   bool         `json:"lost" doc:"Only steps with an open loss"`
	action.Paging
}

// Check implements action.Checker.
func (in *listInput) Check(issues *fault.Issues) {
	if in.Since != "" {
		in.Since.Check("since", issues)
	}
}

func list(c *action.Call, in listInput) (out action.List[item], err error) {
	t, err := open(c)
	if err != nil {
		return out, err
	}
	in.Task, err = taskID(c, in.Task)
	if err != nil {
		return out, err
	}
	losses, err := t.Losses(c.Ctx) // the latest first
	if err != nil {
		return out, err
	}
	lost := map[timeline.Seq][]timeline.Loss{}
	for _, l := range losses {
		lost[l.Step] = append(lost[l.Step], l)
	}

	out.Items = []item{}
	since := in.Since.At(time.Now())
	err = t.Steps(c.Ctx, func(step timeline.Step) bool {
		isBeforeAllLosses := len(losses) == 0 || step.Seq < losses[len(losses)-1].Step
		if step.At.Before(since) || in.Lost && isBeforeAllLosses {
			return false
		}
		if !in.admits(step) || in.Lost && len(lost[step.Seq]) == 0 {
			return true
		}

		if out.Total >= max(store.CountCap, in.Offset+in.Limit) {
			out.TotalCapped = true
			return false
		}
		if out.Total >= in.Offset && len(out.Items) < in.Limit {
			out.Items = append(out.Items, itemOf(c.Workspace, step, lost[step.Seq], mostListed))
		}
		out.Total++
		return true
	})
	return out, err
}

// taskID returns the whole id of the task that a name stands for, or "" for no name.
func taskID(c *action.Call, name string) (id string, err error) {
	if name == "" {
		return "", nil
	}
	if c.Unready != nil {
		return "", c.Unready
	}

	err = c.View(c.Ctx, func(tx *store.Tx) error {
		task, err := tx.Get(name, record.Tasks)
		if err != nil {
			return err
		}
		id = task.ID
		return nil
	})
	return id, err
}

func (in listInput) admits(step timeline.Step) bool {
	isTheirs := in.Author == "" || in.Author == step.Author.Name() || slices.Contains(step.Author.Names(), in.Author)
	isOnPaths := slices.ContainsFunc(step.Files, func(f timeline.Change) bool { return covers(in.Paths, f.Path) })
	isForTask := in.Task == "" || step.IsFor(in.Task)
	return isTheirs && isForTask && (len(in.Paths) == 0 || isOnPaths)
}

func covers(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, path) })
}
