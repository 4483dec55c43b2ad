package store

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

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
// processes run each query once. With every query prepared and every statement sent alone, as is pgx's default,
// `task add` took 116 round trips instead of 38, and `record get` 30 instead of 20.
type postgresSession struct {
	ctx    context.Context
	engine *postgres
	conn   *connection

	batch      pgconn.Batch
	batchLen   int
	batchBytes int
	reading    *answer // the one that occupies the connection, or nil
	ended      bool

	written    int // values so far
	analysedAt int // their number at the last ANALYZE
}

// statement is a query that a connection has run.
type statement struct {
	sql  string // with PostgreSQL's placeholders
	name string // once it is prepared
	uses int
}

// open runs the opening statements in one round trip, and returns the time that the last of them gives.
func (s *postgresSession) open(opening string) (time.Time, error) {
	last, err := s.run(opening)
	if err != nil {
		return time.Time{}, err
	}
	clock := string(last.Rows[0][0])
	process := string(last.Rows[0][1])

	// A pooler greets its client with a process id of its own making.
	if process != strconv.FormatUint(uint64(s.conn.PID()), 10) {
		s.engine.isPooled.Store(true)
	}

	micros, err := strconv.ParseInt(clock, 10, 64)
	if err != nil {
		return time.Time{}, err
	}
	return time.UnixMicro(micros), nil
}

func (s *postgresSession) exec(query string, args []any) error {
	// The planner takes a table that is filling for empty, and would then read all of an index for each lookup.
	s.written += len(args)
	if s.written >= max(4*s.analysedAt, bulkValues) {
		s.analysedAt = s.written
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
	a := s.send()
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

	closing := "COMMIT"
	if logGrew {
		closing = "NOTIFY " + s.engine.schema + "; COMMIT"
	}
	last, err := s.run(closing)
	if err != nil {
		return err
	}
	if last.CommandTag.String() != "COMMIT" {
		return fault.New(fault.IO, "PostgreSQL at %s rolled the write back, since one of its statements failed",
			s.engine.address)
	}
	return nil
}

func (s *postgresSession) end() {
	if s.ended {
		return
	}
	s.ended = true
	s.ctx = context.WithoutCancel(s.ctx)
	s.clearBatch()

	if s.rollBack() {
		s.engine.pool.release(s.conn)
		return
	}
	_ = s.conn.Close(s.ctx) // it is broken
}

// rollBack undoes what was not committed, and reports whether the connection can be used again.
func (s *postgresSession) rollBack() bool {
	const idle = 'I' // outside a transaction

	s.claimConnection()
	if s.conn.IsClosed() {
		return false
	}
	return s.conn.TxStatus() == idle || s.script("ROLLBACK") == nil
}

// queue adds a statement to the batch.
func (s *postgresSession) queue(query string, args []any) error {
	stmt, err := s.use(query)
	if err != nil {
		return err
	}

	values := make([][]byte, len(args))
	formats := make([]int16, len(args))
	for i, arg := range args {
		values[i], formats[i] = encode(arg)
		s.batchBytes += len(values[i])
	}
	s.batchBytes += len(query)
	s.batchLen++

	if stmt.name == "" {
		s.batch.ExecParams(stmt.sql, values, nil, formats, nil)
	} else {
		s.batch.ExecPrepared(stmt.name, values, formats, nil)
	}
	return nil
}

// use counts a use of a query, and prepares it once that pays.
func (s *postgresSession) use(query string) (*statement, error) {
	stmt := s.conn.statements[query]
	if stmt == nil {
		stmt = &statement{sql: numberPlaceholders(query)}
		s.conn.statements[query] = stmt
	}
	stmt.uses++
	if stmt.uses != prepareAt || s.engine.isPooled.Load() {
		return stmt, nil
	}

	name := "belay_" + NewID()
	s.claimConnection()
	if _, err := s.conn.Prepare(s.ctx, name, stmt.sql, nil); err != nil {
		return nil, s.classify(err)
	}
	stmt.name = name
	return stmt, nil
}

// send runs the batch, and returns the answer to its last statement. The caller closes that.
func (s *postgresSession) send() *answer {
	s.claimConnection()
	s.reading = newAnswer(s.conn.ExecBatch(s.ctx, &s.batch), s.batchLen)
	s.clearBatch()
	return s.reading
}

func (s *postgresSession) clearBatch() {
	s.batch = pgconn.Batch{}
	s.batchLen = 0
	s.batchBytes = 0
}

// flush runs the batch, unless it is empty.
func (s *postgresSession) flush() error {
	if s.batchLen == 0 {
		return nil
	}
	return s.classify(s.send().close())
}

// run runs the batch and then some statements without arguments, and returns the result of the last.
func (s *postgresSession) run(statements string) (*pgconn.Result, error) {
	if err := s.flush(); err != nil {
		return nil, err
	}

	s.claimConnection()
	results, err := s.conn.Exec(s.ctx, statements).ReadAll()
	if err != nil {
		return nil, s.classify(err)
	}
	return results[len(results)-1], nil
}

// claimConnection makes the connection ready for another round trip.
func (s *postgresSession) claimConnection() {
	if s.reading != nil {
		s.reading.keepRest()
		s.reading = nil
	}
	_ = s.conn.Conn().SetDeadline(time.Now().Add(silenceLimit)) // a closed connection fails on use
}

func (s *postgresSession) classify(err error) error { return s.engine.classify(s.ctx, err) }
