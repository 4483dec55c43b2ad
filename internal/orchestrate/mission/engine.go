package mission

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/supervisor"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/git"
)

// engine drives one mission. At each turn it reads the store again and takes the one next step, so it can be killed at
// any moment. An interrupt stops only its phases' programs: what it has begun to write is completed.
type engine struct {
	ws                *workspace.Workspace
	tools             action.Catalogue
	id                string
	waitsForApprovals bool // instead of ending as blocked

	jobs   *supervisor.Supervisor // by phase
	offers remoteOffers
	clock  clock
	meter  *meter
	shown  map[string]string // the last status of each phase; nil before the first turn

	stoppedAtExpiry bool // it has blocked the mission, since an approval has expired
}

func newEngine(ws *workspace.Workspace, tools action.Catalogue, id string, waitsForApprovals bool) *engine {
	return &engine{
		ws:                ws,
		tools:             tools,
		id:                id,
		waitsForApprovals: waitsForApprovals,
		jobs:              supervisor.New(ws.Store),
		meter:             newMeter(),
		offers:            remoteOffers{offeredAt: map[string]time.Time{}},
	}
}

// run returns once the mission has stopped, or a loop waits for its next step. If the engine itself fails, it leaves
// the mission blocked, with that as the reason.
func (e *engine) run(ctx context.Context, m Mission) error {
	uninterrupted := context.WithoutCancel(ctx)

	failure := e.prepare(uninterrupted, m)
	if failure == nil {
		failure = e.supervise(ctx)
	}
	if failure == nil {
		return nil
	}

	if err := e.stop(uninterrupted, record.Blocked, worker.Clean(failure.Error())); err != nil {
		return err
	}
	return failure
}

// prepare ends what a dead engine has left running, and puts the worktree in place.
func (e *engine) prepare(ctx context.Context, m Mission) error {
	for _, p := range m.withStatus(record.Open, record.Running) {
		worker.Stop(p.ID)
	}
	if len(m.Phases) == 0 && hasUncommittedWork(ctx, e.ws.Repo) {
		e.ws.Warn("the mission starts from your last commit, without what is not committed")
	}
	if err := dispatch.Reap(ctx, e.ws); err != nil {
		return err
	}

	var t *record.Record
	err := e.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		t, err = tx.Get(m.Task, record.Tasks)
		return err
	})
	if err != nil {
		return err
	}
	_, err = worktree.Open(ctx, e.ws, t)
	return err
}

// hasUncommittedWork passes over hidden files, which are mostly settings.
func hasUncommittedWork(ctx context.Context, repo git.Repo) bool {
	dirty, _ := repo.Dirty(ctx) // it only serves a warning
	return slices.ContainsFunc(dirty, func(f git.Entry) bool { return !strings.HasPrefix(f.Path, ".") })
}

// supervise takes turns until there is nothing more to do. No phase is running when it returns.
func (e *engine) supervise(ctx context.Context) error {
	uninterrupted := context.WithoutCancel(ctx)
	defer e.offers.close()

	loopErr := e.jobs.Loop(ctx, e.turn)
	e.clock.pause()
	if ctx.Err() != nil && errors.Is(loopErr, ctx.Err()) {
		loopErr = e.stopAfterInterrupt(uninterrupted)
	}

	// These follow after a failure too, which is then the one to report.
	e.jobs.StopAll()
	drainErr := e.jobs.Drain()
	bookErr := e.bookTime(uninterrupted)
	if loopErr != nil {
		return loopErr
	}
	if drainErr != nil {
		return drainErr
	}
	return bookErr
}

func (e *engine) stopAfterInterrupt(ctx context.Context) error {
	m, _, err := e.look(ctx)
	if err != nil || m.Status != record.Running {
		return err
	}

	reason, _ := m.terms.Budget.Exceeded(m.Spent)
	return e.stop(ctx, record.Blocked, cmp.Or(reason, "its engine was stopped"))
}

// turn takes the mission one step further.
func (e *engine) turn(ctx context.Context) (supervisor.Next, error) {
	uninterrupted := context.WithoutCancel(ctx)
	e.clock.pause()

	m, seq, err := e.look(uninterrupted)
	if err != nil || m.Status != record.Running {
		return supervisor.Next{Step: supervisor.Finish}, err
	}
	step, err := e.advance(ctx, m)
	if err != nil || step == supervisor.Finish {
		return supervisor.Next{Step: supervisor.Finish}, err
	}

	limit := m.terms.Budget.Time
	if e.clock.isDue(limit) {
		return supervisor.Next{Step: supervisor.Again}, e.bookTime(uninterrupted)
	}

	next := supervisor.Next{Step: step, Seq: seq}
	isAtWork := e.jobs.Count() > 0 || len(m.withStatus(record.Running)) > 0
	if step == supervisor.Wait && isAtWork {
		e.clock.resume()
		if limit > 0 {
			next.Within = limit - m.Spent.Time() + time.Millisecond
		}
	}
	return next, nil
}

// look reads the mission, with all the time and the tokens that it has used, and shows what has changed.
func (e *engine) look(ctx context.Context) (m Mission, seq int64, err error) {
	err = e.ws.View(ctx, func(tx *store.Tx) error {
		var err error
		seq, err = tx.Seq()
		if err != nil {
			return err
		}
		m, err = read(e.ws, tx, e.id)
		return err
	})
	if err != nil {
		return Mission{}, 0, err
	}

	e.showChanges(m)
	m.Spent = e.meter.spent(m)
	m.Spent.Millis += e.clock.unbookedMillis()
	return m, seq, nil
}

// showChanges shows each phase whose status has changed since the engine's last turn.
func (e *engine) showChanges(m Mission) {
	statuses := map[string]string{}
	for _, p := range m.Phases {
		statuses[p.ID] = p.Status

		hasChanged := e.shown != nil && e.shown[p.ID] != p.Status
		isPassing := p.Status == record.Open || p.Status == record.Running && m.terms.ByHand
		if hasChanged && !isPassing {
			emit(e.ws.Console, p)
		}
	}
	e.shown = statuses
}

// update books the time, and changes the mission if it still runs.
func (e *engine) update(ctx context.Context, change func(*store.Tx, Mission) error) error {
	err := e.ws.Update(ctx, func(tx *store.Tx) error {
		m, err := read(e.ws, tx, e.id)
		if err != nil {
			return err
		}

		tx.Edit(m.record).Set(record.Elapsed, strconv.Itoa(m.Spent.Millis+e.clock.unbookedMillis()))
		if m.Status != record.Running {
			return nil
		}
		return change(tx, m)
	})
	if err != nil {
		return err
	}

	e.clock.unbooked = 0
	return failpoint.Hit("mission")
}

func (e *engine) bookTime(ctx context.Context) error {
	return e.update(ctx, func(*store.Tx, Mission) error { return nil })
}

func (e *engine) stop(ctx context.Context, status, reason string) error {
	return e.update(ctx, func(tx *store.Tx, m Mission) error { return m.move(tx, status, reason) })
}

// clock counts the time for which phases run. Waiting for a person is free.
type clock struct {
	since    time.Time     // zero while it is paused
	unbooked time.Duration // what the store has not been told yet
}

func (c *clock) resume() { c.since = time.Now() }

func (c *clock) pause() {
	if !c.since.IsZero() {
		c.unbooked += time.Since(c.since)
		c.since = time.Time{}
	}
}

func (c *clock) unbookedMillis() int { return int(c.unbooked.Milliseconds()) }

// isDue reports whether a killed engine would forget too much of a limit.
func (c *clock) isDue(limit time.Duration) bool {
	return limit > 0 && c.unbooked > max(limit/50, time.Second/2)
}
