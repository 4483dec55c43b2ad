// Package store keeps the op log and the tables that answer queries about it.
// Update is the one write path: an op and its effect on those tables commit
// together. What differs between databases stays behind the dialect type.
package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/failpoint"
)

// Store is an open database of one project.
type Store struct {
	Project string
	// Clock gives each transaction its time, once it holds its lock.
	Clock func() time.Time

	db         *sql.DB
	dialect    dialect
	unwritable error // why the store could be opened only for reading
}

// dialect is all that a database engine supplies. Queries elsewhere are plain
// SQL with ? for parameters, and never read an engine's own tables.
type dialect interface {
	// migrations returns the statements that lead from each format to the next.
	migrations() []string
	// begin returns the statement that opens a snapshot, or that waits to be the only writer.
	begin(writing bool) string
	format(tx *Tx) (int, error)
	setFormat(tx *Tx, format int) error
	// integrity returns what the engine's own check finds wrong.
	integrity(tx *Tx) ([]string, error)
	// explain gives the engine's errors a code and a hint.
	explain(err error) error
}

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

// Writer says who is writing, and under which rules.
type Writer struct {
	Actor  oplog.Actor
	Action string
	Rules  []Rule
	DryRun bool // decide everything, then roll back
}

// Rule is a capability's say in every local write, whichever action makes it.
// It may refuse a draft, add to it, or edit other records.
type Rule func(*Tx, *record.Draft) error

// View runs fn on one consistent snapshot. It never waits for writers.
func (s *Store) View(ctx context.Context, fn func(*Tx) error) error {
	return s.transact(ctx, nil, fn)
}

// Update runs fn, once, as the only writer, and commits all that it did or
// nothing. When Update returns nil, the write is durable.
func (s *Store) Update(ctx context.Context, w Writer, fn func(*Tx) error) error {
	if s.unwritable != nil {
		return s.unwritable
	}
	return s.transact(ctx, &w, func(tx *Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		if err := tx.Seal(); err != nil {
			return err
		}
		return tx.index.flush(tx)
	})
}

// transact spells out its own BEGIN and COMMIT, because a sql.Tx starts a
// goroutine for each query, which costs more than most of the queries.
func (s *Store) transact(ctx context.Context, w *Writer, fn func(*Tx) error) (err error) {
	defer func() { err = s.dialect.explain(err) }()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	tx := &Tx{store: s, caller: ctx, ctx: context.WithoutCancel(ctx), conn: conn, writer: w}
	committed := false
	defer func() { tx.end(committed) }()
	if _, err := conn.ExecContext(ctx, s.dialect.begin(w != nil)); err != nil {
		return err
	}
	tx.Now = s.Clock().UTC().Truncate(time.Microsecond)
	if err := fn(tx); err != nil || w == nil || w.DryRun {
		return err
	}
	if err := errors.Join(ctx.Err(), failpoint.Hit("commit:"+w.Action)); err != nil {
		return err
	}
	_, err = conn.ExecContext(tx.ctx, "COMMIT")
	committed = err == nil
	return err
}
