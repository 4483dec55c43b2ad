package workspace

import (
	"context"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Open opens the project of the repository at dir. After an error, the parts that could be opened are there all the
// same: a faulty config leaves the store open, and a store that is down leaves the config read. Close it either way.
func (w *Workspace) Open(ctx context.Context, dir string) error {
	if err := w.find(dir); err != nil {
		return err
	}
	return w.openFound(ctx)
}

// OpenIfSetUp is Open that reads nothing in a repository which has never used Belay. A user's hooks run in those too.
func (w *Workspace) OpenIfSetUp(ctx context.Context, dir string) error {
	if err := w.find(dir); err != nil {
		return err
	}

	state := statedir.Of(w.Repo)
	if !state.WasSetUp() && !state.HasInitMark() && !w.Home.IsSetUp() {
		return fault.New(fault.NotInitialised, "Belay has never been set up in this repository")
	}
	return w.openFound(ctx)
}

// find turns to the repository at dir, and opens nothing yet.
func (w *Workspace) find(dir string) error {
	w.Store = nil
	w.Nested = ""

	var err error
	w.Repo, err = git.Find(dir)
	if err != nil {
		return err
	}
	w.Home = store.Home{Dir: statedir.Of(w.Repo).Store(), URL: os.Getenv(store.URLVariable), Spare: w.Origin.Spare}
	return nil
}

func (w *Workspace) openFound(ctx context.Context) error {
	var configErr error
	w.Config, configErr = config.Load(w.Repo)
	w.Home.Project = w.Config.Project

	err := w.Connect(ctx)
	if w.HasLostStore(err) && !w.Home.IsSetUp() {
		return fault.New(fault.NotInitialised, "the project's database is gone").
			WithHint("`belay recover` brings its records back from the remote, and `belay recover FILE` from a " +
				"backup. `belay init` makes an empty one, or joins a server again.")
	}
	if err != nil {
		return err
	}
	return configErr
}

// HasLostStore reports whether an error of Open is about a store that this clone once had.
func (w *Workspace) HasLostStore(err error) bool {
	if !fault.Is(err, fault.NotInitialised) {
		return false
	}

	// Whoever has deleted the config as well is done with Belay.
	hasConfig := w.Config.Project != "" || w.Config.Fault != ""
	state := statedir.Of(w.Repo)
	return state.WasSetUp() || hasConfig && state.HasInitMark()
}

// Connect opens the store that Home names.
func (w *Workspace) Connect(ctx context.Context) error {
	var err error
	w.Store, err = w.Home.Open(ctx)
	if err != nil {
		return err
	}
	w.Clone = statedir.Of(w.Repo).CloneName()
	return nil
}

// Close closes the store, if it is open.
func (w *Workspace) Close() {
	if w.Store != nil {
		_ = w.Store.Close() // what was committed is durable already
	}
}

// Release is Close at the end of a call, after which a server may keep the store open for a moment.
func (w *Workspace) Release() {
	if w.Store != nil {
		_ = w.Store.Release() // what was committed is durable already
	}
}

// OpenLinked is Open for a linked project, which may be nested in its repository.
func (w *Workspace) OpenLinked(ctx context.Context, l Link) error {
	err := w.Open(ctx, l.Path)
	isBroken := fault.Is(err, fault.Damaged) || w.HasLostStore(err) // which a nested project's store need not be
	if w.Store == nil && !isBroken {
		return err
	}

	if l.Path != w.Repo.Root {
		settings, configErr := config.LoadFrom(l.Path)
		if configErr != nil {
			w.Close()
			w.Store = nil
			return configErr
		}
		if settings.Project != "" {
			err = w.openNested(ctx, l.Path, settings)
		}
	}
	if err != nil {
		return err
	}
	return w.checkStillHolds(ctx, l)
}

// openNested turns from a repository's own project to the one in a folder of it.
func (w *Workspace) openNested(ctx context.Context, dir string, settings config.Config) error {
	w.Close()
	w.Store = nil

	folder, err := filepath.Rel(w.Repo.Root, dir)
	if err != nil {
		return err
	}
	w.Nested = filepath.ToSlash(folder)
	w.Config = settings
	w.Home = w.Home.Nested(settings.Project)

	if err := w.createOnFirstUse(ctx); err != nil {
		return err
	}
	return w.Connect(ctx)
}

// createOnFirstUse gives a nested project its store, so that a fresh clone needs only one init.
func (w *Workspace) createOnFirstUse(ctx context.Context) error {
	if w.Home.IsSetUp() {
		return nil
	}

	unlock, err := fsx.Lock(ctx, statedir.Of(w.Repo).InitLock(), fsx.Forever)
	if err != nil {
		return err
	}
	defer unlock()

	if w.Home.IsSetUp() { // another process was first
		return nil
	}
	return w.Home.Create(ctx)
}

// checkStillHolds refuses a link whose folder has become another project's.
func (w *Workspace) checkStillHolds(ctx context.Context, l Link) error {
	if l.Project == "" || l.Project == w.Config.Project {
		return nil
	}

	return w.View(ctx, func(tx *store.Tx) error {
		isKin, err := tx.IsKin(l.Project)
		if err != nil || isKin {
			return err
		}
		return fault.New(fault.NotFound, "%s now holds another project than the one that was linked", l.Path).
			WithHint("`belay link add` links it anew.")
	})
}

// Visit runs fn as the same caller in a linked project, which is open only meanwhile.
func (w *Workspace) Visit(ctx context.Context, l Link, fn func(there *Workspace) error) error {
	there := w.Fork()
	err := there.OpenLinked(ctx, l)
	defer there.Close()
	if err != nil {
		e := *fault.From(err)
		e.Message = "the project " + l.Name + ": " + e.Message
		return &e
	}

	err = fn(there)
	for _, warning := range there.Warnings() {
		w.Warn("in %s: %s", l.Name, warning)
	}
	return err
}

// IsNotSetUp reports whether an error of Open means that there is no project, rather than a faulty one.
func IsNotSetUp(err error) bool {
	return fault.Is(err, fault.NotInitialised) || fault.Is(err, fault.NoRepository)
}
