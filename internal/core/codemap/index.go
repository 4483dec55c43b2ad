package codemap

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// index is a worktree's open map.
type index struct {
	db *sql.DB
}

// entry is what the map knows of one file.
type entry struct {
	path        string
	stamp       string // differs once the file has changed
	size        int
	symbolCount int
	fault       string       // why some or all of its symbols are missing
	parsed      symbols.File // only in an entry that is about to be saved
}

// openIndex opens a worktree's map, or creates it. A damaged one is replaced by an empty one.
func openIndex(ctx context.Context, repo git.Repo) (index, error) {
	name := statedir.Of(repo).CodeMap(repo.Worktree)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return index{}, err
	}

	db, err := openDatabase(ctx, name)
	if isDamaged(err) {
		_ = os.Remove(name) // if it stays, the second try fails like the first
		db, err = openDatabase(ctx, name)
	}
	if err != nil {
		return index{}, fault.New(fault.IO, "the code map at %s: %v", name, err)
	}
	return index{db: db}, nil
}

func isDamaged(err error) bool {
	return errors.Is(err, sqlite3.NOTADB) || errors.Is(err, sqlite3.CORRUPT)
}

func openDatabase(ctx context.Context, name string) (*sql.DB, error) {
	// Another process holds the lock for as long as it parses, which is long for a large repository's first map.
	const lockWait = 10 * store.LockWait

	address := url.URL{
		Scheme:   "file",
		OmitHost: true,
		Path:     filepath.ToSlash(name),
		RawQuery: fmt.Sprintf("_txlock=immediate&_pragma=busy_timeout(%d)", lockWait.Milliseconds()),
	}
	db, err := driver.Open(address.String())
	if err != nil {
		return nil, err
	}

	if err := createTables(ctx, db); err != nil {
		_ = db.Close() // nothing was written
		return nil, err
	}
	return db, nil
}

// openFreshIndex opens the map and brings it up to date. If that fails, the map is used as it is, with a warning.
func openFreshIndex(ctx context.Context, repo git.Repo, console *workspace.Console) (index, error) {
	x, err := openIndex(ctx, repo)
	if err != nil {
		return index{}, err
	}

	const dryRun = false
	if _, err := x.refresh(ctx, repo, console, dryRun); err != nil {
		console.Warn("the map may be out of date: %v", err)
	}
	return x, nil
}

func (x index) close() {
	_ = x.db.Close() // what was committed is in the file already
}
