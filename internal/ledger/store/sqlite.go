package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

//go:embed sqlite/*.sql
var sqliteMigrations embed.FS

// The ways to open a file, as the driver spells them.
const (
	modeReadWrite = "mode=rw"
	modeReadOnly  = "mode=ro&immutable=1"
	modeCreate    = "mode=rwc&_pragma=journal_mode(wal)"
)

// sqlite is the engine for a file.
type sqlite struct {
	path string
	db   *sql.DB
	idle chan *sqliteConn // holds at most one
}

// Exists reports whether dir holds a store.
func Exists(dir string) bool {
	_, err := os.Stat(statedir.Store(dir).Database())
	return !fsx.Missing(err)
}

// Open opens the store in dir and brings it to the current format.
func Open(ctx context.Context, dir string) (*Store, error) {
	if !Exists(dir) {
		return nil, fault.New(fault.NotInitialised, "Belay is not set up in this repository").
			WithHint("Run `belay init`.")
	}

	path := statedir.Store(dir).Database()
	s, err := openSQLite(ctx, path, modeReadWrite, "")
	if fault.Is(err, fault.ReadOnly) || fault.Is(err, fault.DiskFull) {
		return openUnwritable(ctx, path, err)
	}
	return s, err
}

// openUnwritable opens a store beside which nothing can be written, as even a reader needs to. Without a write-ahead
// log the file alone is the whole store, so it can still be read. Otherwise it returns why.
func openUnwritable(ctx context.Context, path string, why error) (*Store, error) {
	wal, err := os.Stat(path + "-wal")
	if err == nil && wal.Size() > 0 {
		return nil, why
	}

	s, err := openSQLite(ctx, path, modeReadOnly, "")
	if err != nil {
		return nil, why
	}
	s.unwritable = why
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

	s, err := openSQLite(ctx, temp, modeCreate, project)
	if err != nil {
		return err
	}
	// Closing would move the write-ahead log into the file too, but hides a failure to.
	err = s.engine.explain(s.engine.scrub(ctx))
	if err := errors.Join(err, s.Close()); err != nil {
		return err
	}

	if err := os.Rename(temp, path); err != nil {
		return err
	}
	if err := fsx.SyncDir(dir); err != nil {
		return err
	}
	return fsx.SyncDir(filepath.Dir(dir))
}

// Scratch returns an empty store in a temporary folder, and the function that removes it.
func Scratch(ctx context.Context, project string) (s *Store, discard func(), err error) {
	dir, err := os.MkdirTemp("", "belay-scratch-")
	if err != nil {
		return nil, nil, err
	}
	s, err = openSQLite(ctx, statedir.Store(dir).Database(), modeCreate, project)
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}

	discard = func() {
		_ = s.Close()
		_ = os.RemoveAll(dir) // the system clears what stays
	}
	return s, discard, nil
}

func openSQLite(ctx context.Context, path, mode, newProject string) (*Store, error) {
	// On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore fullfsync.
	const durable = "_pragma=synchronous(full)&_pragma=fullfsync(on)"

	options := fmt.Sprintf("_pragma=busy_timeout(%d)&%s&%s", LockWait.Milliseconds(), durable, mode)
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: options}
	db, err := driver.Open(name.String(), func(conn *sqlite3.Conn) error {
		if err := planOnce(conn); err != nil || mode != modeReadWrite {
			return err
		}
		return keepLogFiles(conn)
	})
	if err != nil {
		return nil, err
	}

	s := &Store{engine: sqlite{path: path, db: db, idle: make(chan *sqliteConn, 1)}}
	if mode == modeReadOnly {
		err = s.readUnmigrated(ctx)
	} else {
		err = s.migrate(ctx, newProject)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// planOnce has SQLite plan a query without a look at its arguments. It would otherwise prepare each one that tests a
// kind or a status a second time, to see whether a partial index fits. A query that needs such an index spells its value.
func planOnce(conn *sqlite3.Conn) error {
	_, err := conn.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
	return err
}

// keepLogFiles has the last connection empty the write-ahead log, and not delete it with its index. Making and deleting
// those two files is 3% of a command that reads.
func keepLogFiles(conn *sqlite3.Conn) error {
	if _, err := conn.FileControl("main", sqlite3.FCNTL_PERSIST_WAL, true); err != nil {
		return err
	}
	return conn.Exec("PRAGMA journal_size_limit = 67108864") // without a limit, it would not be emptied
}

func removeSQLite(dir string) error {
	path := statedir.Store(dir).Database()
	return removeAll(path, path+"-wal", path+"-shm")
}

func removeAll(names ...string) error {
	var errs []error
	for _, name := range names {
		errs = append(errs, os.RemoveAll(name))
	}
	return errors.Join(errs...)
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
	d.releaseIdle()
	if _, err := d.db.ExecContext(ctx, "VACUUM"); err != nil {
		return err
	}
	return d.checkpoint(ctx)
}

// checkpoint moves all of the write-ahead log into the file, and empties it.
func (d sqlite) checkpoint(ctx context.Context) error {
	d.releaseIdle()
	var busy, frames, moved int
	err := d.db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
	if err != nil {
		return err
	}
	if busy != 0 {
		return lockTimedOut()
	}
	return nil
}

func (d sqlite) close() error {
	d.releaseIdle()
	return d.db.Close()
}
