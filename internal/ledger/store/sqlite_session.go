package store

import (
	"context"
	"fmt"
	"time"
)

// sqliteSession is one transaction on a file. It spells out its own BEGIN and COMMIT, because a sql.Tx starts a
// goroutine for each query, which costs more than most of the queries.
type sqliteSession struct {
	ctx       context.Context // never cancelled, so that the driver need not watch it
	engine    sqlite
	conn      *sqliteConn
	written   int // values so far
	cacheKiB  int // 0 unless it writes in bulk
	committed bool
}

func (d sqlite) begin(ctx context.Context, writing bool) (session, time.Time, error) {
	conn, err := d.takeConn(ctx)
	if err != nil {
		return nil, time.Time{}, err
	}
	s := &sqliteSession{ctx: context.WithoutCancel(ctx), engine: d, conn: conn}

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

// growCache keeps the pages that a bulk write comes back to: those of the indexes by id and by label, which it fills at
// random. Once they no longer fit, each row writes some of them again, and searches an ever longer log for others.
func (s *sqliteSession) growCache() error {
	const (
		leastKiB     = 48 << 10
		valuesPerKiB = 100
	)

	isFull := s.written >= max(bulkValues, s.cacheKiB*valuesPerKiB)
	if !isFull || s.cacheKiB == maxCacheKiB() {
		return nil
	}
	s.cacheKiB = min(max(2*s.cacheKiB, leastKiB), maxCacheKiB())
	return s.script(fmt.Sprintf("PRAGMA cache_size = -%d", s.cacheKiB))
}

func (s *sqliteSession) exec(query string, args []any) error {
	s.written += len(args)
	if err := s.growCache(); err != nil {
		return err
	}

	stmt, err := s.conn.prepare(s.ctx, query) //nolint:sqlclosecheck // closed with the connection
	if err != nil {
		return err
	}
	_, err = stmt.ExecContext(s.ctx, args...)
	return err
}

func (s *sqliteSession) each(query string, args, dest []any, visit func() error) error {
	stmt, err := s.conn.prepare(s.ctx, query) //nolint:sqlclosecheck // closed with the connection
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
		s.engine.bell().ring()
	}
	return nil
}

func (s *sqliteSession) end() {
	if !s.committed && s.script("ROLLBACK") != nil { // the pool finds out whether it still works
		s.conn.release()
		return
	}
	s.engine.putConn(s.conn)
}
