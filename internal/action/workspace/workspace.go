// Package workspace is an open project, as one caller works in it from one worktree.
//
// An action's handler gets a Workspace with its call. It hands the whole of it only to code that opens transactions
// in the caller's name; other functions take the parts that they use, such as the Caller or the Repo.
package workspace

import (
	"cmp"
	"context"

	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/proc"
)

// Workspace is an open project. It is for one goroutine; Fork gives another its own.
type Workspace struct {
	Caller Caller
	Origin Origin
	*Console

	Repo   git.Repo
	Clone  string // Repo's name among the project's clones
	Nested string // the project's folder, unless that is the worktree's root
	Config config.Config
	Home   store.Home
	Store  *store.Store // nil unless it could be opened

	Terms  Terms
	DryRun bool // decide everything, and write nothing

	memo map[any]any
}

// Terms are what each of a workspace's transactions is written under.
type Terms struct {
	Action  string // for the log to show; nothing is decided by it
	Request string // see store.Writer
	Rules   Rules
}

// Rules is the capabilities' say in every write. The layer that knows them all supplies it.
type Rules interface {
	// For returns the rules that each edited record must pass.
	For(ctx context.Context, ws *Workspace) []store.Rule
	// StandIn returns the id of a stand-in for a record of another project, or "" if the name is of none.
	StandIn(ctx context.Context, ws *Workspace, tx *store.Tx, name string, family record.Family) (string, error)
	// GuardRunner returns where guards must run on the workspace's own work and on a task's, if one is given. It is
	// nil unless that work was done apart from this machine.
	GuardRunner(ctx context.Context, ws *Workspace, task string) (proc.Runner, error)
}

// New returns a workspace in which nothing is open yet.
func New(origin Origin, watcher Watcher, terms Terms) *Workspace {
	return &Workspace{Origin: origin, Console: NewConsole(watcher), Terms: terms}
}

// Fork returns a workspace for other work in the same project, with warnings of its own. The two share the store, so
// only the original is closed.
func (w *Workspace) Fork() *Workspace {
	fork := *w
	fork.Console = NewConsole(w.Watcher)
	fork.Terms.Request = ""
	fork.memo = nil
	return &fork
}

// View reads from one snapshot.
func (w *Workspace) View(ctx context.Context, fn func(*store.Tx) error) error {
	return w.Store.View(ctx, fn)
}

// Update writes in one transaction, which a dry run rolls back.
func (w *Workspace) Update(ctx context.Context, fn func(*store.Tx) error) error {
	return w.Store.Update(ctx, w.Writer(ctx), fn)
}

// Writer returns the terms on which the caller writes, as the store takes them.
func (w *Workspace) Writer(ctx context.Context) store.Writer {
	return store.Writer{
		Actor:   w.Caller.Actor,
		Action:  w.Terms.Action,
		Request: w.Terms.Request,
		DryRun:  w.DryRun,
		Rules:   w.Terms.Rules.For(ctx, w),
		Elsewhere: func(tx *store.Tx, name string, family record.Family) (string, error) {
			return w.Terms.Rules.StandIn(ctx, w, tx, name, family)
		},
	}
}

// ProjectID returns the id by which all clones, and other projects, know this project.
func (w *Workspace) ProjectID() string {
	if w.Store == nil {
		return w.Config.Project
	}
	return cmp.Or(w.Config.Project, w.Store.Project)
}

// Place returns the caller's worktree among those of all clones.
func (w *Workspace) Place() Place {
	return Place{Worktree: w.Repo.Worktree, Clone: w.Clone}
}

// Once returns what work gave when it was first asked for this key in the workspace. It spares starting git twice
// for one answer. A key should be of a type that is private to its package.
func Once[K comparable, V any](w *Workspace, key K, work func() V) V {
	if value, known := w.memo[key].(V); known {
		return value
	}

	value := work()
	if w.memo == nil {
		w.memo = map[any]any{}
	}
	w.memo[key] = value
	return value
}
