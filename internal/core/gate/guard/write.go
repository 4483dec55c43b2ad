package guard

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// write makes files whose names are free, in folders that exist.
func (c *keptCopy) write(ctx context.Context, files map[string]source) error {
	fromGit := map[*checkout][]string{}
	for file, from := range files {
		err := ctx.Err()
		switch {
		case err != nil:
		case from.commit != nil:
			fromGit[from.commit] = append(fromGit[from.commit], file)
		case from.file != nil:
			err = c.put(file, *from.file)
		default:
			err = c.copyFile(file, from.disk)
		}
		if err != nil {
			return err
		}
	}

	for from, files := range fromGit {
		if err := c.export(ctx, from, files); err != nil {
			return err
		}
	}
	return nil
}

// export has git write the files, so that they pass its filters as in any checkout.
func (c *keptCopy) export(ctx context.Context, from *checkout, files []string) error {
	inCommit := make([]string, len(files))
	for i, file := range files {
		inCommit[i] = strings.TrimPrefix(file, from.folder+"/")
	}
	if err := from.repo.Export(ctx, from.commit, c.path(from.folder), inCommit); err != nil {
		return err
	}

	for _, file := range files {
		target, err := os.Readlink(c.path(file))
		if err != nil { // it is no symlink
			continue
		}
		if err := os.Remove(c.path(file)); err != nil {
			return err
		}
		if err := c.link(file, target); err != nil {
			return err
		}
	}
	return nil
}

func (c *keptCopy) put(file string, version tree.File) error {
	if version.Mode == git.Symlink {
		return c.link(file, string(version.Data))
	}

	perm, err := tree.Perm(version.Image)
	if err != nil {
		return err
	}
	return c.create(file, perm, bytes.NewReader(version.Data))
}

// copyFile copies a regular file or a symlink. An original that has gone meanwhile is left out, but a failure to write
// never is: the guards would judge another tree.
func (c *keptCopy) copyFile(file, original string) error {
	if target, err := os.Readlink(original); err == nil {
		return c.link(file, target)
	}

	f, err := os.Open(original)
	if fsx.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer f.Close()

	info, err := f.Stat()
	if err != nil {
		return err
	}
	var content io.Reader = f
	if mayNameWorktree(file, info.Size()) {
		data, err := io.ReadAll(f)
		if err != nil {
			return err
		}
		content = bytes.NewReader(c.relocated(data))
	}

	if err := c.create(file, info.Mode().Perm(), content); err != nil {
		return err
	}
	// With its time kept, what was compiled from it and lies beside it stays valid.
	return os.Chtimes(c.path(file), info.ModTime(), info.ModTime())
}

func (c *keptCopy) create(file string, perm fs.FileMode, content io.Reader) error {
	f, err := os.OpenFile(c.path(file), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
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

func (c *keptCopy) link(file, target string) error {
	return os.Symlink(linkTarget(c.repo.Root, file, target), c.path(file))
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
