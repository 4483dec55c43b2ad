package store

import (
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// answer is a query's rows. They stream from the server, unless a visit runs another statement: a connection can do
// only one thing at a time, so the rest is then read into memory.
type answer struct {
	results pgx.BatchResults
	rows    pgx.Rows
	types   *pgtype.Map

	closed bool
	err    error

	columns []pgconn.FieldDescription
	kept    [][][]byte // the rows that were read ahead
}

// visitRows scans each row into dest, and then calls visit.
func (a *answer) visitRows(dest []any, visit func() error) error {
	for a.rows.Next() {
		if err := a.rows.Scan(dest...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}

	for _, row := range a.kept {
		if err := pgx.ScanRow(a.types, a.columns, row, dest...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

// keepRest reads the rows that are still to come, which frees the connection.
func (a *answer) keepRest() {
	if a.closed {
		return
	}

	a.columns = slices.Clone(a.rows.FieldDescriptions())
	for a.rows.Next() {
		row := slices.Clone(a.rows.RawValues())
		for i := range row {
			row[i] = slices.Clone(row[i])
		}
		a.kept = append(a.kept, row)
	}
	_ = a.close() // the query's own caller gets the error
}

// close drops the rows that are still to come, and returns what went wrong with the query, each time it is called.
func (a *answer) close() error {
	if a.closed {
		return a.err
	}
	a.closed = true

	a.rows.Close()
	a.err = a.results.Close()
	if err := a.rows.Err(); err != nil {
		a.err = err
	}
	return a.err
}
