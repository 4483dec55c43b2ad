package fsx

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Missing reports whether err means that nothing is at a path.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Exists reports whether something has a name, if only a broken symlink.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// IsFolder reports whether a name leads to a folder, through any symlinks.
func IsFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// Inside reports whether path is dir or lies under it. It compares names only, so resolve symlinks first.
func Inside(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Resolve follows the symlinks in an absolute name, also where it or their targets do not exist yet.
func Resolve(name string) string {
	const maxLinks = 40

	links := 0
	missing := "" // the end of the name, which does not exist
	for links < maxLinks && !isRoot(name) {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			return filepath.Join(resolved, missing)
		}

		target, err := os.Readlink(name)
		if err != nil { // it is no link, so go on with its folder
			missing = filepath.Join(filepath.Base(name), missing)
			name = filepath.Dir(name)
			continue
		}

		links++
		if !filepath.IsAbs(target) {
			target = filepath.Join(Resolve(filepath.Dir(name)), target)
		}
		name = target
	}
	return filepath.Join(name, missing)
}

func isRoot(name string) bool { return name == filepath.Dir(name) }

// Absolute names a path from a folder, which may itself be relative.
func Absolute(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}

	absolute, err := filepath.Abs(path)
	if err != nil { // the working folder is gone
		return path
	}
	return absolute
}
