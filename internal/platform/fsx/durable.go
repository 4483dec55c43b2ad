// Package fsx holds durable writes, file locks and the rules for safe paths.
package fsx

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// plainFile means nothing to a file or folder. It spares the five system calls
// with which Go would otherwise find out that they cannot be polled.
const plainFile = syscall.O_NONBLOCK

// Open opens a regular file or a folder for reading.
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|plainFile, 0) }

// Read returns the bytes of a regular file whose size is known, though it may have changed since.
func Read(path string, size int64) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(f)
	return data.Bytes(), err
}

// Create writes a new file with exactly the given mode and syncs it.
func Create(path string, mode fs.FileMode, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|plainFile, 0o600)
	if err != nil {
		return err
	}
	if err = write(f); err == nil {
		err = errors.Join(f.Chmod(mode), f.Sync())
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(path) // the first failure is the one to report
	}
	return err
}

// Bytes adapts data for Create.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Save replaces a file so that a crash leaves the old one or the new one. It
// writes through a symlink and keeps an existing file's mode.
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

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // folders cannot be synced there
	}
	f, err := Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Sum returns the SHA-256 of data in hex.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// SumFile returns the SHA-256 of a regular file in hex, or "" if there is no
// such file at path.
func SumFile(path string) (string, error) {
	info, err := os.Lstat(path)
	if Missing(err) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return SumOf(path, info.Size())
}

// SumOf is SumFile for a file that is known to be regular, and of about this size.
func SumOf(path string, size int64) (string, error) {
	f, err := Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	// A limit that is never reached keeps the file from choosing its own, larger buffer.
	_, err = io.CopyBuffer(h, io.LimitReader(f, math.MaxInt64), make([]byte, min(size+1, 64<<10)))
	return hex.EncodeToString(h.Sum(nil)), err
}

// Mkdir makes a folder, if it is not there, and makes its name durable.
func Mkdir(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if err == nil {
		return SyncDir(filepath.Dir(dir))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
