package mission

import (
	"context"
	"fmt"
	"path"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
)

// refOf is named after its commit, so that nobody ever moves it.
func refOf(mission, commit string) string { return path.Join("refs/belay/missions", mission, commit) }

// fetch gets a commit that another machine has made.
func fetch(ctx context.Context, repo git.Repo, cfg config.Config, mission, commit string) error {
	if _, err := repo.Commit(ctx, commit); err == nil {
		return nil
	}
	got, err := repo.Fetch(ctx, cfg.Sync.Remote, refOf(mission, commit), refOf(mission, commit))
	if err == nil && got != commit {
		err = fault.New(fault.NotFound, "the remote %s lacks the commit %.12s", cfg.Sync.Remote, commit).WithHint("All machines must have the same remote under that name.")
	}
	return err
}

func push(ctx context.Context, ws *workspace.Workspace, mission, start, commit string) error {
	if err := gate.Leaks(ctx, ws, start, commit); err != nil {
		return err
	}
	return ws.Repo.Push(ctx, ws.Config.Sync.Remote, refOf(mission, commit), "", commit)
}

// publish keeps a phase's commit from git's clean-up, and brings it within the engine's reach.
func (a *attempt) publish(commit string) error {
	if err := a.c.Repo.SetRef(a.c.Ctx, refOf(a.m.ID, commit), commit); err != nil || !a.remote {
		return err
	}
	return push(a.c.Ctx, a.c.Workspace, a.m.ID, a.phase.Base, commit)
}

// dropRefs deletes the refs of the commits that a completed mission's branch has.
func dropRefs(ctx context.Context, repo git.Repo, cfg config.Config, m Mission) {
	dropped := map[string]bool{"": true}
	for _, p := range m.all(func(p Phase) bool { return p.Merged }) {
		for _, commit := range []string{p.Base, p.Commit} {
			if ref := refOf(m.ID, commit); !dropped[commit] {
				_ = repo.SetRef(ctx, ref, "") // one that is left does no harm
				if dropped[commit] = true; len(m.recipe.names(func(s Step) bool { return m.runnerOf(s) == runner.Remote })) > 0 {
					_ = repo.Push(ctx, cfg.Sync.Remote, ref, commit, "")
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
		e.queue, err = openQueue(e.c.Ctx, e.c.Workspace)
	}
	if err == nil && !again {
		if err = push(e.c.Ctx, e.c.Workspace, m.ID, p.Start, p.Base); e.c.Streams() && err == nil {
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
