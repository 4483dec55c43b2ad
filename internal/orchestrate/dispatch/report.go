package dispatch

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/budget"
	"github.com/belay-dev/belay/internal/orchestrate/pull"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxWaiting bounds the tasks that a report lists as waiting.
const maxWaiting = 100

// report is what a dispatch did, and what it left.
type report struct {
	action.List[Assignment]
	Waiting    []taskState    `json:"waiting"`
	Collisions []collision    `json:"collisions"`
	Landings   []landing      `json:"landings,omitempty"`
	Pulls      []pull.Result  `json:"pulls,omitempty"`
	Usage      harness.Usage  `json:"usage"`
	Spent      budget.Spent   `json:"spent"`
	Left       []string       `json:"left,omitempty"` // the tasks that a budget or a limit has kept from their workers
	Mail       []mail.Message `json:"mail,omitempty"`
	Detached   bool           `json:"detached,omitempty"`

	wasStreamed bool // its assignments were shown as they ended
}

func newReport() report {
	return report{
		List:       action.List[Assignment]{Items: []Assignment{}},
		Waiting:    []taskState{},
		Collisions: []collision{},
	}
}

func (r report) Print(p *term.Page) {
	for _, m := range r.Mail {
		m.Print(p)
	}
	if r.Detached {
		p.Line("It goes on in the background. " +
			"`belay dispatch list` shows how far it is, and the outcome comes as mail.")
		return
	}

	if !r.wasStreamed {
		for _, a := range r.Items {
			a.Print(p)
		}
		for _, l := range r.Landings {
			l.Print(p)
		}
	}
	term.Group(p, "Where the tasks stand", r.Waiting)
	term.Group(p, collisionsHeading, r.Collisions)
	term.Group(p, "Pull requests", r.Pulls)

	if r.Usage != (harness.Usage{}) {
		p.Aside("That used %d tokens of input and %d of output.", r.Usage.Input, r.Usage.Output)
	}
	isInReview := func(t taskState) bool { return t.Status == record.InHumanReview || t.Status == record.InReview }
	if slices.ContainsFunc(r.Waiting, isInReview) {
		p.Aside("`belay task review ID` shows a task's work, " +
			"and `belay dispatch land --accept` lands what has passed.")
	}
}

// letter words the whole report for mail.
func (r report) letter(failure error) string {
	var page term.Page
	page.Line("Your dispatch has ended, after %s.", text.Count(r.Total, "assignment"))
	if failure != nil {
		page.Line("%v", failure)
	}

	r.wasStreamed = false
	r.Print(&page)
	return page.String()
}

// waitingState returns where a task stands, if the report lists it as waiting.
func (r report) waitingState(taskID string) (taskState, bool) {
	for _, t := range r.Waiting {
		if t.ID == taskID {
			return t, true
		}
	}
	return taskState{}, false
}

// listWaiting adds to the report where the unfinished tasks stand, and which lanes collide.
func (d *dispatcher) listWaiting(ctx context.Context, tx *store.Tx) error {
	tasks, err := d.tasks(tx)
	if err != nil {
		return err
	}
	if d.Intent.isQuestion() {
		return nil
	}

	a, err := groupTasks(ctx, d.ws, tx, tasks, noTask)
	if err != nil {
		return err
	}
	spent, err := d.spentEpics(tx, tasks)
	if err != nil {
		return err
	}
	spent.explain(a.Ready)

	for _, t := range slices.Concat(a.InReview, a.Running, a.Ready, a.Blocked) {
		wouldHaveStarted := d.ws.DryRun && d.timesTried(t.ID, d.Intent) > 0
		if wouldHaveStarted || len(d.report.Waiting) >= maxWaiting {
			continue
		}
		t.Why = cmp.Or(d.unreviewed[t.ID], t.Why)
		d.report.Waiting = append(d.report.Waiting, t)
	}

	if len(tasks) == 1 {
		if err := warnOfUnblocked(ctx, d.ws, tx, tasks[0].ID); err != nil {
			return err
		}
	}

	collisions, err := findCollisions(ctx, d.ws, tx)
	if err != nil {
		return err
	}
	d.report.Collisions = collisions
	return nil
}

// warnOfUnblocked names the tasks that could start after one, since they were not asked for.
func warnOfUnblocked(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, taskID string) error {
	later, err := tx.Records(store.Awaiting(taskID))
	if err != nil {
		return err
	}
	a, err := groupTasks(ctx, ws, tx, later, noTask)
	if err != nil {
		return err
	}

	for _, t := range a.Ready {
		toRun := record.Short(cmp.Or(t.task.Get(record.InSequence), t.ID))
		ws.Warn("task %s can start now, unless a dispatch sees to it: `belay dispatch run %s`", t.Item, toRun)
	}
	return nil
}

// checkAllDone fails unless the dispatcher did all that it was asked for.
func (d *dispatcher) checkAllDone(tx *store.Tx) error {
	if err := d.checkNothingHeld(); err != nil {
		return err
	}
	if len(d.unreviewed) > 0 {
		id := slices.Min(slices.Collect(maps.Keys(d.unreviewed)))
		return fault.New(fault.Refused, "task %s was not reviewed: %s", record.Short(id), d.unreviewed[id]).
			WithHint("Name another reviewer, give a reason, or review it yourself.")
	}
	if err := d.checkQueue(tx); err != nil {
		return err
	}
	if d.report.Total == 0 && !d.queueing.hasWorked {
		return nothingToDispatch(d.report.Waiting)
	}

	for _, a := range slices.Backward(d.report.Items) {
		if err := d.checkDone(tx, a); err != nil {
			return err
		}
	}
	return nil
}

func (d *dispatcher) checkDone(tx *store.Tx, a Assignment) error {
	if a.isLive() {
		return nil
	}
	retries, err := tx.Sources(a.ID, record.Retries)
	if err != nil {
		return err
	}
	if len(retries) > 0 && a.Intent.isExclusive() {
		return nil // whoever made the later attempt answers for that
	}
	if a.Cause != "" && d.wasFollowed(a) {
		return nil
	}
	if a.Status != record.Succeeded {
		return a.failure()
	}

	t, isWaiting := d.report.waitingState(a.Task)
	if a.Intent == Assign && isWaiting && t.Status == record.Open {
		const message = "task %s was sent back by its review, and this dispatch works on a task at most %s"
		return fault.New(fault.Failed, message, t.Item, text.Count(d.Rounds, "time")).
			WithHint("`belay record get %s` has the notes.", record.Short(t.ID))
	}
	return nil
}

func nothingToDispatch(waiting []taskState) error {
	var reasons []string
	for _, t := range waiting {
		reasons = append(reasons, record.Short(t.ID)+" "+cmp.Or(t.Why, "is "+t.Status))
	}

	why := cmp.Or(text.Some(reasons, 5), "no task is unfinished")
	return fault.New(fault.NotFound, "nothing can be dispatched: %s", why).
		WithHint("`belay dispatch analyze` says more.")
}
