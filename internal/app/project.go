package app

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/outbox"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/session/commit"
)

// project is a workspace, with the reason why part of it could not be opened.
type project struct {
	*workspace.Workspace
	unready error
}

// openProject opens as much as there is of the project in which the workspace's caller stands.
func openProject(ctx context.Context, ws *workspace.Workspace) *project {
	p := &project{Workspace: ws}
	p.unready = ws.Open(ctx, ws.Origin.Dir)
	return p
}

// unwatched returns a workspace for work that is no action. The log shows its writes under that name.
func unwatched(name string, origin workspace.Origin) *workspace.Workspace {
	return workspace.New(origin, workspace.Unwatched{}, termsOf(action.Spec{Name: name}))
}

func (p *project) isSetUp() bool { return !workspace.IsNotSetUp(p.unready) }

func (p *project) isHook() bool { return p.Origin.Surface == workspace.Hook }

// inherit brings along what format 1 kept in the store. If it cannot yet, the next call does.
func (p *project) inherit(ctx context.Context) {
	if p.Store != nil {
		_ = timeline.Of(p.Repo, p.Config).Inherit(ctx, p.Store, p.Clone)
	}
}

// admit says who is calling, and then ends any change that a crash left, which is recorded in the caller's name.
func (p *project) admit(ctx context.Context, who Identity) error {
	err := p.identify(ctx, who)

	switch {
	case p.Store == nil:
	case p.isHook():
		gate.RecoverIfFree(ctx, p.Workspace)
	default:
		gate.Recover(ctx, p.Workspace)
		commit.Recover(ctx, p.Repo)
	}
	return err
}

func (p *project) identify(ctx context.Context, who Identity) error {
	mayBeKnown := p.isSetUp() && (who.Harness != "" || who.Connection != "")
	if mayBeKnown {
		p.followAliases(ctx, &who)
	}

	var err error
	p.Caller, err = who.caller(ctx, p.Repo, p.Place())
	if err != nil {
		return err
	}
	if !mayBeKnown || p.Store == nil {
		return nil
	}

	err = p.View(ctx, func(tx *store.Tx) error { return p.recognise(tx, who) })
	isUnreadable := outbox.IsOutage(err) || fault.Is(err, fault.Damaged)
	if p.isHook() && isUnreadable { // a hook goes on without the store
		return nil
	}
	return err
}

// recognise completes the caller from what the store knows of it.
func (p *project) recognise(tx *store.Tx, who Identity) error {
	isWorker := p.Caller.Assigned != "" && len(who.Ancestors) == 0
	if err := agent.Recognise(p.Workspace, tx, who.name() != "" || isWorker); err != nil {
		return err
	}
	if !p.isHook() || harness.Find(who.Harness).Run {
		return nil
	}

	// This harness's own calls carry no session, so they come from agents that no hook speaks for. It is better to
	// miss a lease than to stop its own holder.
	unhooked, err := agent.Unhooked(p.Workspace, tx)
	if err != nil {
		return err
	}
	p.Caller.Ancestors = append(p.Caller.Ancestors, unhooked...)
	return nil
}

// followAliases makes a session the one that it stands for, and moves the call to where a hook saw it made.
func (p *project) followAliases(ctx context.Context, who *Identity) {
	var dir string
	err := timeline.Of(p.Repo, p.Config).ReadAliases(ctx, func(aliases timeline.Aliases) (err error) {
		dir, err = lookUp(aliases, &who.Session)
		return err
	})
	if err != nil {
		p.Warn("you may be taken for a new agent, since what hooks have learnt of sessions cannot be read: %v", err)
	}
	if who.roams && dir != "" {
		p.moveTo(dir)
	}
}

// moveTo turns to the worktree at dir, if that is another of the same repository which the caller may name.
func (p *project) moveTo(dir string) {
	there, err := git.Find(dir)
	if err != nil || there == p.Repo || there.CommonDir != p.Repo.CommonDir || !p.Origin.MayName(there.Root) {
		return
	}

	p.Origin.Dir = there.Root
	p.Repo = there
	p.Config, err = config.Load(there)
	if p.Store != nil { // or else the store's fault stands
		p.unready = err
	}
}

// Recover ends any change that a crash left in the repository at dir, for commands that run no action. It opens the
// store only if there is such a change.
func Recover(ctx context.Context, dir string) (warnings []string) {
	repo, err := git.Find(dir)
	if err != nil {
		return nil
	}
	worktrees, err := gate.Unfinished(repo)
	if err != nil || len(worktrees) == 0 {
		return nil
	}

	p := openProject(ctx, unwatched("", workspace.Origin{Dir: dir}))
	defer p.Close()
	_ = p.admit(ctx, itself) // its name is valid
	return p.Warnings()
}
