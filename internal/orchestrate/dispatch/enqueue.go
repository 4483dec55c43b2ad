package dispatch

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/session/review"
)

// queueJob names the dispatcher's job that brings the merge queue up to date.
const queueJob = "queue"

// queueing is what a dispatcher knows of its work on the merge queue.
type queueing struct {
	settledFor string // the fingerprint of the demand that the queue was last made for
	hasWorked  bool   // one of its tasks has entered the queue, been sent back or landed

	triedOn map[string]string // by task: the branch's tip and the round with which it last tried to land
}

// demand is what the queue is to hold: what is in it and still has passed, and this dispatch's tasks that have.
type demand struct {
	head       string // of the user's branch; "" if there is no queue to keep
	stored     queue.Queue
	candidates []candidate
	own        []*record.Record
}

// fingerprint changes with all that would make another queue.
func (w demand) fingerprint() string {
	if len(w.candidates) == 0 && len(w.stored.Entries) == 0 {
		return ""
	}

	var parts []string
	for _, c := range w.candidates {
		parts = append(parts, fmt.Sprint(c.ID, c.task.Standing(), c.task.Get(record.LastReview), c.needs))
	}
	for _, e := range w.stored.Entries {
		parts = append(parts, e.Task+e.Commit)
	}
	slices.Sort(parts)
	return w.head + strings.Join(parts, " ")
}

// hasWorkLeft reports whether one of the dispatch's own tasks is yet to join the queue, or to land if that is asked for.
func (w demand) hasWorkLeft(lands bool) bool {
	return slices.ContainsFunc(w.candidates, func(c candidate) bool {
		_, isQueued := w.stored.Entry(c.Task)
		return hasRecord(w.own, c.Task) && (lands || !isQueued)
	})
}

// readDemand finds none for a question, or without a branch.
func (r request) readDemand(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) (demand, error) {
	if r.Intent.isQuestion() || ws.Repo.Branch() == "" {
		return demand{}, nil
	}
	stored, err := queue.Load(ws.Repo)
	if err != nil {
		return demand{}, err
	}
	own, err := r.tasks(tx)
	if err != nil {
		return demand{}, err
	}

	w := demand{stored: stored, own: own}
	if err := w.findCandidates(ws, tx, len(r.reviewers) > 0); err != nil {
		return demand{}, err
	}
	if w.fingerprint() == "" {
		return w, nil
	}

	w.head, err = ws.Repo.Commit(ctx, "HEAD")
	if fault.Is(err, fault.NotFound) {
		return demand{}, nil
	}
	return w, err
}

// findCandidates also takes the prerequisites of the dispatch's tasks, since those start from the queue.
func (w *demand) findCandidates(ws *workspace.Workspace, tx *store.Tx, hasReviewers bool) error {
	isPrerequisite := map[string]bool{}
	var wanted []string
	for _, e := range w.stored.Entries {
		wanted = append(wanted, e.Task)
	}
	for _, t := range w.own {
		predecessors, err := tx.Predecessors(t)
		if err != nil {
			return err
		}
		for _, id := range slices.Concat(predecessors, t.List(record.After), t.List(record.SoftAfter)) {
			isPrerequisite[id] = true
			wanted = append(wanted, id)
		}
		wanted = append(wanted, t.ID)
	}

	lanes, err := worktree.Lanes(ws, tx, record.Active)
	if err != nil {
		return err
	}
	laneOf := map[string]worktree.Lane{}
	for _, l := range lanes {
		laneOf[l.Task] = l
	}

	for i := 0; i < len(wanted); i++ {
		lane, hasLane := laneOf[wanted[i]]
		delete(laneOf, wanted[i])
		if !hasLane {
			continue
		}
		t, err := tx.Load(lane.Task)
		if err != nil {
			return err
		}
		if t == nil {
			continue
		}
		c, err := loadCandidate(ws, tx, lane, t)
		if err != nil {
			return err
		}

		_, isQueued := w.stored.Entry(t.ID)
		isToBeJudged := t.Standing() == record.InReview && (hasReviewers && hasRecord(w.own, t.ID) || c.isMission)
		belongsHere := isPrerequisite[t.ID] || lane.Onto == w.stored.Branch && !c.isMission
		if !c.hasPassed || !isQueued && (isToBeJudged || !belongsHere) {
			continue
		}

		w.candidates = append(w.candidates, c)
		for _, id := range c.needs {
			isPrerequisite[id] = true
			wanted = append(wanted, id)
		}
	}
	return nil
}

// awaitQueue takes the work on tasks out of some jobs, as long as it would not start from all that it should. It
// reports whether the queue is due to be made again.
func (d *dispatcher) awaitQueue(
	ctx context.Context, tx *store.Tx, due []job, taken map[string]bool,
) (_ []job, isQueueDue bool, _ error) {
	isWork := func(j job) bool { return j.intent == Assign }
	if d.jobs.IsRunning(queueJob) {
		return slices.DeleteFunc(due, isWork), false, nil
	}
	w, err := d.readDemand(ctx, d.ws, tx)
	if err != nil {
		return nil, false, err
	}
	if d.ws.DryRun {
		d.queueing.hasWorked = w.hasWorkLeft(d.Accept)
		return due, false, nil
	}
	if fingerprint := w.fingerprint(); fingerprint != "" && fingerprint != d.queueing.settledFor {
		return slices.DeleteFunc(due, isWork), true, nil
	}

	// A task that is being reviewed or handed in is on its way to the queue, and one that overlaps it stacks on it.
	onTheWay := slices.DeleteFunc(w.own, func(t *record.Record) bool {
		isDueForReview := slices.ContainsFunc(due, func(j job) bool { return j.intent == Review && j.task.ID == t.ID })
		return !t.IsInReview() || !taken[t.ID] && !isDueForReview
	})
	overlap := glob.Overlapper(os.DirFS(d.ws.Repo.Root))
	return slices.DeleteFunc(due, func(j job) bool {
		return isWork(j) && whyBetterLater(j.task, onTheWay, onTheWay, overlap) != ""
	}), false, nil
}

// startQueue has the queue made again, beside the workers that are running.
func (d *dispatcher) startQueue(ctx context.Context) {
	if d.queueing.triedOn == nil {
		d.queueing.triedOn = map[string]string{}
	}
	u := &queueUpdate{request: d.request, ws: d.ws.Fork(), triedOn: d.queueing.triedOn}
	d.jobs.Start(ctx, queueJob, u.run, func() {
		d.ws.AddWarnings(u.ws.Warnings()...)
		d.queueing.settledFor = u.settledFor
		d.queueing.hasWorked = d.queueing.hasWorked || len(u.news) > 0

		for _, news := range u.news {
			d.ws.Emit(news)
			d.report.wasStreamed = d.ws.Streams()
		}
		for _, l := range u.landings {
			d.report.Landings = slices.DeleteFunc(
				d.report.Landings,
				func(old landing) bool { return old.Task == l.Task },
			)
			d.report.Landings = append(d.report.Landings, l)
		}
	})
}

// queueNews is what became of a task in the queue.
type queueNews struct {
	task   *record.Record
	status string
	detail string
}

func (n queueNews) Print(p *term.Page) {
	p.Row(record.Short(n.task.ID), n.status, withDetail(n.task.Get(record.Title), n.detail))
}

// queueUpdate makes the queue again, once.
type queueUpdate struct {
	request
	ws      *workspace.Workspace
	triedOn map[string]string // the dispatcher's, which leaves it alone meanwhile

	settledFor string
	news       []queueNews
	landings   []landing
}

func (u *queueUpdate) run(ctx context.Context) error {
	unlock, err := fsx.Lock(ctx, statedir.Of(u.ws.Repo).LandingLock(), fsx.Forever)
	if err != nil {
		return err
	}
	defer unlock()

	var w demand
	var current queue.Queue
	err = u.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		w, err = u.readDemand(ctx, u.ws, tx)
		if err != nil {
			return err
		}
		current, err = queue.Current(u.ws, tx)
		return err
	})
	if err != nil || w.head == "" {
		return err
	}

	q, err := w.build(ctx, u.ws)
	if err != nil {
		return err
	}
	u.noteEntries(w, q)
	if err := u.sendBack(ctx, w, q.Held); err != nil {
		return err
	}
	for _, h := range current.Held {
		if !slices.ContainsFunc(w.candidates, func(c candidate) bool { return c.Task == h.Task }) {
			q.Held = append(q.Held, h)
		}
	}
	if err := q.Save(ctx, u.ws.Repo); err != nil {
		return err
	}

	w.stored = q
	u.settledFor = w.fingerprint()
	if !u.Accept {
		return nil
	}
	return u.land(ctx, w)
}

// build returns the queue that meets the demand.
func (w demand) build(ctx context.Context, ws *workspace.Workspace) (queue.Queue, error) {
	builder, err := queue.NewBuilder(ctx, ws, "the work ahead of it", w.stored)
	if err != nil {
		return queue.Queue{}, err
	}

	var waiting []queue.Work
	var unread []queue.Hold
	for _, c := range inQueueOrder(w.stored, w.candidates) {
		earlier, _ := w.stored.Entry(c.Task)
		work, err := c.work(ctx, ws, earlier)
		if err != nil {
			unread = append(unread, builder.HoldFor(c.Task, c.ID, err))
			continue
		}
		waiting = append(waiting, work)
	}

	q, err := builder.Build(ctx, w.head, waiting)
	q.Held = append(q.Held, unread...)
	return q, err
}

func (w demand) task(id string) *record.Record {
	return w.candidates[slices.IndexFunc(w.candidates, func(c candidate) bool { return c.Task == id })].task
}

func (u *queueUpdate) noteEntries(w demand, q queue.Queue) {
	for _, e := range q.Entries {
		earlier, _ := w.stored.Entry(e.Task)
		isNew := earlier.Source != e.Source || earlier.Policy != e.Policy
		if isNew && hasRecord(w.own, e.Task) {
			u.news = append(u.news, queueNews{task: w.task(e.Task), status: "queued", detail: describeTest(e.Tested)})
		}
	}
}

// sendBack opens those of the dispatch's own tasks again that a worker can mend, and ties each hold to its task's last
// round. What a person has accepted stays so.
func (u *queueUpdate) sendBack(ctx context.Context, w demand, holds []queue.Hold) error {
	for i := range holds {
		h := &holds[i]
		t := w.task(h.Task)
		h.Review = t.Get(record.LastReview)
		if !h.IsMendable || !t.IsInReview() || h.Review == "" || !hasRecord(w.own, t.ID) || u.Intent != Assign {
			continue
		}

		err := u.ws.Update(ctx, func(tx *store.Tx) error {
			now, err := tx.Load(t.ID)
			if err != nil || now.Get(record.LastReview) != t.Get(record.LastReview) {
				return err // someone was quicker
			}
			h.Review, err = review.SendBack(tx, now, "The merge queue sent it back: "+h.Reason)
			return err
		})
		if err != nil {
			return err
		}
		u.news = append(u.news, queueNews{task: t, status: "sent_back", detail: h.Reason})
	}
	return nil
}

// land accepts and lands the dispatch's own tasks that are in the queue. One that is refused does not stop the night's
// work: the report has it.
func (u *queueUpdate) land(ctx context.Context, w demand) error {
	var ready []candidate
	for _, c := range inQueueOrder(w.stored, w.candidates) {
		_, isQueued := w.stored.Entry(c.Task)
		attempt := w.head + c.task.Get(record.LastReview)
		if isQueued && hasRecord(w.own, c.Task) && u.triedOn[c.Task] != attempt {
			u.triedOn[c.Task] = attempt
			ready = append(ready, c)
		}
	}
	l, err := newLander(ctx, u.ws, landInput{Accept: true})
	if err != nil {
		return err
	}

	u.landings, _ = l.landAll(ctx, ready)
	for _, item := range u.landings {
		if item.Status == record.Landed {
			u.news = append(u.news, queueNews{task: w.task(item.Task), status: item.Status, detail: item.describe()})
		}
	}
	return ctx.Err()
}

// checkQueue fails if one of the dispatch's tasks is held, or was to land and did not.
func (d *dispatcher) checkQueue(tx *store.Tx) error {
	if d.ws.DryRun || d.Intent != Assign {
		return nil
	}
	q, err := queue.Current(d.ws, tx)
	if err != nil {
		return err
	}
	tasks, err := d.tasks(tx)
	if err != nil {
		return err
	}

	for _, h := range q.Held {
		if hasRecord(tasks, h.Task) {
			id := record.Short(h.Task)
			return fault.New(fault.Failed, "task %s is held: %s", id, h.Reason).
				WithHint("`belay status` has the command that goes on with it.")
		}
	}
	for _, l := range d.report.Landings {
		if _, isQueued := q.Entry(l.Task); isQueued {
			return fault.New(fault.Failed, "task %s did not land: %s", record.Short(l.Task), l.Why).
				WithHint("It is still in the queue. `belay dispatch land --accept` tries again.")
		}
	}
	return nil
}

// notice is a line that is shown at once.
type notice string

func (n notice) Print(p *term.Page) { p.Line("%s", string(n)) }

// warnIfUntested says before any worker starts that the project has no guard.
func (r request) warnIfUntested(ws *workspace.Workspace) {
	if r.Intent != Assign || len(queue.GuardsAmong(ws.Config.Checks)) > 0 {
		return
	}

	const warning = "nothing will be tested, since .belay/config.toml has no check of the kind guard"
	if ws.Streams() {
		ws.Emit(notice("Warning: " + warning + "."))
		return
	}
	ws.Warn(warning)
}
