package store

import (
	"context"
	"database/sql"
	"time"
)

// sqliteSession is one transaction on a file. It spells out its own BEGIN and COMMIT, because a sql.Tx starts a
// goroutine for each query, which costs more than most of the queries.
type sqliteSession struct {
	ctx        context.Context // never cancelled, so that the driver need not watch it
	conn       *sql.Conn
	bell       bell
	statements map[string]*sql.Stmt // by query
	written    int                  // values so far
	isInBulk   bool
	committed  bool
}

func (d sqlite) begin(ctx context.Context, writing bool) (session, time.Time, error) {
	conn, err := d.db.Conn(ctx)
	if err != nil {
		return nil, time.Time{}, err
	}
	s := &sqliteSession{
		ctx:        context.WithoutCancel(ctx),
		conn:       conn,
		bell:       d.bell(),
		statements: map[string]*sql.Stmt{},
	}

	opening := "BEGIN"
	if writing {
		opening = "BEGIN IMMEDIATE"
	}
	if _, err := conn.ExecContext(ctx, opening); err != nil {
		s.end()
		return nil, time.Time{}, err
	}
	return s, time.Now(), nil
}

func (s *sqliteSession) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := s.statements[query]; ok {
		return stmt, nil
	}

	stmt, err := s.conn.PrepareContext(s.ctx, query)
	if err != nil {
		return nil, err
	}
	s.statements[query] = stmt
	return stmt, nil
}

func (s *sqliteSession) exec(query string, args []any) error {
	// With the usual cache, a bulk write would write the same index pages again and again.
	s.written += len(args)
	if s.written >= bulkValues && !s.isInBulk {
		s.isInBulk = true
		if err := s.script("PRAGMA cache_size = -49152"); err != nil {
			return err
		}
	}

	stmt, err := s.prepare(query) //nolint:sqlclosecheck // closed with the transaction
	if err != nil {
		return err
	}
	_, err = stmt.ExecContext(s.ctx, args...)
	return err
}

func (s *sqliteSession) each(query string, args, dest []any, visit func() error) error {
	stmt, err := s.prepare(query) //nolint:sqlclosecheck // closed with the transaction
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(s.ctx, args...)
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

func (s *sqliteSession) script(statements string) error {
	_, err := s.conn.ExecContext(s.ctx, statements)
	return err
}

func (s *sqliteSession) commit(logGrew bool) error {
	if err := s.script("COMMIT"); err != nil {
		return err
	}
	s.committed = true

	if logGrew {
		s.bell.ring()
	}
	return nil
}

func (s *sqliteSession) end() {
	for _, stmt := range s.statements {
		_ = stmt.Close()
	}
	if !s.committed {
		_ = s.script("ROLLBACK")
	}
	_ = s.conn.Close()
}
