package store

import (
	"slices"
	"strings"
)

// Rows that come in bulk are inserted many to a statement. SQLite then opens the table and its indexes once for all of
// them, and appends to an index without searching it.

const (
	rowsPerInsert  = 25
	bytesPerInsert = 1 << 20
)

// inserter gathers new rows for one table. They are all there only after flush.
type inserter struct {
	into       string // the table and its columns
	onConflict string

	values      []any
	rows, bytes int
	statements  map[int]string // by the number of rows
}

func (in *inserter) add(tx *Tx, values ...any) error {
	in.values = append(in.values, values...)
	in.rows++
	for _, value := range values {
		if data, isBytes := value.([]byte); isBytes {
			in.bytes += len(data)
		}
	}

	if in.rows < rowsPerInsert && in.bytes < bytesPerInsert {
		return nil
	}
	return in.flush(tx)
}

// flush inserts the rows of a batch that is not full one by one, since each size would be a statement to prepare.
func (in *inserter) flush(tx *Tx) error {
	if in.rows == 0 {
		return nil
	}
	columns := len(in.values) / in.rows
	rows := 1
	if in.rows == rowsPerInsert {
		rows = rowsPerInsert
	}

	statement := in.statement(tx, rows, columns)
	for values := range slices.Chunk(in.values, rows*columns) {
		if err := tx.Exec(statement, values...); err != nil {
			return err
		}
	}

	in.values = in.values[:0]
	in.rows = 0
	in.bytes = 0
	return nil
}

func (in *inserter) statement(tx *Tx, rows, columns int) string {
	if statement, isMade := in.statements[rows]; isMade {
		return statement
	}

	// A failure ends the transaction. OR FAIL spares SQLite a copy of each page, kept to undo this statement alone.
	verb := "INSERT OR FAIL"
	if tx.store.isOnServer() {
		verb = "INSERT"
	}
	row := "(?" + strings.Repeat(", ?", columns-1) + ")"
	statement := verb + " INTO " + in.into + " VALUES " + row + strings.Repeat(", "+row, rows-1) + " " + in.onConflict

	if in.statements == nil {
		in.statements = map[int]string{}
	}
	in.statements[rows] = statement
	return statement
}

// newRows gathers what saving some records adds to the tables that are not read meanwhile.
type newRows struct {
	records, labels, history inserter
}

func (tx *Tx) makeNewRows() *newRows {
	columns := rowColumns + ", id"
	if tx.store.isOnServer() {
		columns += ", num"
	}
	return &newRows{
		records: inserter{into: "records (" + columns + ")"},
		labels:  inserter{into: "labels (name, value, num)", onConflict: "ON CONFLICT DO NOTHING"},
		history: inserter{into: "history (num, seq)"},
	}
}

// addRecord takes what row.values returns. Records must come in the order of their numbers, since SQLite is left to
// count on by itself: given the numbers, it would copy the pages in spite of OR FAIL.
func (n *newRows) addRecord(tx *Tx, values []any) error {
	if !tx.store.isOnServer() {
		values = values[:len(values)-1]
	}
	return n.records.add(tx, values...)
}

func (n *newRows) flush(tx *Tx) error {
	for _, table := range []*inserter{&n.records, &n.labels, &n.history} {
		if err := table.flush(tx); err != nil {
			return err
		}
	}
	return nil
}
