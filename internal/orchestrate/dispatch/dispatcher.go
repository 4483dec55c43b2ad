package dispatch

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
)

// dispatcher carries out one request. It keeps nothing that matters: at each turn it reads the store again, so other
// dispatchers, people and agents can all act on the same tasks meanwhile.
type dispatcher struct {
	request
	ws   *workspace.Workspace
	jobs *supervisor.Supervisor // by assignment

	tried      map[attemptKey]int
	unreviewed map[string]string // why a task found no reviewer
	meantEpics map[string]bool   // the named tasks that had no unfinished part at the first turn
	report     report
	queueing   queueing

	meter *meter
	holds
}

// dispatch starts workers until nothing more can start, and waits for them. Also after a failure, it returns what was
// done.
func (r request) dispatch(ctx context.Context, ws *workspace.Workspace) (report, error) {
	end, err := r.note(ctx, ws)
	if err != nil {
		return newReport(), err
	}
	var leftBecause error
	defer func() { end(leftBecause) }()

	d := &dispatcher{
		request: r,
		ws:      ws,
		jobs:    supervisor.New(ws.Store),
		tried:   map[attemptKey]int{},
		report:  newReport(),
		meter:   newMeter(r.Budget, ws.Config),
		holds:   newHolds(ws),
	}

	err = d.superviseAll(ctx)
	d.report.Spent = d.meter.spent()
	if err != nil {
		_ = ws.View(ctx, func(tx *store.Tx) error { return d.listWaiting(ctx, tx) }) // it only adds to the report
		return d.report, err
	}

	err = ws.View(ctx, func(tx *store.Tx) error {
		if err := d.listWaiting(ctx, tx); err != nil {
			return err
		}
		return d.checkAllDone(tx)
	})
	if len(d.report.Left) > 0 {
		leftBecause = err
	}
	return d.report, err
}

// superviseAll returns once no worker is left. After a failure none is started, but those at work may finish.
func (d *dispatcher) superviseAll(ctx context.Context) error {
	if err := d.jobs.Loop(ctx, d.turn); err != nil {
		_ = d.jobs.Drain() // the first failure is the one to report
		return err
	}
	if err := d.jobs.Drain(); err != nil {
		return err
	}
	return ctx.Err()
}

// turn starts all that can start.
func (d *dispatcher) turn(ctx context.Context) (supervisor.Next, error) {
	if err := Reap(ctx, d.ws); err != nil {
		return supervisor.Next{}, err
	}

	// Most turns start nothing, and need not keep writers waiting.
	var p plan
	err := d.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		p, err = d.look(ctx, tx)
		return err
	})
	if err != nil {
		return supervisor.Next{}, err
	}

	if len(p.jobs) > 0 {
		p, err = d.startJobs(ctx)
		if err != nil {
			return supervisor.Next{}, err
		}
	}

	if p.isQueueDue {
		d.startQueue(ctx)
	}
	d.meter.enforce()
	d.tellOfPauses()
	d.showLanes()

	waitsForOthers := p.isPending && !d.ws.DryRun
	if d.jobs.Count() == 0 && !waitsForOthers {
		return supervisor.Next{Step: supervisor.Finish}, nil
	}
	return supervisor.Next{Step: supervisor.Wait, Seq: p.seq}, nil
}

// look stops the workers whose assignments someone has ended, and plans the next ones.
func (d *dispatcher) look(ctx context.Context, tx *store.Tx) (plan, error) {
	live, err := Live(d.ws, tx)
	if err != nil {
		return plan{}, err
	}

	liveIDs := []string{queueJob}
	for _, a := range live {
		liveIDs = append(liveIDs, a.ID)
	}
	d.jobs.StopAllBut(liveIDs...)

	p, err := d.plan(ctx, tx, live)
	if err != nil {
		return plan{}, err
	}
	p.seq, err = tx.Seq()
	return p, err
}

// startJobs plans again as the only writer, makes the assignments of that plan, and starts their workers.
func (d *dispatcher) startJobs(ctx context.Context) (plan, error) {
	var p plan
	offers, err := writeOffers(ctx, d.ws, func(tx *store.Tx, add addOffer) error {
		var err error
		p, err = d.look(ctx, tx)
		if err != nil {
			return err
		}

		for _, j := range p.jobs {
			a, err := d.assign(tx, j)
			if err != nil {
				return err
			}
			if err := add(a, j.worker); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return plan{}, err
	}

	for i, o := range offers {
		d.start(ctx, o, keyOf(p.jobs[i].task, o.Intent))
	}
	return p, nil
}

func (d *dispatcher) assign(tx *store.Tx, j job) (Assignment, error) {
	d.tried[keyOf(j.task, j.intent)]++

	isOwnEarlier := func(a Assignment) bool { return a.Intent == Assign && a.Task == j.task.ID }
	j.startsAnew = d.Fresh && j.intent == Assign && !slices.ContainsFunc(d.report.Items, isOwnEarlier)
	if j.startsAnew {
		if err := worktree.SetAside(d.ws, tx, j.task.ID); err != nil {
			return Assignment{}, err
		}
	}
	return j.write(d.ws, tx)
}

// start adds an assignment to the report, and has it carried out.
func (d *dispatcher) start(ctx context.Context, o offer, key attemptKey) {
	position := len(d.report.Items)
	d.report.Items = append(d.report.Items, o.Assignment)
	d.report.Total++
	if d.ws.DryRun {
		return
	}

	if !o.order.Manual {
		starting := o.Assignment
		starting.Status = "starting"
		d.emit(starting)
	}

	own := d.ws.Fork()
	var ended Assignment
	carryOut := func(ctx context.Context) error {
		defer o.unlock()

		var err error
		ended, err = o.carryOut(ctx, own, d.meter)
		for _, warning := range own.Warnings() {
			d.ws.Warn("%s: %s", o.Agent, warning)
		}
		return err
	}
	d.jobs.Start(ctx, o.ID, carryOut, func() {
		d.report.Items[position] = ended
		d.forgive(ended, key)
		d.book(o, ended)
		d.emit(ended)
	})
}

func (d *dispatcher) emit(a Assignment) {
	if d.ws.Streams() {
		d.ws.Emit(a)
		d.report.wasStreamed = true
	}
}
