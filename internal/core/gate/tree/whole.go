package tree

import (
	"context"
	"sync"

	"github.com/belay-dev/belay/internal/platform/git"
)

// Whole reads a worktree as a full checkout would have it: what a sparse one leaves out comes from git.
type Whole struct {
	onDisk  *Tree
	objects *git.Objects
	leftOut func() (map[string]git.Entry, error)
}

// WholeOf returns a reader, which the caller closes. It starts no process unless a sparse checkout lacks a file.
func WholeOf(ctx context.Context, repo git.Repo) *Whole {
	leftOut := func() (map[string]git.Entry, error) { return repo.LeftOut(ctx, []string{"."}) }
	return &Whole{onDisk: At(repo.Root), objects: repo.Objects(ctx), leftOut: sync.OnceValues(leftOut)}
}

// Close ends the git process that it may have started.
func (w *Whole) Close() { w.objects.Close() }

// Observe returns the zero File if there is none.
func (w *Whole) Observe(path string) (File, error) {
	file, err := w.onDisk.Observe(path)
	if err != nil || file.Exists() {
		return file, err
	}

	entry, err := w.fileLeftOut(path)
	if err != nil {
		return File{}, err
	}
	return FromGit(w.objects, entry)
}

// Has is Observe without the bytes.
func (w *Whole) Has(path string) (bool, error) {
	isOnDisk, err := w.onDisk.Has(path)
	if err != nil || isOnDisk {
		return isOnDisk, err
	}

	entry, err := w.fileLeftOut(path)
	return entry.Mode != "", err
}

// fileLeftOut returns the zero Entry unless the checkout leaves out a file at that path.
func (w *Whole) fileLeftOut(path string) (git.Entry, error) {
	leftOut, err := w.leftOut()
	if err != nil || leftOut[path].Mode == git.Submodule {
		return git.Entry{}, err
	}
	return leftOut[path], nil
}
