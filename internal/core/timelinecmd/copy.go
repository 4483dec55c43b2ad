package timelinecmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// copyTo puts the chosen files, as they were before the step, in a folder. It replaces nothing there.
func (r *restorer) copyTo(ctx context.Context, to string) error {
	folder, err := r.ws.Origin.Locate("to", to)
	if err != nil {
		return err
	}
	r.out.Folder = folder
	files, err := r.oldFiles(ctx)
	if err != nil {
		return err
	}

	disk := tree.At(folder)
	var missing []tree.Step
	for _, f := range files {
		there, err := disk.Observe(f.Path)
		if err != nil {
			return err
		}
		if !there.Exists() {
			missing = append(missing, f)
		} else if there.SHA256 != f.After.SHA256 {
			r.problems.Add(f.Path, "is in %s already, with other content", folder)
		}
		r.out.Files = append(r.out.Files, restoredFile{f.Path, "create"})
	}

	r.problems = append(r.problems, timeline.Obstacles(folder, missing)...)
	if len(r.problems) > 0 {
		return r.problems.As(fault.Conflict).WithHint("Nothing was written. Give a new folder.")
	}
	if err := r.reportUnkept(); err != nil {
		return err
	}
	if r.ws.DryRun {
		return nil
	}

	for _, f := range missing {
		name := disk.Name(f.Path)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := timeline.Create(name, f.After); err != nil {
			return err
		}
	}
	return nil
}

// oldFiles returns the chosen files as they were before the step.
func (r *restorer) oldFiles(ctx context.Context) (files []tree.Step, err error) {
	for _, f := range r.chosen {
		old, err := r.timeline.File(ctx, f, f.Before)
		if errors.Is(err, blob.ErrLost) {
			r.unkept.Add(f.Path, "cannot be restored: %v", err)
			continue
		}
		if err != nil {
			return nil, err
		}
		if old.Exists() {
			files = append(files, tree.Step{Path: nameOfCopy(f, r.chosen), After: old})
		}
	}

	if len(files)+len(r.unkept) == 0 {
		r.ws.Warn("step %s only created files, so there are no old ones", r.out.ID)
	}
	return files, nil
}

// nameOfCopy keeps a version from the index or the stash apart from the one that the worktree had.
func nameOfCopy(f timeline.Change, chosen []timeline.Change) string {
	isInTree := func(other timeline.Change) bool {
		return other.Path == f.Path && other.Place == timeline.InTree && other.Before.Exists()
	}
	switch {
	case f.Place == timeline.InCommits:
		return f.Part + ".bundle"
	case f.Place == timeline.InIndex && slices.ContainsFunc(chosen, isInTree):
		return f.Path + ".staged"
	case f.Place == timeline.InStash && slices.ContainsFunc(chosen, isInTree):
		return f.Path + ".stashed"
	}
	return f.Path
}
