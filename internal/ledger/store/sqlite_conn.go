package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"github.com/belay-dev/belay/internal/platform/proc"
)

// maxStatements is how many a connection keeps between transactions. Queries with lists have many spellings.
const maxStatements = 200

// maxMemory is how many bytes a connection may use. It reserves them all, and takes only what it needs.
var maxMemory = sync.OnceValue(func() int64 {
	if proc.HasAddressLimit() {
		return 256 << 20
	}
	return 1 << 30
})

// maxCacheKiB leaves the rest of that memory to large values and to sorting.
func maxCacheKiB() int { return int(maxMemory()>>10) - 208<<10 }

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

	conn, err := d.db.Conn(sqlite3.WithMaxMemory(ctx, maxMemory()))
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
