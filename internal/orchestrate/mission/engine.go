package mission

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/text"
)

// engine drives one mission. At each turn it reads the store again and takes the one next step, so it can be killed at any moment.
type engine struct {
	Missions
	c     *action.Call // which outlasts ctx
	ctx   context.Context
	id    string
	waits bool // for approvals, instead of ending as blocked

	running map[string]func() // stops each, by phase
	ended   chan ended
	queue   *queue
	queued  map[string]time.Time
	told    map[string]string
	unspent time.Duration // that phases have run since the store was told
}

type ended struct {
	phase    string
	warnings []string
	err      error
}

func (e *engine) holder() oplog.Actor {
	return oplog.Actor{ID: agent.ID("engine", e.c.Clone), Name: "engine@" + e.c.Clone}
}

// drive returns once the mission has stopped, or a loop waits for its next step.
func (e *engine) drive() (err error) {
	e.running, e.ended, e.queued, e.told = map[string]func(){}, make(chan ended), map[string]time.Time{}, map[string]string{}
	defer func() {
		for _, stop := range e.running {
			stop()
		}
		for len(e.running) > 0 {
			err = cmp.Or(err, e.collect(<-e.ended))
		}
		err = cmp.Or(err, e.update(func(*store.Tx, Mission) error { return nil }))
		e.queue.close()
	}()
	for first := true; ; first = false {
		var (
			m   Mission
			seq int64
		)
		err := e.c.View(e.c.Ctx, func(tx *store.Tx) (err error) {
			if seq, err = tx.Seq(); err == nil {
				m, err = Load(e.c, tx, e.id)
			}
			return err
		})
		if e.tell(m, first); err != nil || m.Status != record.Running {
			return err
		}
		m.Spent.Millis += int(e.unspent.Milliseconds())
		next, err := e.turn(m)
		if limit := m.terms.Budget.Time; err == nil && limit > 0 && e.unspent > max(limit/50, time.Second/2) { // so that a kill forgets little
			err = e.update(func(*store.Tx, Mission) error { return nil })
		} else if err == nil && next == idle {
			err = e.wait(m, seq)
		}
		if err != nil || next == paused {
			return err
		}
	}
}

// pace is what follows a turn.
type pace int

const (
	again pace = iota
	idle
	paused
)

func (e *engine) turn(m Mission) (pace, error) {
	busy := len(e.running)+len(slices.DeleteFunc(m.now(record.Running), e.isOwn)) > 0
	if over := m.terms.Budget.exceeded(m.Spent); over != "" {
		return again, e.stop(record.Blocked, over)
	} else if e.ctx.Err() != nil {
		return again, e.stop(record.Blocked, "its engine was stopped")
	}
	if p := m.find(func(p Phase) bool { return p.Status == record.Passed && !p.Merged }); p.ID != "" {
		return again, e.merge(m, p)
	}
	if p := m.find(func(p Phase) bool {
		return !p.Redone && (p.Status == record.Blocked || p.Status == record.Failed && !m.mayCycle(p))
	}); p.ID != "" && busy {
		return idle, nil // what runs is paid for
	} else if p.ID != "" {
		return again, e.stop(p.Status, fmt.Sprintf("the phase %s %s: %s", p.Name, m.howItEnded(p), p.Why))
	}
	failed := m.now(record.Failed)
	if len(failed) > 0 && !busy {
		return again, e.update(func(tx *store.Tx, m Mission) error { return m.redoFrom(tx, m.recipe.step(failed[0].Name).OnFail) })
	} else if len(failed) > 0 {
		return idle, nil
	}
	if due := m.due(); len(due) > 0 {
		return again, e.open(m, due)
	}
	expired, decided, err := e.approvals(m)
	if decided || err != nil {
		return again, err
	}
	started, err := e.start(m)
	waiting := m.now(record.Waiting)
	switch {
	case busy || started || err != nil:
		return idle, err
	case len(waiting) == 0:
		return again, e.complete(m)
	case m.terms.ByHand && expired == "":
		return paused, nil
	case e.waits && expired == "":
		return idle, nil
	}
	return again, e.stop(record.Blocked, cmp.Or(expired, "the phase "+waiting[0].Name+" waits "+waiting[0].waitsFor()))
}

// isOwn reports whether a claim is this engine's, or that of one before it, which is dead since this one has the lock.
func (e *engine) isOwn(p Phase) bool {
	held, _ := p.record.Claim()
	return held.Agent == e.holder().ID
}

// update changes the mission if it still runs, and books the time.
func (e *engine) update(change func(*store.Tx, Mission) error) error {
	err := e.c.Update(e.c.Ctx, func(tx *store.Tx) error {
		m, err := Load(e.c, tx, e.id)
		if err != nil {
			return err
		}
		if tx.Edit(m.record).Set(record.Elapsed, strconv.Itoa(m.Spent.Millis+int(e.unspent.Milliseconds()))); m.Status != record.Running {
			return nil
		}
		return change(tx, m)
	})
	e.unspent = 0
	return cmp.Or(err, failpoint.Hit("mission"))
}

func (e *engine) stop(status, reason string) error {
	return e.update(func(tx *store.Tx, m Mission) error { return m.move(tx, status, reason) })
}

func (m Mission) failures(name string) int {
	return len(m.all(func(p Phase) bool { return p.Name == name && p.Status == record.Failed }))
}

func (m Mission) mayCycle(p Phase) bool {
	s := m.recipe.step(p.Name)
	return s.OnFail != "" && m.failures(p.Name) < cmp.Or(s.Cycles, 3) && !p.Final
}

func (m Mission) howItEnded(p Phase) string {
	if n := m.failures(p.Name); p.Status == record.Failed && n > 1 {
		return "failed " + text.Count(n, "time")
	} else if p.Status == record.Blocked {
		return "is blocked"
	}
	return p.Status
}

// redoFrom makes way for another cycle of a phase, and of all that follows it.
func (m Mission) redoFrom(tx *store.Tx, name string) error {
	for _, p := range m.all(func(p Phase) bool { return !p.Redone && (p.Name == name || m.recipe.before(p.Name)[name]) }) {
		tx.Edit(p.record).Set(record.Redone, "true")
		if err := p.cancel(tx); err != nil {
			return err
		}
	}
	return nil
}

// cancel ends a phase that has not ended.
func (p Phase) cancel(tx *store.Tx) error {
	if record.Phase.Finished(p.record.Standing()) {
		return nil
	}
	approval, err := mail.ApprovalOf(tx, p.Request)
	approval.Withdraw(tx)
	p.write(tx, record.Cancelled)
	return err
}

// due returns the steps that have not begun, and wait for nothing.
func (m Mission) due() []string {
	return m.recipe.names(func(s Step) bool {
		return m.current(s.Name).ID == "" && !slices.ContainsFunc(s.After, func(name string) bool { return !m.current(name).isThrough() })
	})
}

func (m Mission) needs(s Step) bool {
	switch s.When {
	case ifFindings:
		return len(m.chore(scan).Filed) > 0
	case ifSentBack:
		return m.find(func(p Phase) bool { return p.Status == record.Failed && m.recipe.step(p.Name).OnFail == s.Name }).ID != ""
	}
	return true
}

func (m Mission) lastCycle(name string) (last Phase) {
	for _, p := range m.all(func(p Phase) bool { return p.Name == name }) {
		last = p
	}
	return last
}

// goesOnFrom reports whether a cycle has work that only it holds, and that still rests on the phases before it.
func (m Mission) goesOnFrom(last Phase) bool {
	s := m.recipe.step(last.Name)
	return last.Commit != "" && !last.Merged && last.Merge != conflict && !m.isInPlace(s) &&
		!slices.ContainsFunc(s.After, func(name string) bool { return m.current(name).Number > last.Number })
}

// open writes the records of steps that are due, on the mission's work as it is.
func (e *engine) open(m Mission, due []string) error {
	tip, err := m.lane.Tip(e.c.Ctx, e.c.Workspace)
	if err != nil {
		return err
	}
	start := m.lane.Start(e.c.Ctx, e.c.Repo)
	return e.update(func(tx *store.Tx, m Mission) error {
		for i, name := range due {
			d := tx.Create(record.Phase)
			d.Set(record.Title, name)
			d.Set(record.ForMission, m.ID)
			last, evidence := m.lastCycle(name), Evidence{Number: len(m.Phases) + i + 1, Start: start, Base: tip}
			if last.Stands {
				evidence.Worked, evidence.Answer, evidence.Author = true, last.Answer, last.Author
			}
			if m.goesOnFrom(last) {
				evidence.Base, evidence.Commit, evidence.Changed = last.Base, last.Commit, last.Changed
			}
			d.Set(record.Cycle, strconv.Itoa(last.Cycle+1))
			d.SetJSON(record.Evidence, evidence)
			if !m.needs(m.recipe.step(name)) {
				d.Set(record.Status, record.Skipped)
			}
		}
		return nil
	})
}

// approvals lets the phases go on whose requests are decided, and says if one has expired.
func (e *engine) approvals(m Mission) (expired string, decided bool, err error) {
	look := func(tx *store.Tx, m Mission, write bool) error {
		for _, p := range m.all(func(p Phase) bool { return p.Status == record.Waiting && p.Request != "" }) {
			switch approval, err := mail.ApprovalOf(tx, p.Request); {
			case err != nil:
				return err
			case approval.Status == record.Expired:
				expired = "the approval of the phase " + p.Name + " has expired"
			case approval.Status != record.Waiting:
				if decided = true; write {
					p.write(tx, record.Open)
				}
			}
		}
		return nil
	}
	if err = e.c.View(e.c.Ctx, func(tx *store.Tx) error { return look(tx, m, false) }); decided && err == nil {
		err = e.update(func(tx *store.Tx, m Mission) error { return look(tx, m, true) })
	}
	return expired, decided, err
}

// start sees to the phases that nobody has, and reports whether there are any.
func (e *engine) start(m Mission) (some bool, err error) {
	for _, p := range m.now(record.Open, record.Running) {
		s := m.recipe.step(p.Name)
		switch some = true; {
		case e.running[p.ID] != nil || p.Status == record.Running && !e.isOwn(p):
			delete(e.queued, p.ID)
		case m.runnerOf(s) == runner.Remote && !m.isByHand(s.Role):
			err = cmp.Or(err, e.enqueue(m, p))
		case len(e.running) < cmp.Or(m.terms.Parallel, e.c.Config.Dispatch.Parallel):
			ctx, stop := context.WithCancel(e.ctx)
			own := e.c.Copy(e.c.Ctx)
			e.running[p.ID] = stop
			go func() {
				err := e.perform(ctx, own, post{holder: e.holder(), runner: m.runnerOf(s)}, m.ID, p.ID)
				e.ended <- ended{p.ID, own.Warnings(), err}
			}()
		}
	}
	return some, err
}

// wait returns once a phase has ended or the log has grown. Leases and approvals run out without a write, so it also looks now and then.
func (e *engine) wait(m Mission, seq int64) error {
	patience := time.Second
	if len(e.running)+len(m.now(record.Running)) > 0 {
		defer func(since time.Time) { e.unspent += time.Since(since) }(time.Now())
		if m.terms.Budget.Time > 0 {
			patience = min(patience, m.terms.Budget.Time-m.Spent.time()+time.Millisecond)
		}
	}
	ctx, cancel := context.WithTimeout(e.ctx, patience)
	var waiting sync.WaitGroup
	defer waiting.Wait()
	defer cancel()
	waiting.Go(func() {
		_ = e.c.Store.Await(ctx, seq) // a failure comes again with the next turn
		cancel()
	})
	select {
	case <-ctx.Done():
		return nil
	case end := <-e.ended:
		return e.collect(end)
	}
}

func (e *engine) collect(end ended) error {
	e.running[end.phase]()
	delete(e.running, end.phase)
	for _, warning := range end.warnings {
		e.c.Warn("%s", warning)
	}
	return end.err
}

// tell shows each phase whose status has changed since the engine began.
func (e *engine) tell(m Mission, first bool) {
	for _, p := range m.Phases {
		if e.told[p.ID] != p.Status && p.Status != record.Open && !first && e.c.Streams() && (p.Status != record.Running || !m.terms.ByHand) {
			e.c.Emit(p)
		}
		e.told[p.ID] = p.Status
	}
}
