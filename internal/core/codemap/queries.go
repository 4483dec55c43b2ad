package codemap

import (
	"context"
	"database/sql"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/platform/symbols"
)

// The table contents has one line for each import, name and symbol. The names are in lower case, for searching. A
// symbol's line is its name, what it is in, its kind and its line number, with tabs between them.
const tables = `
	CREATE TABLE IF NOT EXISTS files (
		path TEXT PRIMARY KEY, stamp TEXT NOT NULL, size INTEGER NOT NULL, symbols INTEGER NOT NULL, fault TEXT NOT NULL
	) WITHOUT ROWID;
	CREATE TABLE IF NOT EXISTS contents (
		path TEXT PRIMARY KEY, imports TEXT NOT NULL, names TEXT NOT NULL, symbols TEXT NOT NULL
	)`

func createTables(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, tables)
	return err
}

// eachRow scans every row of a query into dest, and then calls visit. Reads are short, so they are not cancelled.
func (x index) eachRow(ctx context.Context, query string, args, dest []any, visit func()) error {
	rows, err := x.db.QueryContext(context.WithoutCancel(ctx), query, args...)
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

// entries returns every file by its path, without its symbols and imports.
func (x index) entries(ctx context.Context) (map[string]entry, error) {
	const query = "SELECT path, stamp, size, symbols, fault FROM files"

	entries := map[string]entry{}
	var e entry
	err := x.eachRow(ctx, query, nil, []any{&e.path, &e.stamp, &e.size, &e.symbolCount, &e.fault}, func() {
		entries[e.path] = e
	})
	return entries, err
}

// imports returns every file's imports as they are spelled there, by its path.
func (x index) imports(ctx context.Context) (map[string][]string, error) {
	imports := map[string][]string{}
	var file, lines string
	err := x.eachRow(ctx, "SELECT path, imports FROM contents", nil, []any{&file, &lines}, func() {
		imports[file] = strings.Fields(lines)
	})
	return imports, err
}

// eachSymbolNear visits all symbols of the files in which some name holds a word. The word must be in lower case.
func (x index) eachSymbolNear(ctx context.Context, word string, visit func(file string, s symbols.Symbol)) error {
	const query = "SELECT path, symbols FROM contents WHERE instr(names, ?) ORDER BY path"

	var file, lines string
	return x.eachRow(ctx, query, []any{word}, []any{&file, &lines}, func() {
		for line := range strings.Lines(lines) {
			if symbol, ok := decodeSymbol(line); ok {
				visit(file, symbol)
			}
		}
	})
}

func encodeSymbol(s symbols.Symbol) string {
	return s.Name + "\t" + s.In + "\t" + s.Kind + "\t" + strconv.Itoa(s.Line) + "\n"
}

// decodeSymbol reports false for a symbol whose name held a tab or a line break.
func decodeSymbol(line string) (symbols.Symbol, bool) {
	fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
	if len(fields) != 4 {
		return symbols.Symbol{}, false
	}

	number, _ := strconv.Atoi(fields[3]) // encodeSymbol wrote it
	return symbols.Symbol{Name: fields[0], In: fields[1], Kind: fields[2], Line: number}, true
}

// save writes entries until their channel is closed, and deletes the files that are gone, all or none. It is not
// cancelled, so that an interrupted refresh keeps what it has parsed.
func (x index) save(ctx context.Context, parsed <-chan entry, gone []string) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := x.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit it has nothing to do

	for e := range parsed {
		if err := putEntry(ctx, tx, e); err != nil {
			return err
		}
	}
	for _, file := range gone {
		if err := deleteEntry(ctx, tx, file); err != nil {
			return err
		}
	}
	return tx.Commit()
}

func putEntry(ctx context.Context, tx *sql.Tx, e entry) error {
	_, err := tx.ExecContext(ctx, "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
		e.path, e.stamp, e.size, e.symbolCount, e.fault)
	if err != nil {
		return err
	}

	var names, lines strings.Builder
	for _, symbol := range e.parsed.Symbols {
		names.WriteString(strings.ToLower(symbol.Name) + "\n")
		lines.WriteString(encodeSymbol(symbol))
	}
	_, err = tx.ExecContext(ctx, "INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?)",
		e.path, strings.Join(e.parsed.Imports, "\n"), names.String(), lines.String())
	return err
}

func deleteEntry(ctx context.Context, tx *sql.Tx, file string) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM files WHERE path = ?", file); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "DELETE FROM contents WHERE path = ?", file)
	return err
}
