package dispatch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// round is one dispatcher's work. It keeps nothing that matters: at each turn it reads the store
// again, so other dispatchers, people and agents can all act on the same tasks meanwhile.
type round struct {
	desk
	c                  *action.Call
	in                 runInput
	workers, reviewers []worker.Worker

	tried   map[attempt]int
	running map[string]func() // cancels each, by assignment
	ended   chan ended
	skipped map[string]string // why a task found no reviewer
	report  report
}

// attempt is something that a round does once: the work or the review that follows a task's last review.
type attempt struct {
	task, after string
	intent      Intent
}

type ended struct {
	Assignment
	warnings []string
	err      error
}

// started is an assignment with its worker, and the lock that says it is looked after.
type started struct {
	Assignment
	worker worker.Worker
	unlock func()
}

func (r *round) play() (err error) {
	for {
		var (
			seq     int64
			pending bool
		)
		if err == nil && r.c.Ctx.Err() == nil {
			seq, pending, err = r.turn()
		}
		if len(r.running) == 0 && (!pending || r.c.DryRun) {
			break
		}
		err = cmp.Or(err, r.wait(seq, err == nil))
	}
	return cmp.Or(err, r.c.Ctx.Err(), r.conclude())
}

// turn starts all that can start. pending says that another dispatcher's workers may yet give it more to do.
func (r *round) turn() (seq int64, pending bool, err error) {
	if _, err := r.reap(r.c.Ctx, r.c.Workspace, "", false); err != nil {
		return 0, false, err
	}
	var (
		jobs  []job
		fresh []started
	)
	look := func(tx *store.Tx) error {
		live, err := Live(r.c.Workspace, tx)
		for id, cancel := range r.running {
			if err == nil && !slices.ContainsFunc(live, func(a Assignment) bool { return a.ID == id }) {
				cancel()
			}
		}
		if err == nil {
			jobs, pending, err = r.plan(tx, live)
		}
		if err == nil {
			seq, err = tx.Seq()
		}
		return err
	}
	if err = r.c.View(r.c.Ctx, look); len(jobs) == 0 || err != nil { // most turns need not keep writers waiting
		return seq, pending && err == nil, err
	}
	err = r.c.Update(r.c.Ctx, func(tx *store.Tx) error {
		if err := look(tx); err != nil {
			return err
		}
		for _, j := range jobs {
			s, err := r.offer(tx, j)
			if err != nil {
				return err
			}
			fresh = append(fresh, s)
		}
		return nil
	})
	for _, s := range fresh {
		if err != nil {
			s.unlock()
		} else {
			r.launch(s)
		}
	}
	return seq, pending && err == nil, err
}

func (r *round) offer(tx *store.Tx, j job) (s started, err error) {
	s = started{worker: j.worker, unlock: func() {}}
	r.tried[attemptAt(j.task, j.intent)]++
	if j.intent == Assign && r.in.Fresh && r.count(j.task.ID, Assign) == 1 {
		if err := worktree.SetAside(r.c.Workspace, tx, j.task.ID); err != nil {
			return s, err
		}
	}
	if s.Assignment, err = j.write(r.c.Workspace, tx); err != nil || r.c.DryRun {
		return s, err
	}
	s.unlock, err = watch(r.c.Ctx, r.c.Repo, s.ID, 0) // before anyone can see it; nobody else knows its id
	return s, err
}

func (r *round) launch(s started) {
	r.report.Items = append(r.report.Items, s.Assignment)
	if r.report.Total++; r.c.DryRun {
		return
	}
	ctx, cancel := context.WithCancel(r.c.Ctx)
	r.running[s.ID] = cancel
	if starting := s.Assignment; !s.order.Manual {
		starting.Status = "starting"
		r.tell(starting)
	}
	own := r.c.Copy(context.WithoutCancel(ctx)) // a worker that is stopped is still accounted for
	go func() {
		a, err := r.supervise(ctx, own, s)
		s.unlock()
		r.ended <- ended{a, own.Warnings(), err}
	}()
}

func (r *round) tell(a Assignment) {
	if r.report.told = r.c.Streams(); r.report.told {
		r.c.Emit(a)
	}
}

// wait returns once a worker has ended or, if the round goes on, the log has grown. A dispatcher that dies writes nothing, so it also looks now and then.
func (r *round) wait(seq int64, goesOn bool) error {
	ctx, cancel := context.WithTimeout(r.c.Ctx, time.Second)
	grown := make(chan struct{})
	if goesOn && r.c.Ctx.Err() == nil {
		var waiting sync.WaitGroup
		waiting.Go(func() {
			_ = r.c.Store.Await(ctx, seq) // a failure comes again with the next turn
			close(grown)
		})
		defer waiting.Wait()
	}
	defer cancel()
	select {
	case <-grown:
		return nil
	case e := <-r.ended:
		r.running[e.ID]()
		delete(r.running, e.ID)
		r.report.Items[slices.IndexFunc(r.report.Items, func(a Assignment) bool { return a.ID == e.ID })] = e.Assignment
		for _, warning := range e.warnings {
			r.c.Warn("%s: %s", e.Agent, warning)
		}
		if r.tell(e.Assignment); e.Usage != nil {
			r.report.Usage.Add(*e.Usage)
		}
		return e.err
	}
}

func (r *round) count(task string, intent Intent) (n int) {
	for a, times := range r.tried {
		if a.task == task && a.intent == intent {
			n += times
		}
	}
	return n
}

func attemptAt(task *record.Record, intent Intent) attempt {
	if task == nil {
		return attempt{intent: intent}
	} else if intent != Assign && intent != Review {
		return attempt{task: task.ID, intent: intent}
	}
	return attempt{task.ID, task.Get(record.LastReview), intent}
}

// tasks returns what the round is about. A plain question has one task, which is nil.
func (r *round) tasks(tx *store.Tx) ([]*record.Record, error) {
	if !r.in.All && len(r.in.IDs) == 0 {
		return []*record.Record{nil}, nil
	}
	return scope(tx, r.in.IDs)
}

// plan picks the jobs to start now, within the cap.
func (r *round) plan(tx *store.Tx, live []Assignment) (jobs []job, pending bool, err error) {
	tasks, err := r.tasks(tx)
	if err != nil {
		return nil, false, err
	}
	room, taken := r.in.Parallel, map[string]bool{}
	for _, a := range live {
		watched := a.isOf(r.c.Workspace) && !a.order.Manual
		if taken[a.Task] = taken[a.Task] || a.excludes(); watched {
			room--
		}
		// Another dispatcher's worker on a prerequisite, or in this one's place, is worth waiting for.
		pending = pending || watched && a.excludes() && len(tasks) > 1 && slices.ContainsFunc(tasks, is(a.Task))
	}
	for _, a := range r.report.Items { // one that was cancelled counts until it has gone
		taken[a.Task] = taken[a.Task] || a.excludes() && r.running[a.ID] != nil
	}
	for _, task := range tasks {
		if len(tasks) > 1 && isRepeated(r.c.Ctx, r.c.Repo, task.ID) {
			pending, taken[task.ID] = true, true
		}
	}
	wanted, err := r.wanted(tx, tasks, taken)
	for _, j := range wanted {
		if room <= 0 && !r.in.Manual {
			return jobs, true, err
		}
		if j.order = (order{Timeout: r.in.Timeout, Manual: r.in.Manual, Thread: r.in.Thread, Reason: r.in.Reason}); j.intent == r.in.Intent {
			j.question = r.in.Question
		}
		if j.intent != Review {
			j.worker = r.leastBusy(r.workers, jobs)
		}
		for _, w := range r.reviewers {
			j.order.Reviewers = append(j.order.Reviewers, w.Name)
		}
		jobs, room = append(jobs, j), room-1
	}
	return jobs, pending, err
}

// wanted lists the jobs that are due, reviews first, since other tasks wait for those.
func (r *round) wanted(tx *store.Tx, tasks []*record.Record, taken map[string]bool) (jobs []job, err error) {
	isDue := func(task *record.Record, intent Intent) bool { return r.tried[attemptAt(task, intent)] == 0 }
	if r.in.Intent == Consult || r.in.Intent == Summarize {
		for _, task := range tasks {
			if isDue(task, r.in.Intent) {
				jobs = append(jobs, job{intent: r.in.Intent, task: task})
			}
		}
		return jobs, nil
	}
	r.skipped = map[string]string{}
	for _, task := range tasks {
		if task.IsInReview() && len(r.reviewers) > 0 && !taken[task.ID] && isDue(task, Review) {
			if j, err := r.reviewOf(tx, task, jobs); err != nil {
				r.skipped[task.ID] = err.Error()
			} else if j != nil {
				jobs = append(jobs, *j)
			}
		}
	}
	if r.in.Intent == Review {
		return jobs, nil
	}
	a, err := sortOut(r.c.Ctx, r.c.Workspace, tx, tasks, func(task *record.Record) bool {
		return !taken[task.ID] && isDue(task, Assign) && r.count(task.ID, Assign) < r.in.Rounds
	})
	for _, id := range a.Parallel {
		jobs = append(jobs, job{intent: Assign, task: tasks[slices.IndexFunc(tasks, is(id))]})
	}
	return jobs, err
}

// reviewOf finds a task's reviewer, or returns nil if it needs none.
func (r *round) reviewOf(tx *store.Tx, task *record.Record, planned []job) (*job, error) {
	if lapsed, err := review.Stale(r.c.Ctx, r.c.Workspace, tx, task); task.Standing() == record.InHumanReview && !lapsed {
		return nil, err
	}
	s, err := review.Show(r.c, tx, task.ID)
	if err != nil {
		return nil, err
	}
	var why string
	others := slices.DeleteFunc(slices.Clone(r.reviewers), func(w worker.Worker) bool {
		why = review.SameVendor(oplog.Actor{Name: w.Name, Model: w.Actor(task.ID).Model}, s.Actors)
		return why != ""
	})
	if len(others) == 0 && r.in.Reason == "" && !r.in.Manual && review.WantsOtherVendor(r.c.Ctx, r.c.Workspace) {
		return nil, fault.New(fault.Refused, "no reviewer is of another vendor: %s", why)
	} else if len(others) == 0 {
		others = r.reviewers
	}
	return &job{intent: Review, task: task, worker: r.leastBusy(others, planned)}, nil
}

func (r *round) leastBusy(among []worker.Worker, planned []job) worker.Worker {
	load := map[string]int{}
	for _, a := range r.report.Items {
		if load[a.Worker]++; r.running[a.ID] != nil {
			load[a.Worker] += 1000
		}
	}
	for _, j := range planned {
		load[j.worker.Name] += 1001
	}
	return slices.MinFunc(among, func(a, b worker.Worker) int { return load[a.Name] - load[b.Name] })
}

// conclude says where the tasks stand, and fails unless the round did all that it was asked for.
func (r *round) conclude() error {
	return r.c.View(r.c.Ctx, func(tx *store.Tx) error { return cmp.Or(r.takeStock(tx), r.shortfall(tx)) })
}

func (r *round) takeStock(tx *store.Tx) error {
	tasks, err := r.tasks(tx)
	if r.in.Intent == Consult || r.in.Intent == Summarize || err != nil {
		return err
	}
	a, err := sortOut(r.c.Ctx, r.c.Workspace, tx, tasks, func(*record.Record) bool { return false })
	for _, t := range slices.Concat(a.InReview, a.Running, a.Ready, a.Blocked) {
		if t.Why = cmp.Or(r.skipped[t.ID], t.Why); len(r.report.Waiting) < 100 && (!r.c.DryRun || r.count(t.ID, r.in.Intent) == 0) {
			r.report.Waiting = append(r.report.Waiting, t)
		}
	}
	if err == nil && len(tasks) == 1 {
		err = r.pointOnwards(tx, tasks[0])
	}
	if err == nil {
		r.report.Collisions, err = collisions(r.c.Ctx, r.c.Workspace, tx)
	}
	return err
}

// pointOnwards names the tasks that could start now that one is through, since they were not asked for.
func (r *round) pointOnwards(tx *store.Tx, task *record.Record) error {
	later, err := tx.Records(store.Linking(task.ID, record.After))
	a, sortErr := sortOut(r.c.Ctx, r.c.Workspace, tx, later, func(*record.Record) bool { return false })
	for _, t := range a.Ready {
		r.c.Warn("task %s can start now, unless a dispatch sees to it: `belay dispatch run %s`", t.Item, record.Short(cmp.Or(t.task.Get(record.InSequence), t.ID)))
	}
	return cmp.Or(err, sortErr)
}

func (r *round) shortfall(tx *store.Tx) error {
	stands := func(task string) placed {
		return append(slices.DeleteFunc(slices.Clone(r.report.Waiting), func(t placed) bool { return t.ID != task }), placed{})[0]
	}
	for id, why := range r.skipped {
		return fault.New(fault.Refused, "task %s was not reviewed: %s", record.Short(id), why).WithHint("Name another reviewer, give a reason, or review it yourself.")
	}
	if r.report.Total == 0 {
		var reasons []string
		for _, t := range r.report.Waiting {
			reasons = append(reasons, record.Short(t.ID)+" "+cmp.Or(t.Why, "is "+t.Status))
		}
		return fault.New(fault.NotFound, "nothing can be dispatched: %s", cmp.Or(text.Some(reasons, 5), "no task is unfinished")).WithHint("`belay dispatch analyze` says more.")
	}
	for _, a := range slices.Backward(r.report.Items) {
		t := stands(a.Task)
		later, err := tx.Sources(a.ID, record.Retries)
		switch {
		case err != nil:
			return err
		case a.isLive() || len(later) > 0 && a.excludes(): // whoever made the later attempt answers for that
		case a.Status != record.Succeeded:
			return a.failure()
		case a.Intent == Assign && t.Status == record.Open:
			return fault.New(fault.Failed, "task %s was sent back by its review, and this dispatch works on a task at most %s", t.Item, text.Count(r.in.Rounds, "time")).
				WithHint("`belay record get %s` has the notes.", record.Short(t.ID))
		}
	}
	return nil
}
