package guard

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

const folderPerm = 0o755

// update makes the copy hold a layout with some of the worktree's ignored files, and nothing else. It leaves a file
// that is right as it is, and writes any other anew, so that a build tool sees just those as changed.
func (c *keptCopy) update(ctx context.Context, l layout, needs []string) error {
	l.files = maps.Clone(l.files)
	for _, need := range needs {
		if err := l.addFromDisk(ctx, c.repo, need); err != nil {
			return err
		}
	}

	if err := c.makeFolders(); err != nil {
		return err
	}
	c.park(needs)

	folders := l.settle()
	maps.DeleteFunc(c.Files, func(file string, _ heldFile) bool { return l.files[file].id == "" && !c.isParked(file) })
	if err := c.sweep(".", l.files, folders); err != nil {
		return err
	}
	for folder := range folders {
		if err := os.MkdirAll(c.path(folder), folderPerm); err != nil {
			return err
		}
	}

	if err := c.write(ctx, l.files); err != nil {
		return err
	}
	return c.stampAll(l.files)
}

func (c *keptCopy) path(file string) string {
	return filepath.Join(c.treeDir(), filepath.FromSlash(file))
}

// settle drops the files that cannot be there, as those of a folder that has become a symlink. It returns the folders
// that the others need.
func (l *layout) settle() map[string]bool {
	maps.DeleteFunc(l.files, func(_ string, from source) bool { return from.id == "" })

	folders := map[string]bool{".": true}
	var add func(folder string) bool
	add = func(folder string) bool {
		if folders[folder] {
			return true
		}
		if _, isFile := l.files[folder]; isFile || !filepath.IsLocal(folder) || !add(path.Dir(folder)) {
			return false
		}
		folders[folder] = true
		return true
	}

	for file := range l.files {
		if !add(path.Dir(file)) {
			delete(l.files, file)
		}
	}
	for _, submodule := range l.submodules {
		add(submodule)
	}
	return folders
}

// sweep removes from a folder all that is not as it should be. What is right it takes out of missing, and of the
// folders that are to be made. It follows no symlink, and leaves none where a folder belongs.
func (c *keptCopy) sweep(folder string, missing map[string]source, folders map[string]bool) error {
	delete(folders, folder)
	entries, err := os.ReadDir(c.path(folder))
	if err != nil {
		return err
	}

	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, err := entry.Info()
		if err != nil {
			return err
		}

		from, isWanted := missing[name]
		switch {
		case info.IsDir() && folders[name]:
			err = c.sweepFolder(name, info, missing, folders)
		case isWanted && c.Files[name] == heldFile{ID: from.id, Stamp: stampOf(info)}:
			delete(missing, name)
		default:
			err = fsx.RemoveScratch(c.path(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *keptCopy) sweepFolder(
	name string,
	info fs.FileInfo,
	missing map[string]source,
	folders map[string]bool,
) error {
	if info.Mode().Perm() != folderPerm {
		if err := os.Chmod(c.path(name), folderPerm); err != nil {
			return err
		}
	}
	return c.sweep(name, missing, folders)
}

// stampAll enters files in the inventory. It then lets the clock that stamps files move on, so that a guard's first
// write changes a stamp.
func (c *keptCopy) stampAll(written map[string]source) error {
	for file, from := range written {
		info, err := os.Lstat(c.path(file))
		if fsx.Missing(err) && from.disk != "" { // its original went meanwhile
			continue
		}
		if err != nil {
			return err
		}
		c.Files[file] = heldFile{ID: from.id, Stamp: stampOf(info)}
	}

	if len(written) > 0 {
		const longestTick = 10 * time.Millisecond
		time.Sleep(longestTick)
	}
	return nil
}
