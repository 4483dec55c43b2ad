package fsx

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// Clone makes a new file with the content, the permissions and the time of a regular one, which info describes. The two
// share their blocks where the file system can do that. Writing to one never changes the other.
func Clone(from, to string, info fs.FileInfo) error {
	if err := cloneBlocks(from, to); err != nil {
		if err := copyContent(from, to); err != nil {
			return err
		}
	}

	if err := os.Chmod(to, info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}

func copyContent(from, to string) error {
	source, err := Open(from)
	if err != nil {
		return err
	}
	defer source.Close()

	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noPolling, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
