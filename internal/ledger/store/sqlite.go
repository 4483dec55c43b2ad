package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"syscall"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

//go:embed sqlite/*.sql
var sqliteMigrations embed.FS

type sqlite struct {
	path string
	db   *sql.DB
}

// Exists reports whether dir holds a store.
func Exists(dir string) bool {
	_, err := os.Stat(statedir.Store(dir).Database())
	return !fsx.Missing(err)
}

// Open opens the store in dir and brings it to the current format.
func Open(ctx context.Context, dir string) (*Store, error) {
	path := statedir.Store(dir).Database()
	if !Exists(dir) {
		return nil, fault.New(fault.NotInitialised, "Belay is not set up in this repository").WithHint("Run `belay init`.")
	}
	s, err := openSQLite(ctx, path, "mode=rw", "")
	if !fault.Is(err, fault.ReadOnly) && !fault.Is(err, fault.DiskFull) {
		return s, err
	}
	// Even a reader needs to write beside the file. Without a write-ahead log
	// the file alone is the whole store, so it can still be read.
	if wal, statErr := os.Stat(path + "-wal"); statErr == nil && wal.Size() > 0 {
		return nil, err
	}
	s, readErr := openSQLite(ctx, path, "mode=ro&immutable=1", "")
	if readErr != nil {
		return nil, err
	}
	s.unwritable = err
	return s, nil
}

// Create makes a store for the project in dir, which must have none. The file
// gets its name only once it is whole. The caller keeps creators apart.
func Create(ctx context.Context, dir, project string) error {
	path := statedir.Store(dir).Database()
	temp := path + ".new"
	if err := removeAll(temp, temp+"-journal", temp+"-wal", temp+"-shm", path+"-wal", path+"-shm"); err != nil {
		return err
	}
	s, err := openSQLite(ctx, temp, "mode=rwc&_pragma=journal_mode(wal)", project)
	if err != nil {
		return err
	}
	// Closing would move the log into the file too, but hides a failure to.
	if err := errors.Join(s.engine.explain(s.engine.scrub(ctx)), s.Close()); err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		return err
	}
	return errors.Join(fsx.SyncDir(dir), fsx.SyncDir(filepath.Dir(dir)))
}

func removeAll(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(name))
	}
	return err
}

func removeSQLite(dir string) error {
	path := statedir.Store(dir).Database()
	return removeAll(path, path+"-wal", path+"-shm")
}

// Scratch returns an empty store in a temporary folder, and the function that removes it.
func Scratch(ctx context.Context, project string) (s *Store, discard func(), err error) {
	dir, err := os.MkdirTemp("", "belay-scratch-")
	if err != nil {
		return nil, nil, err
	}
	if s, err = openSQLite(ctx, statedir.Store(dir).Database(), "mode=rwc&_pragma=journal_mode(wal)", project); err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s, func() { _, _ = s.Close(), os.RemoveAll(dir) }, nil // the system clears what stays
}

func openSQLite(ctx context.Context, path, options, newProject string) (*Store, error) {
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: fmt.Sprintf(
		"_pragma=busy_timeout(%d)&_pragma=synchronous(full)&%s", LockWait.Milliseconds(), options)}
	db, err := driver.Open(name.String())
	if err != nil {
		return nil, err
	}
	s := &Store{engine: sqlite{path, db}}
	if err := s.migrate(ctx, newProject); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (sqlite) migrations() []string { return readMigrations(sqliteMigrations, "sqlite") }

func (sqlite) format(tx *Tx) (int, error) { return One[int](tx, "PRAGMA user_version") }

func (sqlite) setFormat(tx *Tx, format int) error {
	return tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", format))
}

func (sqlite) integrity(tx *Tx) ([]string, error) {
	return Column[string](tx, "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'")
}

func (d sqlite) scrub(ctx context.Context) error {
	if _, err := d.db.ExecContext(ctx, "VACUUM"); err != nil {
		return err
	}
	var busy, frames, moved int
	if err := d.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil || busy == 0 {
		return err
	}
	return lockedOut()
}

func (d sqlite) close() error { return d.db.Close() }

func (d sqlite) explain(err error) error {
	var code sqlite3.ErrorCode
	if !errors.As(err, &code) {
		return err
	}
	cause := fmt.Errorf("the store at %s: %w", d.path, err)
	if code == sqlite3.IOERR || code == sqlite3.CANTOPEN {
		if why := probe(filepath.Dir(d.path)); why != nil {
			err, cause = why, fmt.Errorf("the store at %s: %w", d.path, errors.Unwrap(why))
		}
	}
	switch {
	case code == sqlite3.BUSY, code == sqlite3.LOCKED:
		return lockedOut()
	case code == sqlite3.FULL, errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fault.NoSpace(cause)
	case code == sqlite3.READONLY, code == sqlite3.PERM, errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return fault.NoAccess(cause)
	case code == sqlite3.CORRUPT, code == sqlite3.NOTADB:
		return fault.New(fault.Damaged, "%v", cause).WithHint("Keep a copy of that folder, then run `belay doctor`.")
	case code == sqlite3.INTERRUPT:
		return context.Canceled
	default:
		return fault.New(fault.IO, "%v", cause).WithHint("Check the disk's free space and the folder's permissions, then run `belay doctor`.")
	}
}

// probe tries a small write in dir, since SQLite does not always pass on why its own failed.
func probe(dir string) error {
	f, err := os.CreateTemp(dir, "probe-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	_, err = f.Write(make([]byte, 64<<10))
	return err
}
