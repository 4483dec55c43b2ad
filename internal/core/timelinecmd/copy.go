package timelinecmd

import (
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
func (r *restorer) copyTo(to string) error {
	folder, err := r.c.Origin.Locate("to", to)
	if err != nil {
		return err
	}
	r.out.Folder = folder
	files, err := r.oldFiles()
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
	if err := r.reportUnkept(); err != nil || r.c.DryRun {
		return err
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

// oldFiles names a version that only the index had PATH.staged, if the worktree had another.
func (r *restorer) oldFiles() (files []tree.Step, err error) {
	for _, f := range r.chosen {
		old, err := r.timeline.File(r.c.Ctx, f, f.Before)
		if errors.Is(err, blob.ErrLost) {
			r.unkept.Add(f.Path, "cannot be restored: %v", err)
			continue
		}
		if err != nil {
			return nil, err
		}
		name := f.Path
		isInTree := func(other timeline.Change) bool {
			return other.Path == f.Path && other.Place == timeline.InTree && other.Before.Exists()
		}
		if f.Place == timeline.InIndex && slices.ContainsFunc(r.chosen, isInTree) {
			name += ".staged"
		} else if f.Place == timeline.InStash && slices.ContainsFunc(r.chosen, isInTree) {
			name += ".stashed"
		}
		if old.Exists() {
			files = append(files, tree.Step{Path: name, After: old})
		}
	}
	if len(files)+len(r.unkept) == 0 {
		r.c.Warn("step %s only created files, so there are no old ones", r.out.ID)
	}
	return files, nil
}
