package journal

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Forward brings every file to its version after the change, and may be
// repeated. It leaves alone, and returns, the files that are neither version.
// The given folders are removed if they end up empty.
func (j Journal) Forward(root string, files []record.File, folders []string) (kept []string, err error) {
	return j.move("rename:", root, files, folders)
}

// Undo is Forward the other way.
func (j Journal) Undo(root string, files []record.File, folders []string) (kept []string, err error) {
	j.fresh = false // what it staged is the other version
	reversed := make([]record.File, len(files))
	for i, f := range files {
		reversed[i] = record.File{Path: f.Path, Before: f.After, After: f.Before}
	}
	return j.move("undo:", root, reversed, folders)
}

func (j Journal) move(step, root string, files []record.File, folders []string) (kept []string, err error) {
	pack := PackAt(j.pack())
	defer pack.Close()
	t := tree.At(root)
	touched := map[string]bool{}
	for _, f := range files {
		touched[path.Dir(f.Path)] = true // also when an earlier try renamed it, and died before the sync
		now, err := t.Image(f.Path)
		_, blocked := errors.AsType[tree.Obstacle](err)
		switch {
		case blocked:
			kept = append(kept, f.Path)
		case err != nil:
			return kept, err
		case now == f.After:
		case now.SHA256 == f.Before.SHA256:
			if err = failpoint.Hit(step + f.Path); err == nil {
				err = j.put(t, f, pack)
			}
			if err != nil {
				return kept, fmt.Errorf("%s: %w", f.Path, err)
			}
		case now.SHA256 != f.After.SHA256:
			kept = append(kept, f.Path)
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(slices.Values(folders))) {
		if _, err := tree.At(root).Image(dir + "/x"); err == nil { // so no symlink leads there
			_ = syscall.Rmdir(t.Name(dir)) // it stays unless it is empty
			touched[path.Dir(dir)] = true
		}
	}
	if err := failpoint.Hit("sync"); err != nil && step != "undo:" {
		return kept, err
	}
	for dir := range touched {
		if err := fsx.SyncDir(t.Name(dir)); err != nil && !fsx.Missing(err) {
			return kept, err
		}
	}
	return kept, nil
}

// put gives one path its new version in a single rename.
func (j Journal) put(t *tree.Tree, f record.File, pack *Pack) error {
	target, staged := t.Name(f.Path), j.staged(f.Path)
	if !f.After.Exists() {
		return os.Remove(target)
	}
	restage := func(name string) error {
		file, err := pack.File(f.After)
		if err != nil {
			return err
		}
		_ = os.Remove(name) // what stays in the way makes create fail
		return create(name, file)
	}
	if !j.fresh && !holds(staged, f.After) {
		if err := restage(staged); err != nil {
			return err
		}
	}
	if !f.Before.Exists() {
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
	}
	fsx.TakeOwner(staged, target)
	err := os.Rename(staged, target)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	// The worktree is on another file system than .git. The name is fixed, so
	// a second try replaces what a crash left behind.
	beside := filepath.Join(filepath.Dir(target), ".belay-"+j.Change)
	if err := restage(beside); err != nil {
		return err
	}
	fsx.TakeOwner(beside, target)
	if err := os.Rename(beside, target); err != nil {
		return errors.Join(err, os.Remove(beside))
	}
	return nil
}

func holds(name string, image record.Image) bool {
	have, err := tree.At(filepath.Dir(name)).Image(filepath.Base(name))
	return err == nil && have == image
}
