package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
)

// Tx is one transaction. It is not safe for concurrent use.
type Tx struct {
	Now time.Time

	store      *Store
	caller     context.Context // checked between statements
	ctx        context.Context // never cancelled, so that the driver need not watch it
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	writer     *Writer // nil in a View
	drafts     []*record.Draft
	draftOf    map[string]*record.Draft
	index      indexBuffer
}

// Actor returns who is writing.
func (tx *Tx) Actor() oplog.Actor { return tx.writer.Actor }

// Micros returns the transaction's time as the tables hold it.
func (tx *Tx) Micros() int64 { return tx.Now.UnixMicro() }

func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if stmt := tx.statements[query]; stmt != nil {
		return stmt, tx.caller.Err()
	}
	stmt, err := tx.conn.PrepareContext(tx.ctx, query)
	if err != nil {
		return nil, err
	}
	if tx.statements == nil {
		tx.statements = map[string]*sql.Stmt{}
	}
	tx.statements[query] = stmt
	return stmt, tx.caller.Err()
}

// end gives the connection back, with no transaction open. Its steps fail only
// where there is nothing left to undo.
func (tx *Tx) end(committed bool) {
	for _, stmt := range tx.statements {
		_ = stmt.Close()
	}
	if !committed {
		_, _ = tx.conn.ExecContext(tx.ctx, "ROLLBACK")
	}
	_ = tx.conn.Close()
}

// Exec runs a statement. Outside this package it is for local tables only:
// records change through drafts.
func (tx *Tx) Exec(query string, args ...any) error {
	stmt, err := tx.prepare(query) //nolint:sqlclosecheck // closed with the transaction
	if err == nil {
		_, err = stmt.ExecContext(tx.ctx, args...)
	}
	return err
}

// Each scans every row of a query into dest and then calls visit, which must
// not run the same query.
func (tx *Tx) Each(query string, args []any, dest []any, visit func() error) error {
	stmt, err := tx.prepare(query) //nolint:sqlclosecheck // closed with the transaction
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(tx.ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Column returns the values of a query with one column.
func Column[T any](tx *Tx, query string, args ...any) (values []T, err error) {
	var value T
	err = tx.Each(query, args, []any{&value}, func() error {
		values = append(values, value)
		return nil
	})
	return values, err
}

// One returns the first value of a query with one column, or the zero value
// if there is none.
func One[T any](tx *Tx, query string, args ...any) (value T, err error) {
	stop := errors.New("stop")
	if err = tx.Each(query, args, []any{&value}, func() error { return stop }); errors.Is(err, stop) {
		err = nil
	}
	return value, err
}

// In returns "(?, ?, …)" and its arguments. values must not be empty.
func In[T any](values []T) (string, []any) {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = v
	}
	return "(?" + strings.Repeat(", ?", len(values)-1) + ")", args
}
