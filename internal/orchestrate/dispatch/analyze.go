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
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

const collisionsHeading = "Lanes that touch the same lines"

// taskState is a task, and why it stands where it does.
type taskState struct {
	record.Item
	Why string `json:"why,omitempty"`

	task *record.Record
}

func (t taskState) Print(p *term.Page) {
	if t.Why != "" {
		t.Title += " (" + t.Why + ")"
	}
	t.Item.Print(p)
}

// analysis is tasks, grouped by what can be done with them now.
type analysis struct {
	Ready      []taskState `json:"ready"`
	Parallel   []string    `json:"parallel"` // the ready ones that can all start now
	Running    []taskState `json:"running"`
	Blocked    []taskState `json:"blocked"`
	InReview   []taskState `json:"in_review"`
	Finished   []taskState `json:"finished"`
	Collisions []collision `json:"collisions"`
	Cut        bool        `json:"cut,omitempty"`

	queue queue.Queue
}

func (a analysis) Print(p *term.Page) {
	var now, later []taskState
	for _, t := range a.Ready {
		if slices.Contains(a.Parallel, t.ID) {
			now = append(now, t)
		} else {
			later = append(later, t)
		}
	}

	term.Group(p, "Ready, and safe in parallel", now)
	term.Group(p, "Ready, but better later", later)
	term.Group(p, "Running", a.Running)
	term.Group(p, "Blocked", a.Blocked)
	term.Group(p, "In review", a.InReview)
	term.Group(p, "Finished", a.Finished)
	term.Group(p, collisionsHeading, a.Collisions)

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

func analyze(c *action.Call, tx *store.Tx, in analyzeInput) (analysis, error) {
	tasks, err := workNamed(tx, in.IDs)
	if err != nil {
		return analysis{}, err
	}
	spent, err := findSpentEpics(tx, tasks)
	if err != nil {
		return analysis{}, err
	}
	a, err := groupTasks(c.Ctx, c.Workspace, tx, tasks, spent.hasWork)
	if err != nil {
		return analysis{}, err
	}
	spent.explain(a.Ready)

	for _, group := range []*[]taskState{&a.Ready, &a.Running, &a.Blocked, &a.InReview, &a.Finished} {
		if len(*group) > in.Limit {
			a.Cut = true
		}
		*group = firstOf(*group, in.Limit)
	}
	a.Parallel = firstOf(a.Parallel, in.Limit)

	a.Collisions, err = findCollisions(c.Ctx, c.Workspace, tx)
	return a, err
}

// firstOf returns at most n items. It is never nil, so that JSON has a list.
func firstOf[T any](items []T, n int) []T {
	return append([]T{}, items[:min(len(items), n)]...)
}

func noTask(*record.Record) bool { return false }

// groupTasks analyses some tasks. Of the ready ones, only those that will be tried hold others back.
func groupTasks(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx,
	tasks []*record.Record, willTry func(*record.Record) bool,
) (analysis, error) {
	q, err := queue.Current(ws, tx)
	if err != nil {
		return analysis{}, err
	}

	a := analysis{queue: q}
	for _, t := range tasks {
		group, why, err := a.groupOf(ctx, ws, tx, t)
		if err != nil {
			return analysis{}, err
		}
		if h, isHeld := q.Hold(t.ID); isHeld && group != &a.Running {
			why = "held: " + h.Reason
		}
		*group = append(*group, taskState{Item: t.Item(tx.Now), Why: why, task: t})
	}

	claimed, err := tx.Records(tx.Held(record.Task))
	if err != nil {
		return analysis{}, err
	}
	a.pickParallel(claimed, willTry, glob.Overlapper(os.DirFS(ws.Repo.Root)))
	return a, nil
}

// groupOf returns the group that a task belongs in, and why.
func (a *analysis) groupOf(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, t *record.Record,
) (group *[]taskState, why string, err error) {
	status := t.Standing()
	claim, isClaimed := t.LiveClaim(tx.Now)
	_, isQueued := a.queue.Entry(t.ID)
	switch {
	case record.Task.Finished(status):
		lane, err := worktree.Of(ws, tx, t.ID)
		if err != nil {
			return nil, "", err
		}
		if lane != nil && status == record.Done {
			return &a.Finished, "not landed yet", nil
		}
		return &a.Finished, "", nil
	case status == record.InHumanReview, isQueued:
		return &a.InReview, "waits for a person", nil
	case t.IsInReview():
		return &a.InReview, "waits for a reviewer", nil
	case isClaimed:
		return &a.Running, "held by " + claim.Name, nil
	case status != record.Open && status != record.InProgress:
		return &a.Blocked, "is " + status, nil
	}

	missionID, err := missionAtWorkOn(tx, t)
	if err != nil {
		return nil, "", err
	}
	if missionID != "" {
		return &a.Running, "held by mission " + record.Short(missionID), nil
	}

	why, err = a.whyWaiting(ctx, ws, tx, t)
	if err != nil {
		return nil, "", err
	}
	if why != "" {
		return &a.Blocked, why, nil
	}
	return &a.Ready, "", nil
}

// whyWaiting says what keeps an open task from starting, or returns "".
func (a *analysis) whyWaiting(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	t *record.Record,
) (string, error) {
	waits, err := tx.Waits(t.ID)
	if err != nil {
		return "", err
	}
	awaited, err := a.awaitedPrerequisites(ctx, ws, tx, waits.Prerequisites)
	if err != nil {
		return "", err
	}
	for _, id := range t.List(record.After) {
		if _, isHeld := a.queue.Hold(id); isHeld && !slices.Contains(waits.Prerequisites, id) {
			awaited = append(awaited, record.Short(id)+", held") // although it is done
		}
	}
	if len(awaited) > 0 {
		return "waits for " + text.Some(awaited, 5), nil
	}

	waits.Prerequisites = nil // its lane can start on them all
	return task.WhyWaiting(tx, t.ID, waits)
}

// pickParallel picks the ready tasks that can start beside the claimed ones and each other, and says of the rest why
// they had better wait.
func (a *analysis) pickParallel(
	claimed []*record.Record, willTry func(*record.Record) bool, overlap func(a, b string) bool,
) {
	coming := slices.Clone(claimed)
	for _, t := range a.Ready {
		if willTry(t.task) {
			coming = append(coming, t.task)
		}
	}

	busy := claimed
	for i := range a.Ready {
		t := &a.Ready[i]
		whyLater := whyBetterLater(t.task, coming, busy, overlap)
		t.Why = cmp.Or(t.Why, whyLater)
		if whyLater != "" || !willTry(t.task) {
			continue
		}

		a.Parallel = append(a.Parallel, t.ID)
		busy = append(busy, t.task)
		if len(t.task.List(record.Paths)) == 0 {
			t.Why = cmp.Or(t.Why, "it has no scope, so its overlap is unknown")
		}
	}
}

// whyBetterLater says why a ready task had better wait for one that is coming or busy, or returns "".
func whyBetterLater(t *record.Record, coming, busy []*record.Record, overlap func(a, b string) bool) string {
	for _, id := range t.List(record.SoftAfter) {
		if hasRecord(coming, id) {
			return "softly after " + record.Short(id)
		}
	}

	for _, mine := range t.List(record.Paths) {
		overlapsMine := func(theirs string) bool { return mine == theirs || overlap(mine, theirs) }
		for _, other := range busy {
			if slices.ContainsFunc(other.List(record.Paths), overlapsMine) {
				return "overlaps " + record.Short(other.ID) + " in " + mine
			}
		}
	}
	return ""
}

// awaitedPrerequisites describes those of a task's unfinished prerequisites that its lane cannot start on yet.
func (a *analysis) awaitedPrerequisites(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	ids []string,
) ([]string, error) {
	var awaited []string
	for _, id := range ids {
		prerequisite, err := tx.Load(id)
		if err != nil {
			return nil, err
		}
		if prerequisite == nil {
			awaited = append(awaited, record.Short(id)+", missing")
			continue
		}

		willDo, err := a.canBeBuiltOn(ctx, ws, tx, prerequisite)
		if err != nil {
			return nil, err
		}
		if !willDo {
			awaited = append(awaited, fmt.Sprintf("%s, %s", prerequisite.Item(tx.Now), prerequisite.StatusAt(tx.Now)))
		}
	}
	return awaited, nil
}

// canBeBuiltOn reports whether an unfinished task has work that is in the queue, or has passed its review and will
// be. A new lane can start from that work.
func (a *analysis) canBeBuiltOn(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	t *record.Record,
) (bool, error) {
	_, isQueued := a.queue.Entry(t.ID)
	_, isHeld := a.queue.Hold(t.ID)
	if isHeld || !isQueued && t.Standing() != record.InHumanReview {
		return false, nil
	}
	lane, err := worktree.Of(ws, tx, t.ID)
	if err != nil || lane == nil {
		return false, err
	}

	hasLapsed, err := review.Stale(ctx, ws, tx, t)
	if err != nil {
		return false, err
	}
	return !hasLapsed, nil
}

// missionAtWorkOn returns the id of the mission that has a task, or "". A mission does not claim its task.
func missionAtWorkOn(tx *store.Tx, t *record.Record) (string, error) {
	m, err := missionOf(tx, t)
	if err != nil || m == nil {
		return "", err
	}
	if m.Standing() != record.Running && m.Standing() != record.Blocked {
		return "", nil
	}
	return m.ID, nil
}
