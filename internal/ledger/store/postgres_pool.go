package store

import (
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
)

// The engine uses pgx's lower layer, pgconn, and so has a small pool and conversions (postgres_values.go) of its own.
//
// Nearly every process runs one command on one connection, and pgx.Conn first builds its registry of all types. With
// pgx.Conn and pgxpool, and the same round trips, a command took 1.0 to 2.0 ms more CPU: `record get` 12% more,
// `search`
// 10% and `task add` 6% (medians of 100 runs, on 3,000 records).

// connection is a connection to a server, with the queries that it has run.
type connection struct {
	*pgconn.PgConn
	statements map[string]*statement // by the query as the caller wrote it
}

// pool keeps the idle connections. It has no limit: a transaction waits for the project's lock, never for a connection.
type pool struct {
	config *pgconn.Config

	mu   sync.Mutex
	idle []*connection
}

// acquire returns a connection, and whether it has been used before. It spends no round trip on a ping.
func (p *pool) acquire(ctx context.Context) (conn *connection, isReused bool, err error) {
	if idle := p.takeIdle(); idle != nil {
		return idle, true, nil
	}

	dialled, err := pgconn.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, false, err
	}
	return &connection{PgConn: dialled, statements: map[string]*statement{}}, false, nil
}

// takeIdle returns nil if no connection is idle.
func (p *pool) takeIdle() *connection {
	p.mu.Lock()
	defer p.mu.Unlock()

	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	conn := p.idle[last]
	p.idle = p.idle[:last]
	return conn
}

func (p *pool) release(conn *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, conn)
}

func (p *pool) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()

	var errs []error
	for _, conn := range p.idle {
		errs = append(errs, conn.Close(context.Background()))
	}
	p.idle = nil
	return errors.Join(errs...)
}
