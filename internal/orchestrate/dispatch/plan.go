package dispatch

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/session/review"
)

// plan is what a dispatcher finds to do at one turn.
type plan struct {
	jobs       []job
	isPending  bool  // other dispatchers' workers may yet give it more to do
	isQueueDue bool  // the merge queue is to be made again
	seq        int64 // the length of the log that it was made from
}

// attemptKey names something that a dispatcher does once, such as the work that follows a task's last review.
type attemptKey struct {
	task       string
	lastReview string
	intent     Intent
}

func keyOf(t *record.Record, intent Intent) attemptKey {
	key := attemptKey{intent: intent}
	if t == nil {
		return key
	}

	key.task = t.ID
	if intent.isExclusive() {
		key.lastReview = t.Get(record.LastReview)
	}
	return key
}

func (d *dispatcher) hasTried(t *record.Record, intent Intent) bool {
	return d.tried[keyOf(t, intent)] > 0
}

func (d *dispatcher) timesTried(taskID string, intent Intent) int {
	total := 0
	for key, times := range d.tried {
		if key.task == taskID && key.intent == intent {
			total += times
		}
	}
	return total
}

// plan picks the jobs to start now, within the cap on workers.
func (d *dispatcher) plan(ctx context.Context, tx *store.Tx, live []Assignment) (plan, error) {
	tasks, err := d.tasks(tx)
	if err != nil {
		return plan{}, err
	}

	d.readPauses()
	o := d.occupancy(ctx, tasks, live)
	due, err := d.dueJobs(ctx, tx, tasks, o.taken)
	if err != nil {
		return plan{}, err
	}

	p := plan{isPending: o.isWorthWaitingFor}
	due, p.isQueueDue, err = d.awaitQueue(ctx, tx, due, o.taken)
	if err != nil {
		return plan{}, err
	}
	for _, j := range due {
		free := d.freeWorkers(j)
		if len(free) == 0 {
			continue
		}

		isFull := o.workers+len(p.jobs) >= d.Parallel
		if isFull && !d.Manual {
			p.isPending = true
			break
		}
		j.worker = d.leastBusy(free, p.jobs)
		p.jobs = append(p.jobs, d.withTerms(j))
	}

	if _, isOver := d.meter.exceeded(); isOver {
		p.isPending = false
	} else if d.waitsForReset() {
		p.isPending = true
	}
	return p, nil
}

// occupancy is what all dispatchers are at work on.
type occupancy struct {
	workers int             // in this clone
	taken   map[string]bool // the tasks on which no worker may start

	// isWorthWaitingFor says that one of several tasks has a worker. Its end may let another of them start.
	isWorthWaitingFor bool
}

func (d *dispatcher) occupancy(ctx context.Context, tasks []*record.Record, live []Assignment) occupancy {
	o := occupancy{taken: map[string]bool{}}
	hasSeveral := len(tasks) > 1

	for _, a := range live {
		isSupervisedHere := a.isInClone(d.ws.Clone) && !a.order.Manual
		if isSupervisedHere {
			o.workers++
		}
		if !a.Intent.isExclusive() {
			continue
		}
		o.taken[a.Task] = true
		if isSupervisedHere && hasSeveral && hasRecord(tasks, a.Task) {
			o.isWorthWaitingFor = true
		}
	}

	// One that has ended counts until its end is collected: its worker may still be there, or have met its limit.
	for _, a := range d.report.Items {
		if !d.jobs.IsRunning(a.ID) {
			continue
		}
		if a.Intent.isExclusive() {
			o.taken[a.Task] = true
		}
		if !slices.ContainsFunc(live, func(other Assignment) bool { return other.ID == a.ID }) {
			o.workers++
		}
	}

	for _, t := range tasks {
		if hasSeveral && repeatLock(d.ws.Repo, t.ID).IsHeld(ctx) {
			o.taken[t.ID] = true
			o.isWorthWaitingFor = true
		}
	}
	return o
}

// withTerms completes a job that is to start.
func (d *dispatcher) withTerms(j job) job {
	j.order = order{
		Reviewers: worker.Names(d.reviewers),
		Timeout:   d.Timeout,
		Manual:    d.Manual,
		Thread:    d.Thread,
		Reason:    d.Reason,
	}
	if j.intent == d.Intent {
		j.question = d.Question
	}
	return j
}

// dueJobs lists the jobs that are due. Reviews come first, since other tasks wait for those.
func (d *dispatcher) dueJobs(
	ctx context.Context, tx *store.Tx, tasks []*record.Record, taken map[string]bool,
) ([]job, error) {
	if d.Intent.isQuestion() {
		return d.dueQuestions(tasks), nil
	}

	jobs := d.dueReviews(ctx, tx, tasks, taken)
	if d.Intent == Review {
		return jobs, nil
	}

	spent, err := d.spentEpics(tx, tasks)
	if err != nil {
		return nil, err
	}
	willTry := func(t *record.Record) bool {
		return spent.hasWork(t) && !taken[t.ID] && !d.hasTried(t, Assign) && d.timesTried(t.ID, Assign) < d.Rounds
	}
	a, err := groupTasks(ctx, d.ws, tx, tasks, willTry)
	if err != nil {
		return nil, err
	}
	for _, t := range a.Ready {
		if slices.Contains(a.Parallel, t.ID) {
			jobs = append(jobs, job{intent: Assign, task: t.task, candidates: d.workers})
		}
	}
	return jobs, nil
}

func (d *dispatcher) dueQuestions(tasks []*record.Record) []job {
	var jobs []job
	for _, t := range tasks {
		if !d.hasTried(t, d.Intent) {
			jobs = append(jobs, job{intent: d.Intent, task: t, candidates: d.workers})
		}
	}
	return jobs
}

// dueReviews notes the tasks that find no reviewer, and goes on with the others.
func (d *dispatcher) dueReviews(
	ctx context.Context, tx *store.Tx, tasks []*record.Record, taken map[string]bool,
) []job {
	d.unreviewed = map[string]string{}
	if len(d.reviewers) == 0 {
		return nil
	}

	var jobs []job
	for _, t := range tasks {
		if !t.IsInReview() || taken[t.ID] || d.hasTried(t, Review) {
			continue
		}

		candidates, err := d.reviewersFor(ctx, tx, t)
		if err != nil {
			d.unreviewed[t.ID] = err.Error()
			continue
		}
		if len(candidates) > 0 {
			jobs = append(jobs, job{intent: Review, task: t, candidates: candidates})
		}
	}
	return jobs
}

// reviewersFor returns those who may review a task: those of another vendor than its authors, if there are any. A task
// whose pass still holds needs none.
func (d *dispatcher) reviewersFor(ctx context.Context, tx *store.Tx, t *record.Record) ([]worker.Worker, error) {
	hasLapsed, err := review.Stale(ctx, d.ws, tx, t)
	if err != nil {
		return nil, err
	}
	if t.Standing() == record.InHumanReview && !hasLapsed {
		return nil, nil
	}

	work, err := review.CaseOf(ctx, d.ws, tx, t.ID)
	if err != nil {
		return nil, err
	}

	var ofOtherVendors []worker.Worker
	var objection string
	for _, w := range d.reviewers {
		objection = review.SameVendor(oplog.Actor{Name: w.Name, Model: w.Actor(t.ID).Model}, work.Actors)
		if objection == "" {
			ofOtherVendors = append(ofOtherVendors, w)
		}
	}
	if len(ofOtherVendors) > 0 {
		return ofOtherVendors, nil
	}

	if d.Reason == "" && !d.Manual && review.WantsOtherVendor(ctx, d.ws) {
		return nil, fault.New(fault.Refused, "no reviewer is of another vendor: %s", objection)
	}
	return d.reviewers, nil
}

// leastBusy returns the worker with the fewest assignments under way, and of those the one that has had the fewest.
func (d *dispatcher) leastBusy(among []worker.Worker, planned []job) worker.Worker {
	underWay := map[string]int{}
	total := map[string]int{}
	for _, a := range d.report.Items {
		total[a.Worker]++
		if d.jobs.IsRunning(a.ID) {
			underWay[a.Worker]++
		}
	}
	for _, j := range planned {
		total[j.worker.Name]++
		underWay[j.worker.Name]++
	}

	return slices.MinFunc(among, func(a, b worker.Worker) int {
		return cmp.Or(underWay[a.Name]-underWay[b.Name], total[a.Name]-total[b.Name])
	})
}
