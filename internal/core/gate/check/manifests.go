package check

import (
	"context"
	"io/fs"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// dependencyScope is the manifests and lock files that a check of dependencies looks at.
type dependencyScope struct {
	*evaluation

	writtenFiles []string
	files        []string // the written ones, and those that may include them

	all    []string      // once they are needed
	before []osv.Listing // once they are needed
}

func newDependencyScope(ctx context.Context, e *evaluation) (*dependencyScope, error) {
	d := &dependencyScope{evaluation: e}
	for _, s := range e.written(e.check.Paths...) {
		d.writtenFiles = append(d.writtenFiles, s.Path)
	}

	includers, err := possibleIncluders(ctx, e.snapshot, d.writtenFiles)
	if err != nil {
		return nil, err
	}
	d.files = slices.Concat(d.writtenFiles, includers)
	return d, nil
}

// judges reports whether the change writes a file, or has another newly include it.
func (d *dependencyScope) judges(file string, wasListed bool) bool {
	isNewlyIncluded := !wasListed && !osv.IsKnown(file) && !covered(d.check.Except, file)
	return isNewlyIncluded || slices.Contains(d.writtenFiles, file)
}

// ignores reports whether a file is outside the check's paths, so that its packages excuse no others.
func (d *dependencyScope) ignores(file string) bool {
	isMeant := len(d.check.Paths) == 0 || covered(d.check.Paths, file)
	return !isMeant || covered(d.check.Except, file)
}

// allFiles returns the project's own files from before and after the change.
func (d *dependencyScope) allFiles(ctx context.Context) ([]string, error) {
	if d.all != nil {
		return d.all, nil
	}

	listed, err := d.snapshot.list(ctx, ".")
	if err != nil {
		return nil, err
	}
	all := slices.Clone(listed)
	for _, step := range d.snapshot.Steps {
		all = append(all, step.Path)
	}
	d.all = slices.DeleteFunc(all, osv.IsVendored)
	return d.all, nil
}

// possibleIncluders returns the files that may include a written one whose own name does not say what it is.
func possibleIncluders(ctx context.Context, s *Snapshot, written []string) ([]string, error) {
	isUnclear := func(file string) bool { return osv.MayBeIncluded(file) && !osv.IsKnown(file) }
	if !slices.ContainsFunc(written, isUnclear) {
		return nil, nil
	}

	files, err := s.list(ctx, ".")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !osv.MayBeIncluded(file) }), nil
}

// readerAfter reads the tree as it would be after the change.
func (s *Snapshot) readerAfter(ctx context.Context) osv.ReadFunc {
	return func(path string) ([]byte, error) {
		file, err := s.read(ctx, path)
		if err != nil {
			return nil, err
		}
		return dataOf(file)
	}
}

// readerBefore reads the tree as it was before the change.
func (s *Snapshot) readerBefore(ctx context.Context) osv.ReadFunc {
	return func(path string) ([]byte, error) {
		for _, step := range s.Steps {
			if step.Path == path {
				return dataOf(step.Before)
			}
		}
		return s.readerAfter(ctx)(path)
	}
}

func dataOf(file tree.File) ([]byte, error) {
	if !file.Exists() {
		return nil, fs.ErrNotExist
	}
	return file.Data, nil
}
