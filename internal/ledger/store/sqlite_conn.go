package store

import (
	"context"
	"database/sql"

	"github.com/ncruces/go-sqlite3"
)

const (
	// maxStatements is how many a connection keeps between transactions. Queries with lists have many spellings.
	maxStatements = 200

	// SQLite may use so much memory, of which its cache is a part. It takes only what it needs.
	maxMemory   = 1 << 30
	maxCacheKiB = 768 << 10
)

// sqliteConn is a connection with its prepared statements. They outlast a transaction, since preparing them is an eighth
// of a server's small write.
type sqliteConn struct {
	*sql.Conn
	statements map[string]*sql.Stmt // by query
}

// takeConn returns the idle connection, or else another.
func (d sqlite) takeConn(ctx context.Context) (*sqliteConn, error) {
	select {
	case conn := <-d.idle:
		return conn, nil
	default:
	}

	conn, err := d.db.Conn(sqlite3.WithMaxMemory(ctx, maxMemory))
	if err != nil {
		return nil, err
	}
	return &sqliteConn{Conn: conn, statements: map[string]*sql.Stmt{}}, nil
}

// putConn keeps a connection for the next transaction, unless another is idle already.
func (d sqlite) putConn(conn *sqliteConn) {
	if len(conn.statements) > maxStatements {
		conn.release()
		return
	}

	select {
	case d.idle <- conn:
	default:
		conn.release()
	}
}

// releaseIdle gives the idle connection back to the pool.
func (d sqlite) releaseIdle() {
	select {
	case conn := <-d.idle:
		conn.release()
	default:
	}
}

func (c *sqliteConn) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := c.statements[query]; ok {
		return stmt, nil
	}

	stmt, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = stmt
	return stmt, nil
}

// release reports nothing, since no transaction is open.
func (c *sqliteConn) release() {
	for _, stmt := range c.statements {
		_ = stmt.Close()
	}
	_ = c.Close()
}
