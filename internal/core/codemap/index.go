package codemap

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// The map is a cache of the worktree, in a file of its own, so it is never synced and never migrated: another layout gets another name.
const layout = `CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, size INTEGER NOT NULL, symbols INTEGER NOT NULL, fault TEXT NOT NULL) WITHOUT ROWID;
	CREATE TABLE IF NOT EXISTS contents (path TEXT PRIMARY KEY, imports TEXT NOT NULL, names TEXT NOT NULL, symbols TEXT NOT NULL)`

// entry is what the map knows of one file.
type entry struct {
	path, stamp string
	size, count int
	fault       string
	symbols.File
}

type index struct {
	*sql.DB
	ctx context.Context
}

func open(ctx context.Context, repo git.Repo) (index, error) {
	name := statedir.Of(repo).CodeMap(repo.Worktree)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return index{}, err
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(name), RawQuery: fmt.Sprintf("_txlock=immediate&_pragma=busy_timeout(%d)", 10*store.LockWait.Milliseconds())}
	for retried := false; ; retried = true {
		db, err := driver.Open(address.String())
		if err != nil {
			return index{}, err
		}
		if _, err = db.ExecContext(ctx, layout); err == nil {
			return index{db, context.WithoutCancel(ctx)}, nil
		}
		if _ = db.Close(); retried || !errors.Is(err, sqlite3.NOTADB) && !errors.Is(err, sqlite3.CORRUPT) || os.Remove(name) != nil {
			return index{}, fault.New(fault.IO, "the code map at %s: %v", name, err)
		}
	}
}

func (x index) each(query string, args, dest []any, visit func()) error {
	rows, err := x.QueryContext(x.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// entries returns every file, without its contents.
func (x index) entries() (map[string]entry, error) {
	var e entry
	all := map[string]entry{}
	return all, x.each("SELECT path, stamp, size, symbols, fault FROM files", nil, []any{&e.path, &e.stamp, &e.size, &e.count, &e.fault}, func() { all[e.path] = e })
}

// save writes entries and drops the files that are gone, all or none.
func (x index) save(fresh <-chan entry, gone []string) error {
	tx, err := x.BeginTx(x.ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit it has nothing to do
	run := func(query string, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(x.ctx, query, args...)
		}
	}
	for e := range fresh {
		var names, rows strings.Builder
		for _, s := range e.Symbols {
			names.WriteString(strings.ToLower(s.Name) + "\n")
			rows.WriteString(s.Name + "\t" + s.In + "\t" + s.Kind + "\t" + strconv.Itoa(s.Line) + "\n")
		}
		run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", e.path, e.stamp, e.size, len(e.Symbols), e.fault)
		run("INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?)", e.path, strings.Join(e.Imports, "\n"), names.String(), rows.String())
	}
	for _, path := range gone {
		run("DELETE FROM files WHERE path = ?", path)
		run("DELETE FROM contents WHERE path = ?", path)
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

// definitions visits the symbols of the files in which some name holds a word, which is in lower case.
func (x index) definitions(word string, visit func(path string, s symbols.Symbol)) error {
	var path, rows string
	return x.each("SELECT path, symbols FROM contents WHERE instr(names, ?) ORDER BY path", []any{word}, []any{&path, &rows}, func() {
		for row := range strings.Lines(rows) {
			if f := strings.Split(strings.TrimSuffix(row, "\n"), "\t"); len(f) == 4 {
				line, _ := strconv.Atoi(f[3]) // save wrote it
				visit(path, symbols.Symbol{Name: f[0], In: f[1], Kind: f[2], Line: line})
			}
		}
	})
}

func (x index) imports() (map[string][]string, error) {
	var path, list string
	all := map[string][]string{}
	return all, x.each("SELECT path, imports FROM contents", nil, []any{&path, &list}, func() { all[path] = strings.Fields(list) })
}

// using opens the map for an action, and first brings it up to date.
func using[In, Out any](run func(*action.Call, index, In) (Out, error)) func(*action.Call, In) (Out, error) {
	return func(c *action.Call, in In) (out Out, err error) {
		x, err := open(c.Ctx, c.Repo)
		if err != nil {
			return out, err
		}
		defer x.Close()
		if _, err := x.refresh(c.Ctx, c.Repo, c.Console, false); err != nil {
			c.Warn("the map may be out of date: %v", err)
		}
		out, err = run(c, x, in)
		return out, cmp.Or(err, c.Ctx.Err())
	}
}
