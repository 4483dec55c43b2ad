package mission

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/dispatch"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type workerInput struct {
	Runner   runner.Name   `json:"runner" is:"default=local" doc:"Where this machine runs the phases"`
	Parallel int           `json:"parallel" is:"min=1 max=64 default=1" doc:"The most phases at once"`
	Idle     time.Duration `json:"idle" doc:"End after this long without work. Default: never"`
}

// Check implements action.Checker.
func (in *workerInput) Check(issues *fault.Issues) {
	if in.Runner == runner.Remote {
		issues.Add("runner", "must be one of this machine's")
	}
}

// worked is what a worker has done.
type worked struct {
	Worker string  `json:"worker"`
	Phases []Phase `json:"phases"`
}

func (w worked) Print(p *term.Page) {
	p.Line("%s has run %s.", w.Worker, text.Count(len(w.Phases), "phase"))
}

// shift is one run of belay worker. It may take several tickets at once.
type shift struct {
	Missions
	post
	ctx      context.Context // ends its phases
	patience time.Duration   // without work

	mu   sync.Mutex // for all that follows
	c    *action.Call
	busy int
	idle *time.Timer // ends ctx
	done []Phase
}

// serve runs the phases that engines offer, until it is stopped or idle.
func (ms Missions) serve(c *action.Call, in workerInput) (worked, error) {
	host, _ := os.Hostname() // it only helps people
	at := post{holder: oplog.Actor{ID: store.NewID(), Name: fmt.Sprintf("worker-%d@%s", os.Getpid(), host)}, runner: in.Runner, remote: true}
	out := worked{at.holder.Name, []Phase{}}
	if err := cmp.Or(mayStart(c), checkRunner(c.Ctx, c.Workspace, runner.Remote), checkRunner(c.Ctx, c.Workspace, in.Runner)); err != nil || c.DryRun {
		return out, err
	}
	q, err := openQueue(c.Ctx, c.Workspace)
	defer q.close()
	if err := cmp.Or(err, dispatch.Reap(c.Ctx, c.Workspace)); err != nil {
		return out, err
	}
	ctx, stop := context.WithCancel(c.Ctx)
	defer stop()
	s := &shift{Missions: ms, post: at, ctx: ctx, patience: cmp.Or(in.Idle, math.MaxInt64), c: c}
	s.idle = time.AfterFunc(s.patience, stop)
	err = q.work(ctx, in.Parallel, s.take)
	out.Phases = append(out.Phases, s.done...)
	return out, err
}

// take reports whether a ticket is dealt with, or else is left to other workers.
func (s *shift) take(t ticket) bool {
	s.mu.Lock()
	own := s.c.Copy(context.WithoutCancel(s.ctx))
	s.mu.Unlock()
	p, err := s.try(own, t)

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, warning := range own.Warnings() {
		s.warn(t, "warning", warning)
	}
	if err != nil {
		s.warn(t, "left", "a phase is left to others: "+err.Error())
	} else if p.Holder == s.holder.Name {
		s.done = append(s.done, p)
		s.emit(p)
	}
	return err == nil
}

// try returns a ticket's phase after an attempt at it, or none if it is no longer to be had.
func (s *shift) try(c *action.Call, t ticket) (Phase, error) {
	m, err := load(c.Ctx, c.Workspace, t.Mission)
	p := m.phase(t.Phase)
	if err != nil || p.Status != record.Open || m.Status != record.Running {
		return Phase{}, err
	}
	if err := s.checkSteps(c.Ctx, c.Workspace, m, []Step{m.recipe.step(p.Name)}, s.runner); err != nil {
		return Phase{}, err
	}
	s.count(1)
	defer s.count(-1)
	err = s.perform(s.ctx, c, s.post, t.Mission, t.Phase)
	m, _ = load(c.Ctx, c.Workspace, t.Mission) // it is only to be shown
	return m.phase(t.Phase), err
}

// count keeps the idle timer running only while no phase is.
func (s *shift) count(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy += change; s.busy > 0 {
		s.idle.Stop()
	} else {
		s.idle.Reset(s.patience)
	}
}

// warn says a thing once, however often its ticket comes back.
func (s *shift) warn(t ticket, status, detail string) {
	id, before := record.Short(t.Mission), len(s.c.Warnings())
	if s.c.Warn("mission %s: %s", id, detail); len(s.c.Warnings()) > before {
		s.emit(said{id, status, detail})
	}
}

func (s *shift) emit(line term.Printer) {
	if s.c.Streams() {
		s.c.Emit(line)
	}
}
