// Package fsx holds durable writes, file locks and the rules for safe paths.
package fsx

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Create writes a new file with exactly the given mode and syncs it. After a failure, there is no file.
func Create(path string, mode fs.FileMode, write func(io.Writer) error) error {
	f, err := createNew(path)
	if err != nil {
		return err
	}

	err = fill(f, mode, write)
	if err == nil {
		err = f.Sync()
	}
	err = errors.Join(err, f.Close())
	if err != nil {
		_ = os.Remove(path) // the first failure is the one to report
	}
	return err
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noPolling, 0o600)
}

func fill(f *os.File, mode fs.FileMode, write func(io.Writer) error) error {
	if err := write(f); err != nil {
		return err
	}
	return f.Chmod(mode)
}

// Bytes adapts data for Create and Replace.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Save replaces a file so that a crash leaves the old one or the new one. It writes through a symlink and keeps an
// existing file's mode.
func Save(path string, data []byte) error { return Replace(path, 0o644, Bytes(data)) }

// Replace is Save for a file that is written in pieces, with the mode that a new one gets.
func Replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}

	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temp := filepath.Join(dir, ".belay-"+rand.Text())
	if err := Create(temp, mode, write); err != nil {
		return err
	}

	if err := os.Rename(temp, path); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return SyncDir(dir)
}

// Mkdir makes a folder, if it is not there, and makes its name durable.
func Mkdir(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return SyncDir(filepath.Dir(dir))
}

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // folders cannot be synced there
	}

	f, err := Open(dir)
	if err != nil {
		return err
	}
	err = f.Sync()
	return errors.Join(err, f.Close())
}
