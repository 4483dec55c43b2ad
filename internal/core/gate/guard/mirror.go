package guard

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Mirror makes the copy hold the files that git tracks or does not ignore. A second call copies only what has changed,
// so it is cheap enough to make under a lock.
func (c *Copy) Mirror(ctx context.Context) error {
	paths, err := c.repo.Files(ctx, ".")
	if err != nil {
		return err
	}

	earlier := c.copied
	c.copied = make(copiedFiles, len(paths))
	for _, path := range paths {
		name := filepath.FromSlash(path)
		if c.copied.hasAncestorOf(name) { // git still tracks the files of a folder that has become a symlink
			continue
		}
		if err := c.copyAll(ctx, name, earlier); err != nil {
			return err
		}
	}

	for name := range earlier {
		_, stays := c.copied[name]
		wentWithItsFolder := c.copied.hasAncestorOf(name)
		if stays || wentWithItsFolder {
			continue
		}
		if err := c.root.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}

// hasAncestorOf reports whether a file or a symlink was copied where a name needs a folder.
func (files copiedFiles) hasAncestorOf(name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if _, ok := files[dir]; ok {
			return true
		}
	}
	return false
}

// include adds ignored files or folders. One that is not there is left out.
func (c *Copy) include(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if err := c.copyAll(ctx, filepath.FromSlash(path), c.copied); err != nil {
			return err
		}
	}
	return nil
}

// copyAll copies a file or a folder, apart from what is as it was when it was copied earlier.
func (c *Copy) copyAll(ctx context.Context, top string, earlier copiedFiles) error {
	return filepath.Walk(filepath.Join(c.repo.Root, top), func(source string, info fs.FileInfo, err error) error {
		if fsx.Missing(err) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}

		name := strings.TrimPrefix(source, c.repo.Root+string(filepath.Separator))
		isGits := info.Name() == ".git"
		if info.IsDir() {
			if isGits || name == top && c.isWorktree(source) {
				return filepath.SkipDir
			}
			return nil
		}
		if isGits {
			return nil
		}

		if !isUnchanged(earlier[name], info) {
			if err := c.copyFile(source, name, info); err != nil {
				return err
			}
		}
		c.copied[name] = info
		return nil
	})
}

func isUnchanged(was, now fs.FileInfo) bool {
	return was != nil &&
		os.SameFile(was, now) &&
		was.Mode() == now.Mode() &&
		was.Size() == now.Size() &&
		was.ModTime().Equal(now.ModTime())
}

// isWorktree finds this repository's other worktrees, which harnesses put inside the first.
func (c *Copy) isWorktree(dir string) bool {
	other, err := git.Find(dir)
	return err == nil && other.Root == dir && other.CommonDir == c.repo.CommonDir
}

// copyFile copies a regular file or a symlink. An original that has gone meanwhile is left out, but a failure to write
// never is: the guards would judge another tree.
func (c *Copy) copyFile(source, name string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		return c.copySymlink(source, name)
	}
	if !info.Mode().IsRegular() {
		return nil
	}

	f, err := os.Open(source)
	if fsx.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()

	if err := c.write(name, info.Mode().Perm(), f); err != nil {
		return err
	}
	// With the times kept, a build tool sees only the change as new.
	return c.root.Chtimes(name, info.ModTime(), info.ModTime())
}

func (c *Copy) copySymlink(source, name string) error {
	target, err := os.Readlink(source)
	if fsx.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	return c.link(name, target)
}
