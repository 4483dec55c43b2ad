package store

import (
	"context"
	"database/sql"
	"time"
)

// sqliteSession spells out its own BEGIN and COMMIT, because a sql.Tx starts a
// goroutine for each query, which costs more than most of the queries.
type sqliteSession struct {
	ctx        context.Context // never cancelled, so that the driver need not watch it
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	writes     int
	committed  bool
	bell       bell
}

func (d sqlite) begin(ctx context.Context, writing bool) (_ session, now time.Time, err error) {
	conn, err := d.db.Conn(ctx)
	if err != nil {
		return nil, now, err
	}
	s, opening := &sqliteSession{ctx: context.WithoutCancel(ctx), conn: conn, statements: map[string]*sql.Stmt{}, bell: d.bell()}, "BEGIN"
	if writing {
		opening = "BEGIN IMMEDIATE"
	}
	if _, err := conn.ExecContext(ctx, opening); err != nil {
		s.end()
		return nil, now, err
	}
	return s, time.Now(), nil
}

func (s *sqliteSession) prepare(query string) (stmt *sql.Stmt, err error) {
	if stmt = s.statements[query]; stmt == nil {
		if stmt, err = s.conn.PrepareContext(s.ctx, query); err == nil {
			s.statements[query] = stmt
		}
	}
	return stmt, err
}

func (s *sqliteSession) exec(query string, args []any) error {
	if s.writes++; s.writes == bulk { // or else it would write the same index pages again and again
		if err := s.script("PRAGMA cache_size = -49152"); err != nil {
			return err
		}
	}
	stmt, err := s.prepare(query) //nolint:sqlclosecheck // closed with the transaction
	if err == nil {
		_, err = stmt.ExecContext(s.ctx, args...)
	}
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
	err := s.script("COMMIT")
	if s.committed = err == nil; s.committed && logGrew {
		s.bell.ring()
	}
	return err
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
