package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/belay-dev/belay/internal/platform/fault"
)

const (
	// silenceLimit is how long either end of a connection may be silent before the other takes it for gone.
	silenceLimit = 2 * LockWait

	// prepareAt is the use of a query at which it is prepared.
	prepareAt = 4

	// batchLimit is the number of bytes of statements that may wait to be sent.
	batchLimit = 1 << 20
)

// postgresSession is one transaction on a server.
//
// It holds writes back in a batch until an answer is needed, and prepares only the queries that recur, since most
// processes run each query once. Left to itself, pgx prepares every query and sends each statement alone. Measured on
// 3,000 records, `task add` then took 116 round trips instead of 38 and a fifth more CPU, `record get` took 30 instead
// of 20, and an import took 2.6 times the CPU.
type postgresSession struct {
	ctx        context.Context // the transaction's
	engine     *postgres
	pooled     *pgxpool.Conn
	conn       *pgx.Conn
	statements map[string]*statement // the connection's, by the query as the caller wrote it

	batch      pgx.Batch
	batchBytes int
	lostWrites bool    // a batch failed, perhaps before it reached the server, which then knows of no failure
	reading    *answer // the one that occupies the connection, or nil
	ended      bool

	writes     int // statements so far
	analysedAt int // the number of writes at the last ANALYZE
}

// statement is a query that a connection has run.
type statement struct {
	sql  string // with PostgreSQL's placeholders
	uses int
}

// newPostgresSession also reports whether an earlier session has used the connection.
func newPostgresSession(ctx context.Context, p *postgres, pooled *pgxpool.Conn) (*postgresSession, bool) {
	const key = "statements"
	conn := pooled.Conn()
	kept := conn.PgConn().CustomData()

	statements, isReused := kept[key].(map[string]*statement)
	if !isReused {
		statements = map[string]*statement{}
		kept[key] = statements
	}
	return &postgresSession{ctx: ctx, engine: p, pooled: pooled, conn: conn, statements: statements}, isReused
}

// open runs the opening statements in one round trip, and returns the time that the last of them gives.
func (s *postgresSession) open(opening string) (time.Time, error) {
	s.claimConnection()
	results, err := s.conn.PgConn().Exec(s.ctx, opening).ReadAll()
	if err != nil {
		return time.Time{}, s.classify(err)
	}

	clock := results[len(results)-1].Rows[0][0]
	micros, err := strconv.ParseInt(string(clock), 10, 64)
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMicro(micros), nil
}

func (s *postgresSession) exec(query string, args []any) error {
	// The planner takes a table that is filling for empty, and would then read all of an index for each lookup.
	s.writes++
	if s.writes == max(4*s.analysedAt, bulkWrites) {
		s.analysedAt = s.writes
		if err := s.queue("ANALYZE records, links, labels", nil); err != nil {
			return err
		}
	}

	if err := s.queue(query, args); err != nil {
		return err
	}
	if s.batchBytes < batchLimit {
		return nil
	}
	return s.flush()
}

func (s *postgresSession) each(query string, args, dest []any, visit func() error) error {
	if err := s.queue(query, args); err != nil {
		return err
	}
	a, err := s.ask()
	if err != nil {
		return err
	}

	visitErr := a.visitRows(dest, visit)

	// A failure of the connection or the query counts for more than what visit made of the rows before it.
	if err := a.close(); err != nil {
		return s.classify(err)
	}
	return visitErr
}

func (s *postgresSession) script(statements string) error {
	_, err := s.run(statements)
	return err
}

func (s *postgresSession) commit(logGrew bool) error {
	defer s.end()
	s.ctx = context.WithoutCancel(s.ctx) // giving up now would leave the outcome open

	if s.lostWrites {
		return s.rolledBack()
	}
	closing := "COMMIT"
	if logGrew {
		closing = "NOTIFY " + s.engine.schema + "; COMMIT"
	}
	tag, err := s.run(closing)
	if err != nil {
		return err
	}
	if tag.String() != "COMMIT" {
		return s.rolledBack()
	}
	return nil
}

func (s *postgresSession) rolledBack() error {
	return fault.New(fault.IO, "PostgreSQL at %s rolled the write back, since one of its statements failed",
		s.engine.address)
}

func (s *postgresSession) end() {
	if s.ended {
		return
	}
	s.ended = true
	s.ctx = context.WithoutCancel(s.ctx)
	s.batch = pgx.Batch{}

	if s.rollBack() {
		s.pooled.Release()
		return
	}
	// The pool would wait for a broken connection's farewell when it closes, which a hook has no time for.
	_ = s.pooled.Hijack().Close(s.ctx)
}

// rollBack undoes what was not committed, and reports whether the connection can be used again.
func (s *postgresSession) rollBack() bool {
	const idle = 'I' // outside a transaction

	s.claimConnection()
	if s.conn.IsClosed() {
		return false
	}
	return s.conn.PgConn().TxStatus() == idle || s.script("ROLLBACK") == nil
}

// queue adds a statement to the batch.
func (s *postgresSession) queue(query string, args []any) error {
	stmt := s.statements[query]
	if stmt == nil {
		stmt = &statement{sql: numberPlaceholders(query)}
		s.statements[query] = stmt
	}

	stmt.uses++
	if stmt.uses == prepareAt {
		s.claimConnection()
		if _, err := s.conn.Prepare(s.ctx, stmt.sql, stmt.sql); err != nil {
			return s.classify(err)
		}
	}

	values, size := copyArguments(args)
	s.batch.Queue(stmt.sql, values...)
	s.batchBytes += len(query) + size
	return nil
}

// send empties the batch. The caller closes the results.
func (s *postgresSession) send() pgx.BatchResults {
	s.claimConnection()
	batch := s.batch
	s.batch = pgx.Batch{}
	s.batchBytes = 0
	return s.conn.SendBatch(s.ctx, &batch)
}

// flush runs the batch.
func (s *postgresSession) flush() error {
	results := s.send()
	if err := results.Close(); err != nil {
		return s.failBatch(results, err)
	}
	return nil
}

// failBatch gives up a batch, and keeps the transaction from committing without it.
func (s *postgresSession) failBatch(results pgx.BatchResults, err error) error {
	_ = results.Close() // it has the same error
	s.lostWrites = true
	return s.classify(err)
}

// ask runs the batch, and returns the answer to its last statement.
func (s *postgresSession) ask() (*answer, error) {
	writes := s.batch.Len() - 1
	results := s.send()
	for range writes {
		if _, err := results.Exec(); err != nil {
			return nil, s.failBatch(results, err)
		}
	}

	rows, err := results.Query()
	if err != nil {
		return nil, s.failBatch(results, err)
	}
	s.reading = &answer{results: results, rows: rows, types: s.conn.TypeMap()}
	return s.reading, nil
}

// run runs the batch and then some statements without arguments, and returns the tag of the last.
func (s *postgresSession) run(statements string) (pgconn.CommandTag, error) {
	if err := s.flush(); err != nil {
		return pgconn.CommandTag{}, err
	}
	tag, err := s.conn.Exec(s.ctx, statements)
	return tag, s.classify(err)
}

// claimConnection makes the connection ready for another round trip.
func (s *postgresSession) claimConnection() {
	if s.reading != nil {
		s.reading.keepRest()
		s.reading = nil
	}
	_ = s.conn.PgConn().Conn().SetDeadline(time.Now().Add(silenceLimit)) // a closed connection fails on use
}

func (s *postgresSession) classify(err error) error {
	// The driver closes a connection that fails. What else it reports is our mistake, such as an argument's type.
	_, isFromServer := errors.AsType[*pgconn.PgError](err)
	if !isFromServer && !s.conn.IsClosed() {
		return err
	}
	return s.engine.classify(s.ctx, err)
}

// numberPlaceholders turns each ? into $1, $2 and so on. No query has one in a string.
func numberPlaceholders(query string) string {
	var b strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			b.WriteString("$" + strconv.Itoa(i))
		}
		b.WriteString(part)
	}
	return b.String()
}

// copyArguments returns arguments that can wait in a batch while the caller reuses its own, and their size in bytes.
func copyArguments(args []any) ([]any, int) {
	values := slices.Clone(args)
	size := 0
	for i, arg := range args {
		switch v := arg.(type) {
		case []byte:
			values[i] = append([]byte{}, v...)
			size += len(v)
		case string:
			if clean := storable(v); clean != v {
				values[i] = clean
			}
			size += len(v)
		default:
			size += 8
		}
	}
	return values, size
}
