// Package kv keeps typed tables in one local file, for state that every hook
// reads and writes.
//
// It is bbolt and not a second SQLite database because a process pays for each
// opening: a durable write takes about 0.4 ms of CPU here, and 2 ms there.
// The file is open only during a transaction, so keep each one short.
package kv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

const (
	lockWait = 30 * time.Second
	growth   = 256 << 10 // bytes by which the file grows
)

// DB names a database's file. The first write makes it, in a folder that only its owner can enter.
type DB string

// Tx is one transaction.
type Tx struct {
	bolt *bolt.Tx // nil if there is no file yet
}

// View reads from one snapshot. A database without a file is empty.
func (db DB) View(ctx context.Context, fn func(*Tx) error) error {
	if _, err := os.Stat(string(db)); fsx.Missing(err) {
		return fn(&Tx{})
	}

	unlock, err := db.lock(ctx, fsx.Shared)
	if err != nil {
		return err
	}
	defer unlock()

	file, err := bolt.Open(string(db), 0o600, &bolt.Options{ReadOnly: true, NoStatistics: true})
	if isUnreadable(err) { // the next writer sets it aside
		return fn(&Tx{})
	}
	if err != nil {
		return err
	}
	defer file.Close()

	return db.catchingDamage(file.View, fn)
}

// Update writes all that fn does or nothing. When it returns nil, the write is durable.
func (db DB) Update(ctx context.Context, fn func(*Tx) error) error {
	if err := failpoint.Hit("write:" + filepath.Base(string(db))); err != nil {
		return fault.NoSpace(err)
	}
	return db.withWritableFile(ctx, func(file *bolt.DB) error { return db.catchingDamage(file.Update, fn) })
}

// Compact rewrites the file without its free pages, which may still hold deleted values.
func (db DB) Compact(ctx context.Context) error {
	const txSize = 16 << 20
	if db.Size() == 0 {
		return nil
	}
	return db.withWritableFile(ctx, func(file *bolt.DB) error {
		return db.replace(func(fresh *bolt.DB) error { return bolt.Compact(fresh, file, txSize) })
	})
}

// Size returns the size of the file, or 0 if there is none.
func (db DB) Size() int64 {
	info, err := os.Stat(string(db))
	if err != nil {
		return 0
	}
	return info.Size()
}

// SetAside returns the name to which the file is moved if it cannot be opened any more.
func (db DB) SetAside() string { return string(db) + ".damaged" }

// Used returns how many bytes of the file were in use when a writing transaction began.
func (tx *Tx) Used() int64 {
	file := tx.bolt.DB()
	free := file.Stats().FreePageN * file.Info().PageSize
	return tx.bolt.Size() - int64(free)
}

// lock comes before bbolt's own, for which a process would poll every 50 ms.
func (db DB) lock(ctx context.Context, mode fsx.LockMode) (unlock func(), err error) {
	return fsx.Await(ctx, string(db)+".lock", mode, lockWait)
}

// withWritableFile runs fn on the open file, and keeps every other process out meanwhile.
func (db DB) withWritableFile(ctx context.Context, fn func(*bolt.DB) error) error {
	if err := os.MkdirAll(filepath.Dir(string(db)), 0o700); err != nil {
		return err
	}

	unlock, err := db.lock(ctx, fsx.Exclusive)
	if err != nil {
		return err
	}
	defer unlock()

	file, err := db.open()
	if err != nil {
		return err
	}
	defer file.Close()

	file.AllocSize = growth
	return fn(file)
}

// open opens the file for writing. It begins a new one if there is none, or if the old one cannot be read.
func (db DB) open() (*bolt.DB, error) {
	if db.Size() > 0 {
		file, err := bolt.Open(string(db), 0o600, nil)
		if !isUnreadable(err) {
			return file, err
		}
		if err := os.Rename(string(db), db.SetAside()); err != nil {
			return nil, err
		}
	}

	if err := db.replace(func(*bolt.DB) error { return nil }); err != nil {
		return nil, err
	}
	return bolt.Open(string(db), 0o600, nil)
}

// replace gives a new file the database's name, once that file is whole.
func (db DB) replace(fill func(*bolt.DB) error) error {
	temp := string(db) + ".new"
	if err := os.RemoveAll(temp); err != nil {
		return err
	}
	defer os.Remove(temp)

	if err := createFile(temp, fill); err != nil {
		return err
	}
	if err := os.Rename(temp, string(db)); err != nil {
		return err
	}

	dir := filepath.Dir(string(db))
	if err := fsx.SyncDir(dir); err != nil {
		return err
	}
	return fsx.SyncDir(filepath.Dir(dir)) // the folder may be new too
}

func createFile(name string, fill func(*bolt.DB) error) error {
	file, err := bolt.Open(name, 0o600, nil)
	if err != nil {
		return err
	}

	file.AllocSize = growth
	err = fill(file)
	return errors.Join(err, file.Close())
}

// isUnreadable reports whether an error of bolt.Open means that the file is damaged.
func isUnreadable(err error) bool {
	if err == nil {
		return false
	}
	isCutShort := strings.Contains(err.Error(), "file size too small") // bbolt has no name for that
	return isCutShort || errors.Is(err, bolterrors.ErrInvalid) || errors.Is(err, bolterrors.ErrChecksum)
}

// catchingDamage runs a transaction, and turns a damaged page, at which bbolt panics, into an error.
func (db DB) catchingDamage(transact func(func(*bolt.Tx) error) error, fn func(*Tx) error) (err error) {
	before := debug.SetPanicOnFault(true) // the file is mapped, so a bad page number is a bad address
	defer debug.SetPanicOnFault(before)

	defer func() {
		if cause := recover(); cause != nil {
			err = db.damaged(fmt.Errorf("%v", cause))
		}
	}()

	return transact(func(tx *bolt.Tx) error { return fn(&Tx{bolt: tx}) })
}

func (db DB) damaged(cause error) error {
	return fault.New(fault.Damaged, "%s is damaged: %v", string(db), cause).
		WithHint("A person can move that file aside. Belay then begins a new one.")
}
