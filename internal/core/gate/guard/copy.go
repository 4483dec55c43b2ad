package guard

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Copy is a scratch copy of a worktree, without .git. It shares no file with
// the original, so nothing that a guard writes in it can reach the user's tree.
type Copy struct {
	repo   git.Repo
	dir    string
	root   *os.Root // of the copied tree, which no symlink can lead out of
	copied map[string]fs.FileInfo
}

// NewCopy returns an empty copy, which the caller removes.
func NewCopy(repo git.Repo) (*Copy, error) {
	dir, err := os.MkdirTemp("", "belay-guard-")
	if err != nil {
		return nil, err
	}
	c := &Copy{repo: repo, dir: dir}
	for _, folder := range []string{c.tree(), c.home(), c.temp()} {
		err = errors.Join(err, os.MkdirAll(folder, 0o700))
	}
	if err == nil {
		c.root, err = os.OpenRoot(c.tree())
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return c, nil
}

// The tree keeps its folder's name, which some tools take for the project's.
func (c *Copy) tree() string { return filepath.Join(c.dir, "work", filepath.Base(c.repo.Root)) }

func (c *Copy) home() string { return filepath.Join(c.dir, "home") }

func (c *Copy) temp() string { return filepath.Join(c.dir, "tmp") }

// Mirror makes the copy hold the files that git tracks or does not ignore. A
// second call copies only what has changed, so it is cheap enough to make under a lock.
func (c *Copy) Mirror(ctx context.Context) error {
	paths, err := c.repo.Files(ctx, ".")
	if err != nil {
		return err
	}
	earlier := c.copied
	c.copied = make(map[string]fs.FileInfo, len(paths))
	for _, path := range paths {
		if err := c.take(ctx, filepath.FromSlash(path), earlier); err != nil {
			return err
		}
	}
	for name := range earlier {
		if c.copied[name] == nil {
			err = errors.Join(err, c.root.RemoveAll(name))
		}
	}
	return err
}

// Checkout makes an empty copy hold a commit's files instead.
func (c *Copy) Checkout(ctx context.Context, commit string) error {
	c.copied = map[string]fs.FileInfo{}
	return c.repo.Export(ctx, commit, c.tree())
}

// include adds ignored files or folders. One that is not there is left out.
func (c *Copy) include(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if err := c.take(ctx, filepath.FromSlash(path), c.copied); err != nil {
			return err
		}
	}
	return nil
}

// take copies a file or a folder, apart from what is as it was.
func (c *Copy) take(ctx context.Context, top string, earlier map[string]fs.FileInfo) error {
	return filepath.Walk(filepath.Join(c.repo.Root, top), func(source string, info fs.FileInfo, err error) error {
		name := strings.TrimPrefix(source, c.repo.Root+string(filepath.Separator))
		switch was := earlier[name]; {
		case fsx.Missing(err):
			return nil
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case info.IsDir() && (info.Name() == ".git" || name == top && c.isWorktree(source)):
			return filepath.SkipDir
		case info.IsDir(), info.Name() == ".git":
			return nil
		case was == nil || !os.SameFile(was, info) || was.Mode() != info.Mode() || was.Size() != info.Size() || !was.ModTime().Equal(info.ModTime()):
			if err := c.copyFile(source, name, info); err != nil && !fsx.Missing(err) {
				return err
			}
		}
		c.copied[name] = info
		return nil
	})
}

// isWorktree finds this repository's other worktrees, which harnesses put inside the first.
func (c *Copy) isWorktree(dir string) bool {
	other, err := git.Find(dir)
	return err == nil && other.Root == dir && other.CommonDir == c.repo.CommonDir
}

func (c *Copy) copyFile(source, name string, info fs.FileInfo) error {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return c.link(name, target)
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(source)
	if err != nil {
		return err
	}
	defer f.Close()
	// With the times kept, a build tool sees only the change as new.
	return errors.Join(c.write(name, info.Mode().Perm(), f), c.root.Chtimes(name, info.ModTime(), info.ModTime()))
}

// link makes a symlink. One that leads into the worktree leads into the copy
// instead, and one that leaves it still finds its target.
func (c *Copy) link(name, target string) error {
	absolute := target
	if !filepath.IsAbs(target) {
		absolute = filepath.Join(c.repo.Root, filepath.Dir(name), target)
	}
	if !fsx.Inside(c.repo.Root, absolute) {
		target = absolute
	} else if inside, err := filepath.Rel(filepath.Join(c.repo.Root, filepath.Dir(name)), absolute); err == nil {
		target = inside
	}
	return errors.Join(c.clear(name), c.root.Symlink(target, name))
}

func (c *Copy) clear(name string) error {
	return errors.Join(c.root.MkdirAll(filepath.Dir(name), 0o777), c.root.RemoveAll(name))
}

func (c *Copy) write(name string, perm fs.FileMode, content io.Reader) error {
	if err := c.clear(name); err != nil {
		return err
	}
	f, err := c.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Chmod(perm), f.Close())
}

// apply makes the copy the tree as it would be after the steps.
func (c *Copy) apply(steps []tree.Step) (err error) {
	for _, s := range steps {
		name := filepath.FromSlash(s.Path)
		switch perm, special := tree.Perm(s.After.Image); {
		case !s.After.Exists():
			if info, _ := c.root.Lstat(name); info != nil && !info.IsDir() {
				err = errors.Join(err, c.root.Remove(name))
			}
		case s.After.Mode == git.Symlink:
			err = errors.Join(err, c.link(name, string(s.After.Data)))
		case special == nil:
			err = errors.Join(err, c.write(name, perm, bytes.NewReader(s.After.Data)))
		}
	}
	return err
}

// Remove deletes the copy, with the read-only folders that some caches make.
func (c *Copy) Remove() error {
	if c.root.Close() == nil && os.RemoveAll(c.dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(c.dir, func(name string, entry fs.DirEntry, _ error) error { // what it cannot open, RemoveAll reports
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(c.dir)
}
