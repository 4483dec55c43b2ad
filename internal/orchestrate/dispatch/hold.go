package dispatch

import (
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/pause"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/text"
)

// holds is what keeps a dispatcher from starting jobs that are due: usage limits, and its budget.
type holds struct {
	waiter pause.Waiter
	pauses []pause.Pause // at this turn
	held   []heldJob     // at this turn

	told       map[string]time.Time // the end of each kind's pause, as it was last shown
	wentSilent map[attemptKey]bool
}

func newHolds(ws *workspace.Workspace) holds {
	return holds{
		waiter:     pause.Waiter{Repo: ws.Repo, Began: time.Now(), Patience: ws.Config.Dispatch.LimitWait},
		told:       map[string]time.Time{},
		wentSilent: map[attemptKey]bool{},
	}
}

// heldJob is one that is due, and cannot start.
type heldJob struct {
	job
	pause pause.Pause // of its workers' pauses, the first to end; zero if the budget holds it
}

// readPauses begins a turn. A rehearsal shows what would start once the pauses are over.
func (d *dispatcher) readPauses() {
	d.held = nil
	if !d.Manual && !d.ws.DryRun {
		d.pauses = d.waiter.Pauses()
	}
}

// freeWorkers returns those of a job's workers that can take it now. If there are none, the job is held.
func (d *dispatcher) freeWorkers(j job) []worker.Worker {
	if _, isOver := d.meter.exceeded(); isOver {
		d.held = append(d.held, heldJob{job: j})
		return nil
	}

	var free []worker.Worker
	var first pause.Pause
	for _, w := range j.candidates {
		p, isPaused := pause.Find(d.pauses, w.Kind())
		if !isPaused {
			free = append(free, w)
		} else if first.Kind == "" || p.Until.Before(first.Until) {
			first = p
		}
	}
	if len(free) == 0 {
		d.held = append(d.held, heldJob{job: j, pause: first})
	}
	return free
}

// waitsForReset reports whether a held job will start in time.
func (d *dispatcher) waitsForReset() bool { return slices.ContainsFunc(d.held, d.isWaitedFor) }

func (d *dispatcher) isWaitedFor(h heldJob) bool {
	return h.pause.Kind != "" && !d.waiter.GivesUpOn(h.pause)
}

// tellOfPauses shows each pause of the dispatcher's workers once.
func (d *dispatcher) tellOfPauses() {
	for _, w := range slices.Concat(d.workers, d.reviewers) {
		p, isPaused := pause.Find(d.pauses, w.Kind())
		if isPaused && !d.told[p.Kind].Equal(p.Until) {
			d.told[p.Kind] = p.Until
			d.ws.Emit(p)
		}
	}
}

// forgive takes back a try that was not the task's fault: any that met a usage limit, and the first that went silent.
func (d *dispatcher) forgive(ended Assignment, key attemptKey) {
	switch {
	case ended.Cause == UsageLimit:
		d.tried[key]--
	case ended.Cause == Silence && !d.wentSilent[key]:
		d.wentSilent[key] = true
		d.tried[key]--
	}
}

// checkNothingHeld fails if the budget, or a limit that lasts too long, has left work undone.
func (d *dispatcher) checkNothingHeld() error {
	wasStopped := slices.ContainsFunc(d.report.Items, func(a Assignment) bool { return a.Cause == OverBudget })
	if len(d.held) == 0 && !wasStopped {
		return nil
	}
	left := d.listLeft()

	if reason, isOver := d.meter.exceeded(); isOver {
		return fault.New(fault.Blocked, "the dispatch has reached its budget: %s%s", reason, left).
			WithHint("All work so far is in the lanes. The same `belay dispatch run` goes on, with a new budget.")
	}
	tooLong := pause.TooLongError{Pause: d.held[0].pause, Patience: d.waiter.Patience}
	return fault.New(fault.Failed, "%v%s", tooLong, left).
		WithHint("All work so far is in the lanes. Dispatch again once the limit has passed, or to another worker.")
}

// listLeft adds to the report the tasks that still need a worker, and returns a clause that names them.
func (d *dispatcher) listLeft() string {
	isCutOff := map[string]bool{}
	for _, h := range d.held {
		if h.task != nil {
			isCutOff[h.task.ID] = true
		}
	}
	for _, a := range d.report.Items {
		isCutOff[a.Task] = isCutOff[a.Task] || a.Cause == OverBudget
	}

	var names []string
	for _, t := range d.report.Waiting {
		if t.Status == record.Open || isCutOff[t.ID] {
			d.report.Left = append(d.report.Left, t.ID)
			names = append(names, t.String())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; it has left " + text.Some(names, 10)
}

// wasFollowed reports whether the dispatcher has made the same assignment again.
func (d *dispatcher) wasFollowed(a Assignment) bool {
	at := slices.IndexFunc(d.report.Items, func(other Assignment) bool { return other.ID == a.ID })
	return slices.ContainsFunc(d.report.Items[at+1:], func(later Assignment) bool {
		return later.Task == a.Task && later.Intent == a.Intent
	})
}
