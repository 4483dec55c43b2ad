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
	"github.com/belay-dev/belay/internal/action/workspace"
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

// serve runs the phases that engines offer, until it is stopped or idle.
func serve(c *action.Call, in workerInput) (worked, error) {
	if err := checkRunner(c.Ctx, c.Workspace, runner.Remote); err != nil {
		return worked{}, err
	}
	if err := checkRunner(c.Ctx, c.Workspace, in.Runner); err != nil {
		return worked{}, err
	}

	host, _ := os.Hostname() // it only helps people
	holder := oplog.Actor{ID: store.NewID(), Name: fmt.Sprintf("worker-%d@%s", os.Getpid(), host)}
	w := &remoteWorker{
		performer: performer{holder: holder, runner: in.Runner, isRemote: true, tools: c.Catalogue, meter: newMeter()},
		ws:        c.Workspace,
		patience:  cmp.Or(in.Idle, math.MaxInt64),
		done:      []Phase{},
	}

	if !c.DryRun {
		if err := w.run(c.Ctx, in.Parallel); err != nil {
			return worked{}, err
		}
	}
	return worked{Worker: holder.Name, Phases: w.done}, nil
}

// remoteWorker is one run of `belay worker`. It may take several tickets at once.
type remoteWorker struct {
	performer
	ws       *workspace.Workspace // each ticket works in a fork
	patience time.Duration        // without work

	mu   sync.Mutex // for the output, and all that follows
	busy int
	idle *time.Timer // ends the run
	done []Phase
}

func (w *remoteWorker) run(ctx context.Context, parallel int) error {
	if err := dispatch.Reap(ctx, w.ws); err != nil {
		return err
	}
	q, err := openQueue(ctx, w.ws.Store)
	if err != nil {
		return err
	}
	defer q.close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	w.idle = time.AfterFunc(w.patience, stop)
	return q.work(ctx, parallel, w.take)
}

// take reports whether a ticket is dealt with, or else is left to other workers.
func (w *remoteWorker) take(ctx context.Context, t ticket) bool {
	own := w.ws.Fork()
	p, err := w.try(ctx, own, t)

	w.mu.Lock()
	defer w.mu.Unlock()

	for _, warning := range own.Warnings() {
		w.warnOnce(t, "warning", warning)
	}
	if err != nil {
		w.warnOnce(t, "left", "a phase is left to others: "+err.Error())
		return false
	}

	if p.Holder == w.holder.Name {
		w.done = append(w.done, p)
		emit(w.ws.Console, p)
	}
	return true
}

// try returns a ticket's phase after an attempt at it, or the zero Phase if it is no longer to be had.
func (w *remoteWorker) try(ctx context.Context, ws *workspace.Workspace, t ticket) (Phase, error) {
	uninterrupted := context.WithoutCancel(ctx)

	m, err := load(uninterrupted, ws, t.Mission)
	if err != nil {
		return Phase{}, err
	}
	p := m.phase(t.Phase)
	if p.Status != record.Open || m.Status != record.Running {
		return Phase{}, nil
	}
	if err := m.checkSteps(uninterrupted, ws, []Step{m.stepOf(p)}, w.runner); err != nil {
		return Phase{}, err
	}

	w.addBusy(1)
	defer w.addBusy(-1)
	if err := w.perform(ctx, ws, t.Mission, t.Phase); err != nil {
		return Phase{}, err
	}

	m, _ = load(uninterrupted, ws, t.Mission) // it is only to be shown
	return m.phase(t.Phase), nil
}

// addBusy keeps the idle timer running only while no phase is.
func (w *remoteWorker) addBusy(change int) {
	w.mu.Lock()
	defer w.mu.Unlock()

	w.busy += change
	if w.busy > 0 {
		w.idle.Stop()
	} else {
		w.idle.Reset(w.patience)
	}
}

// warnOnce says a thing once, however often its ticket comes back.
func (w *remoteWorker) warnOnce(t ticket, status, detail string) {
	id := record.Short(t.Mission)
	before := len(w.ws.Warnings())
	w.ws.Warn("mission %s: %s", id, detail)

	isNew := len(w.ws.Warnings()) > before
	if isNew {
		emit(w.ws.Console, progress{name: id, status: status, detail: detail})
	}
}
