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

// direction is the way in which files are moved. Its value starts the names of the failpoints.
type direction string

const (
	forward  direction = "rename:"
	backward direction = "undo:"
)

// Forward brings every file to its version after the change, and may be repeated. It leaves alone, and returns, the
// files that are neither version. The given folders are removed if they end up empty.
func (j Journal) Forward(root string, files []record.File, folders []string) (kept []string, err error) {
	return j.move(forward, root, files, folders)
}

// Undo is Forward the other way.
func (j Journal) Undo(root string, files []record.File, folders []string) (kept []string, err error) {
	j.stagedHere = false // what it staged is the other version

	reversed := make([]record.File, len(files))
	for i, f := range files {
		reversed[i] = record.File{Path: f.Path, Before: f.After, After: f.Before}
	}
	return j.move(backward, root, reversed, folders)
}

func (j Journal) move(way direction, root string, files []record.File, folders []string) ([]string, error) {
	m := mover{
		journal: j,
		way:     way,
		root:    root,
		tree:    tree.At(root),
		pack:    PackAt(j.packName()),
		toSync:  map[string]bool{},
	}
	defer m.pack.Close()

	for _, f := range files {
		if err := m.moveFile(f); err != nil {
			return nil, err
		}
	}
	m.removeEmpty(folders)

	if err := m.syncFolders(); err != nil {
		return nil, err
	}
	return m.kept, nil
}

// mover is one pass over a change's files.
type mover struct {
	journal Journal
	way     direction
	root    string
	tree    *tree.Tree
	pack    *Pack

	kept   []string        // the files that are neither version
	toSync map[string]bool // the folders whose names may have changed
}

func (m *mover) moveFile(f record.File) error {
	m.toSync[path.Dir(f.Path)] = true // also when an earlier try renamed it, and died before the sync

	now, err := m.tree.Image(f.Path)
	if tree.IsObstacle(err) {
		m.kept = append(m.kept, f.Path)
		return nil
	}
	if err != nil {
		return err
	}

	if now == f.After {
		return nil
	}
	if now.SHA256 == f.Before.SHA256 {
		if err := m.put(f); err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		return nil
	}
	if now.SHA256 != f.After.SHA256 { // or else it was written, and only its mode has changed since
		m.kept = append(m.kept, f.Path)
	}
	return nil
}

// put gives one path its new version in a single rename.
func (m *mover) put(f record.File) error {
	if err := failpoint.Hit(string(m.way) + f.Path); err != nil {
		return err
	}

	target := m.tree.Name(f.Path)
	if !f.After.Exists() {
		return os.Remove(target)
	}

	staged := m.journal.stagedName(f.Path)
	if !m.journal.stagedHere && !holds(staged, f.After) {
		if err := m.unpack(f.After, staged); err != nil {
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
	if errors.Is(err, syscall.EXDEV) {
		return m.putFromBeside(f.After, target)
	}
	return err
}

// putFromBeside stages a version beside its target, for a worktree that is on another file system than .git. The name
// is fixed, so a second try replaces what a crash left behind.
func (m *mover) putFromBeside(image record.Image, target string) error {
	beside := filepath.Join(filepath.Dir(target), ".belay-"+m.journal.Change)
	if err := m.unpack(image, beside); err != nil {
		return err
	}

	fsx.TakeOwner(beside, target)
	if err := os.Rename(beside, target); err != nil {
		return errors.Join(err, os.Remove(beside))
	}
	return nil
}

// unpack writes a version from the pack to a file, in place of what is there.
func (m *mover) unpack(image record.Image, name string) error {
	file, err := m.pack.File(image)
	if err != nil {
		return err
	}

	_ = os.Remove(name) // what stays in the way makes create fail
	return create(name, file)
}

// holds reports whether a file is exactly this version.
func holds(name string, image record.Image) bool {
	found, err := tree.At(filepath.Dir(name)).Image(filepath.Base(name))
	return err == nil && found == image
}

// removeEmpty removes those of some folders that are empty, the deepest first.
func (m *mover) removeEmpty(folders []string) {
	for _, dir := range slices.Backward(slices.Sorted(slices.Values(folders))) {
		// Only where a file could be written is it certain that no symlink leads to the folder.
		if _, err := tree.At(m.root).Image(dir + "/x"); err != nil {
			continue
		}

		_ = syscall.Rmdir(m.tree.Name(dir)) // it stays unless it is empty
		m.toSync[path.Dir(dir)] = true
	}
}

func (m *mover) syncFolders() error {
	// A failure that is injected here is meant for the change, and not for the undo that follows it.
	if err := failpoint.Hit("sync"); err != nil && m.way == forward {
		return err
	}

	for dir := range m.toSync {
		if err := fsx.SyncDir(m.tree.Name(dir)); err != nil && !fsx.Missing(err) {
			return err
		}
	}
	return nil
}
