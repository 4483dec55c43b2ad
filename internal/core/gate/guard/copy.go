package guard

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Copy is a scratch copy of a worktree, without .git. It shares no file with the original, so nothing that a guard
// writes in it can reach the user's tree.
type Copy struct {
	repo   git.Repo
	dir    string
	root   *os.Root // of the copied tree, which no symlink can lead out of
	copied copiedFiles
}

// copiedFiles holds what each original looked like when it was copied, by its name under the root.
type copiedFiles map[string]fs.FileInfo

// NewCopy returns an empty copy, which the caller removes.
func NewCopy(repo git.Repo) (*Copy, error) {
	dir, err := os.MkdirTemp("", "belay-guard-")
	if err != nil {
		return nil, err
	}

	c := &Copy{repo: repo, dir: dir, copied: copiedFiles{}}
	if err := c.open(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return c, nil
}

func (c *Copy) open() error {
	for _, folder := range []string{c.treeDir(), c.homeDir(), c.tempDir()} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
	}

	var err error
	c.root, err = os.OpenRoot(c.treeDir())
	return err
}

// treeDir keeps the name of the worktree's folder, which some tools take for the project's.
func (c *Copy) treeDir() string { return filepath.Join(c.dir, "work", filepath.Base(c.repo.Root)) }

func (c *Copy) homeDir() string { return filepath.Join(c.dir, "home") }

func (c *Copy) tempDir() string { return filepath.Join(c.dir, "tmp") }

// Checkout makes an empty copy hold a commit's files.
func (c *Copy) Checkout(ctx context.Context, commit string) error {
	return c.repo.Export(ctx, commit, c.treeDir())
}

// apply makes the copy the tree as it would be after the steps.
func (c *Copy) apply(steps []tree.Step) error {
	for _, s := range steps {
		if err := c.put(filepath.FromSlash(s.Path), s.After); err != nil {
			return err
		}
	}
	return nil
}

// put gives a name in the copy this version, which may be no file.
func (c *Copy) put(name string, file tree.File) error {
	switch {
	case !file.Exists():
		return c.removeFile(name)
	case file.Mode == git.Symlink:
		return c.link(name, string(file.Data))
	case file.Mode == git.Submodule: // it has no bytes to write
		return nil
	}

	perm, err := tree.Perm(file.Image)
	if err != nil {
		return err
	}
	return c.write(name, perm, bytes.NewReader(file.Data))
}

// removeFile leaves a folder, which other steps may have put in the file's place.
func (c *Copy) removeFile(name string) error {
	info, err := c.root.Lstat(name)
	if err != nil || info.IsDir() {
		return nil
	}
	return c.root.Remove(name)
}

func (c *Copy) write(name string, perm fs.FileMode, content io.Reader) error {
	if err := c.makeRoom(name); err != nil {
		return err
	}

	f, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()

	if _, err := io.Copy(f, content); err != nil {
		return err
	}
	if err := f.Chmod(perm); err != nil {
		return err
	}
	return f.Close()
}

func (c *Copy) link(name, target string) error {
	if err := c.makeRoom(name); err != nil {
		return err
	}
	return c.root.Symlink(linkTarget(c.repo.Root, name, target), name)
}

// linkTarget returns a symlink's target in the copy. One that leads into the worktree leads into the copy instead, and
// one that leaves it still finds its target.
func linkTarget(root, name, target string) string {
	dir := filepath.Join(root, filepath.Dir(name))
	absolute := target
	if !filepath.IsAbs(target) {
		absolute = filepath.Join(dir, target)
	}
	if !fsx.Inside(root, absolute) {
		return absolute
	}

	relative, err := filepath.Rel(dir, absolute)
	if err != nil {
		return target
	}
	return relative
}

// makeRoom makes a name's folder, and removes whatever has that name.
func (c *Copy) makeRoom(name string) error {
	if err := c.root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return c.root.RemoveAll(name)
}

// Remove deletes the copy.
func (c *Copy) Remove() error {
	_ = c.root.Close() // it is only a handle on the folder
	return fsx.RemoveScratch(c.dir)
}
