package mission

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/dispatch"
	"github.com/belay-dev/belay/internal/gate"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/runner"
)

// refOf is named after its commit, so that nobody ever moves it.
func refOf(mission, commit string) string { return path.Join("refs/belay/missions", mission, commit) }

// fetch gets a commit that another machine has made.
func fetch(c *action.Call, mission, commit string) error {
	if _, err := c.Repo.Commit(c.Ctx, commit); err == nil {
		return nil
	}
	got, err := c.Repo.Fetch(c.Ctx, c.Config.Sync.Remote, refOf(mission, commit), refOf(mission, commit))
	if err == nil && got != commit {
		err = fault.New(fault.NotFound, "the remote %s lacks the commit %.12s", c.Config.Sync.Remote, commit).WithHint("All machines must have the same remote under that name.")
	}
	return err
}

func push(c *action.Call, mission, start, commit string) error {
	if err := gate.Leaks(c, start, commit); err != nil {
		return err
	}
	return c.Repo.Push(c.Ctx, c.Config.Sync.Remote, refOf(mission, commit), "", commit)
}

// publish keeps a phase's commit from git's clean-up, and brings it within the engine's reach.
func (a *attempt) publish(commit string) error {
	if err := a.c.Repo.SetRef(a.c.Ctx, refOf(a.m.ID, commit), commit); err != nil || !a.remote {
		return err
	}
	return push(a.c, a.m.ID, a.phase.Base, commit)
}

// dropRefs deletes the refs of the commits that a completed mission's branch has.
func dropRefs(c *action.Call, m Mission) {
	dropped := map[string]bool{"": true}
	for _, p := range m.all(func(p Phase) bool { return p.Merged }) {
		for _, commit := range []string{p.Base, p.Commit} {
			if ref := refOf(m.ID, commit); !dropped[commit] {
				_ = c.Repo.SetRef(c.Ctx, ref, "") // one that is left does no harm
				if dropped[commit] = true; len(m.recipe.names(func(s Step) bool { return m.runnerOf(s) == runner.Remote })) > 0 {
					_ = c.Repo.Push(c.Ctx, c.Config.Sync.Remote, ref, commit, "")
				}
			}
		}
	}
}

// enqueue offers a phase to the workers, and again after each lease that passes without a claim.
func (e *engine) enqueue(m Mission, p Phase) (err error) {
	last, again := e.queued[p.ID]
	if again && time.Since(last) < e.c.Config.Mission.Lease {
		return nil
	}
	if e.queue == nil {
		e.queue, err = openQueue(e.c)
	}
	if err == nil && !again {
		if err = push(e.c, m.ID, p.Start, p.Base); e.c.Emit != nil && err == nil {
			e.c.Emit(said{p.Name, "queued", "for a `belay worker`"})
		}
	}
	if e.queued[p.ID] = time.Now(); err != nil {
		return err
	}
	return e.queue.add(e.c.Ctx, ticket{m.ID, p.ID})
}

// said is a line of progress.
type said struct{ name, status, detail string }

func (s said) Print(p *term.Page) { p.Row(fmt.Sprintf("%-12s", s.name), s.status, s.detail) }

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

type shift struct {
	Worker string  `json:"worker"`
	Phases []Phase `json:"phases"`
}

func (s shift) Print(p *term.Page) {
	p.Line("%s has run %s.", s.Worker, text.Count(len(s.Phases), "phase"))
}

// serve runs the phases that engines offer, until it is stopped or idle.
func (ms Missions) serve(c *action.Call, in workerInput) (shift, error) {
	host, _ := os.Hostname() // it only helps people
	at := post{holder: oplog.Actor{ID: store.NewID(), Name: fmt.Sprintf("worker-%d@%s", os.Getpid(), host)}, runner: in.Runner, remote: true}
	out := shift{at.holder.Name, []Phase{}}
	if err := cmp.Or(mayStart(c), checkRunner(c, runner.Remote), checkRunner(c, in.Runner)); err != nil || c.DryRun {
		return out, err
	}
	q, err := openQueue(c)
	if err := cmp.Or(err, dispatch.Reap(c, ms.Gate)); err != nil {
		return out, err
	}
	defer q.close()
	ctx, stop := context.WithCancel(c.Ctx)
	defer stop()
	var (
		mu   sync.Mutex
		busy int
		idle = time.AfterFunc(cmp.Or(in.Idle, time.Duration(1<<62)), stop)
	)
	tell := func(change int, then func()) {
		mu.Lock()
		defer mu.Unlock()
		if busy += change; busy > 0 {
			idle.Stop()
		} else if in.Idle > 0 && change < 0 {
			idle.Reset(in.Idle)
		}
		then()
	}
	err = q.work(ctx, in.Parallel, func(t ticket) (taken bool) {
		own := c.Copy(context.WithoutCancel(ctx))
		m, err := load(own, t.Mission)
		if p := m.find(func(p Phase) bool { return p.ID == t.Phase }); err == nil && (p.Status != record.Open || m.Status != record.Running) {
			return true
		} else if err == nil {
			err = ms.checkSteps(own, m, []Step{m.recipe.step(p.Name)}, in.Runner)
		}
		if err == nil {
			tell(1, func() {})
			err = ms.perform(ctx, own, at, t.Mission, t.Phase)
			m, _ = load(own, t.Mission) // it is only to be shown
			defer tell(-1, func() {})
		}
		tell(0, func() {
			if warning := fmt.Sprintf("a phase of mission %s is left to others: %v", record.Short(t.Mission), err); err != nil && !slices.Contains(c.Warnings, warning) {
				if c.Warn("%s", warning); c.Emit != nil {
					c.Emit(said{record.Short(t.Mission), "left", err.Error()})
				}
			} else if p := m.find(func(p Phase) bool { return p.ID == t.Phase && p.Holder == at.holder.Name }); err == nil && p.ID != "" {
				if out.Phases = append(out.Phases, p); c.Emit != nil {
					c.Emit(p)
				}
			}
		})
		return err == nil
	})
	return out, err
}
