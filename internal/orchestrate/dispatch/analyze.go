package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// scope returns the tasks that some names of tasks and sequences mean, in order. With none, it is the unfinished ones.
func scope(tx *store.Tx, names []string) (tasks []*record.Record, err error) {
	if len(names) == 0 {
		q := task.Unfinished()
		q.Limit = store.CountCap
		return tx.Records(q)
	}
	for _, name := range names {
		r, err := tx.Get(name, "")
		if fault.Is(err, fault.Invalid) { // the start of an id may be ambiguous only among other kinds
			r, err = tx.Get(name, record.Tasks)
		}
		var found []*record.Record
		switch {
		case err != nil:
		case r.Kind == record.Sequence:
			found, err = task.Lanes(tx, r.ID)
		case r.Kind == record.Task:
			found, err = []*record.Record{r}, r.CheckPresent()
		default:
			err = fault.New(fault.Invalid, "%s is a %s, not a task or a sequence", record.Short(r.ID), r.Kind.Name)
		}
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, slices.DeleteFunc(found, func(t *record.Record) bool { return slices.ContainsFunc(tasks, is(t.ID)) })...)
	}
	return tasks, nil
}

func is(id string) func(*record.Record) bool {
	return func(r *record.Record) bool { return r.ID == id }
}

// placed is a task, and why it stands where it does.
type placed struct {
	record.Item
	Why string `json:"why,omitempty"`

	task *record.Record
}

func (t placed) Print(p *term.Page) {
	if t.Why != "" {
		t.Title += " (" + t.Why + ")"
	}
	t.Item.Print(p)
}

type analysis struct {
	Ready      []placed    `json:"ready"`
	Parallel   []string    `json:"parallel"` // the ready ones that can all start now
	Running    []placed    `json:"running"`
	Blocked    []placed    `json:"blocked"`
	InReview   []placed    `json:"in_review"`
	Finished   []placed    `json:"finished"`
	Collisions []collision `json:"collisions"`
	Cut        bool        `json:"cut,omitempty"`
}

func (a analysis) Print(p *term.Page) {
	now := func(t placed) bool { return slices.Contains(a.Parallel, t.ID) }
	term.Group(p, "Ready, and safe in parallel", slices.DeleteFunc(slices.Clone(a.Ready), func(t placed) bool { return !now(t) }))
	term.Group(p, "Ready, but better later", slices.DeleteFunc(slices.Clone(a.Ready), now))
	term.Group(p, "Running", a.Running)
	term.Group(p, "Blocked", a.Blocked)
	term.Group(p, "In review", a.InReview)
	term.Group(p, "Finished", a.Finished)
	term.Group(p, "Lanes that touch the same lines", a.Collisions)
	if p.String() == "" {
		p.Aside("There is no task to dispatch.")
	} else if a.Cut {
		p.Aside("Not all are shown; --limit shows more.")
	}
}

type analyzeInput struct {
	IDs   []string `json:"ids" is:"word" doc:"Sequences or tasks. Default: all unfinished tasks"`
	Limit int      `json:"limit" is:"min=1 max=1000 default=50" doc:"The most tasks in each group"`
}

func analyze(c *action.Call, tx *store.Tx, in analyzeInput) (a analysis, err error) {
	tasks, err := scope(tx, in.IDs)
	if err != nil {
		return a, err
	}
	if a, err = sortOut(c.Ctx, c.Workspace, tx, tasks, func(*record.Record) bool { return true }); err != nil {
		return a, err
	}
	for _, group := range []*[]placed{&a.Ready, &a.Running, &a.Blocked, &a.InReview, &a.Finished} {
		a.Cut, *group = a.Cut || len(*group) > in.Limit, append([]placed{}, (*group)[:min(len(*group), in.Limit)]...)
	}
	a.Parallel = append([]string{}, a.Parallel[:min(len(a.Parallel), in.Limit)]...)
	a.Collisions, err = collisions(c.Ctx, c.Workspace, tx)
	return a, err
}

// sortOut groups tasks by what can be done with them now. Of the ready ones, only those that will be tried hold others back.
func sortOut(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, tasks []*record.Record, willTry func(*record.Record) bool) (a analysis, err error) {
	for _, task := range tasks {
		group, why, err := a.groupOf(ctx, ws, tx, task)
		if err != nil {
			return a, err
		}
		*group = append(*group, placed{task.Item(tx.Now), why, task})
	}
	busy, err := tx.Records(tx.Held(record.Task))
	coming := slices.Clone(busy)
	for _, t := range a.Ready {
		if willTry(t.task) {
			coming = append(coming, t.task)
		}
	}
	overlap := glob.Overlapper(os.DirFS(ws.Repo.Root))
	for i, t := range a.Ready {
		if a.Ready[i].Why = heldBack(t.task, coming, busy, overlap); a.Ready[i].Why == "" && willTry(t.task) {
			a.Parallel, busy = append(a.Parallel, t.ID), append(busy, t.task)
			if len(t.task.List(record.Paths)) == 0 {
				a.Ready[i].Why = "it has no scope, so its overlap is unknown"
			}
		}
	}
	return a, err
}

func (a *analysis) groupOf(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) (group *[]placed, why string, err error) {
	switch held, live := task.LiveClaim(tx.Now); {
	case record.Task.Finished(task.Standing()):
		l, err := worktree.Of(ws, tx, task.ID)
		if l != nil && task.Standing() == record.Done {
			why = "not landed yet"
		}
		return &a.Finished, why, err
	case task.Standing() == record.InHumanReview:
		return &a.InReview, "waits for a person", nil
	case task.IsInReview():
		return &a.InReview, "waits for a reviewer", nil
	case live:
		return &a.Running, "held by " + held.Name, nil
	case task.Standing() != record.Open && task.Standing() != record.InProgress:
		return &a.Blocked, "is " + task.Standing(), nil
	}
	if mission, err := missionOn(tx, task); mission != nil || err != nil {
		return &a.Running, "held by mission " + record.Short(cmp.Or(mission, task).ID), err
	}
	if why, err = waitingFor(ctx, ws, tx, task); why != "" {
		return &a.Blocked, why, err
	}
	return &a.Ready, "", err
}

// waitingFor names the prerequisites that a lane cannot start on yet. One that has passed its review will do, since the new lane starts from its work.
func waitingFor(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) (string, error) {
	if len(task.List(record.After)) == 0 {
		return "", nil
	}
	ids, err := tx.Unfinished(task.ID)
	var names []string
	for _, id := range ids {
		first, err := tx.Load(id)
		l, laneErr := worktree.Of(ws, tx, id)
		if err := cmp.Or(err, laneErr); err != nil {
			return "", err
		}
		if first == nil {
			names = append(names, record.Short(id)+", missing")
		} else if lapsed, _ := review.Stale(ctx, ws, tx, first); l == nil || first.Standing() != record.InHumanReview || lapsed { // Load has read the store
			names = append(names, fmt.Sprintf("%s, %s", first.Item(tx.Now), first.StatusAt(tx.Now)))
		}
	}
	if len(names) == 0 {
		return "", err
	}
	return "waits for " + text.Some(names, 5), err
}

// heldBack says why a ready task had better wait for one that is coming or busy, or returns "".
func heldBack(task *record.Record, coming, busy []*record.Record, overlap func(a, b string) bool) string {
	for _, id := range task.List(record.SoftAfter) {
		if slices.ContainsFunc(coming, is(id)) {
			return "softly after " + record.Short(id)
		}
	}
	for _, mine := range task.List(record.Paths) {
		for _, other := range busy {
			if slices.ContainsFunc(other.List(record.Paths), func(theirs string) bool { return mine == theirs || overlap(mine, theirs) }) {
				return "overlaps " + record.Short(other.ID) + " in " + mine
			}
		}
	}
	return ""
}

// missionOn returns the mission that is at work on a task, which it does not claim, or nil.
func missionOn(tx *store.Tx, task *record.Record) (*record.Record, error) {
	for _, id := range task.List(record.Related) {
		m, err := tx.Load(id)
		if err != nil || m != nil && m.Kind == record.Mission && m.Get(record.ForTask) == task.ID && (m.Standing() == record.Running || m.Standing() == record.Blocked) {
			return m, err
		}
	}
	return nil, nil
}
