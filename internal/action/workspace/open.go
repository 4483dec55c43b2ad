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
	w.Store = nil
	w.Nested = ""

	var err error
	w.Repo, err = git.Find(dir)
	if err != nil {
		return err
	}

	var configErr error
	w.Config, configErr = config.Load(w.Repo)
	w.Home = store.Home{
		Dir:     statedir.Of(w.Repo).Store(),
		URL:     os.Getenv(store.URLVariable),
		Project: w.Config.Project,
	}

	if err := w.Connect(ctx); err != nil {
		return err
	}
	return configErr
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

// OpenLinked is Open for a linked project, which may be nested in its repository.
func (w *Workspace) OpenLinked(ctx context.Context, l Link) error {
	err := w.Open(ctx, l.Path)
	if w.Store == nil {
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
