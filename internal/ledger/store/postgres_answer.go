package store

import (
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
)

// answer is the rows of a batch's last statement. They stream from the server, unless a visit runs another statement:
// a connection can do only one thing at a time, so the rest is then read into memory.
type answer struct {
	results     *pgconn.MultiResultReader // nil once all has been received
	columnTypes []uint32
	kept        [][][]byte // the rows that were read ahead
	err         error      // of the batch, once all has been received
}

// newAnswer passes over the results of all but the last of a batch's statements.
func newAnswer(results *pgconn.MultiResultReader, statements int) *answer {
	a := &answer{results: results}
	for range statements - 1 {
		if !results.NextResult() {
			return a
		}
		_, _ = results.ResultReader().Close() // a failure ends the batch, which reports it
	}

	if results.NextResult() {
		for _, column := range results.ResultReader().FieldDescriptions() {
			a.columnTypes = append(a.columnTypes, column.DataTypeOID)
		}
	}
	return a
}

// visitRows scans each row into dest, and then calls visit.
func (a *answer) visitRows(dest []any, visit func() error) error {
	for {
		row, ok := a.next()
		if !ok {
			return nil
		}

		for i, value := range row {
			if err := decode(value, a.columnTypes[i], dest[i]); err != nil {
				return err
			}
		}
		if err := visit(); err != nil {
			return err
		}
	}
}

func (a *answer) next() ([][]byte, bool) {
	if len(a.kept) == 0 {
		return a.receive()
	}
	row := a.kept[0]
	a.kept = a.kept[1:]
	return row, true
}

// receive returns the next row from the server. It is valid until the next call.
func (a *answer) receive() ([][]byte, bool) {
	if a.results == nil {
		return nil, false
	}

	rows := a.results.ResultReader()
	if rows != nil && rows.NextRow() {
		return rows.Values(), true
	}
	a.err = a.results.Close()
	a.results = nil
	return nil, false
}

// keepRest reads the rows that are still to come, which frees the connection.
func (a *answer) keepRest() {
	for {
		row, ok := a.receive()
		if !ok {
			return
		}

		kept := make([][]byte, len(row))
		for i, value := range row {
			kept[i] = slices.Clone(value)
		}
		a.kept = append(a.kept, kept)
	}
}

// close drops the rows that are still to come, and returns what went wrong with the batch.
func (a *answer) close() error {
	for a.results != nil {
		a.receive()
	}
	return a.err
}
