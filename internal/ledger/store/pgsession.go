package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/belay-dev/belay/internal/platform/fault"
)

const (
	// After so long without a word, either end takes the other for gone.
	silence = 2 * LockWait

	prepareAt = 4       // uses of a query
	batchSize = 1 << 20 // bytes of statements that wait to be sent
	byteaOID  = 17
)

// link is one connection, with the queries that it has run.
type link struct {
	conn  *pgconn.PgConn
	uses  map[string]*usage
	begun bool
}

type usage struct {
	sql, prepared string
	count         int
}

// pgSession holds statements back until an answer is needed, so that a write costs few round trips.
type pgSession struct {
	*link
	engine *postgres
	ctx    context.Context

	batch   pgconn.Batch
	waiting int     // statements in the batch
	size    int     // their bytes
	reading *answer // still coming in
	ended   bool

	writes, analysed int // statements so far, and when it last analysed
}

// answer is a query's rows. They stream, unless another statement needs the connection first.
type answer struct {
	results *pgconn.MultiResultReader // nil once all have been read
	binary  []bool
	rows    [][][]byte
	err     error
}

func (a *answer) next() ([][]byte, bool) {
	if len(a.rows) > 0 {
		row := a.rows[0]
		a.rows = a.rows[1:]
		return row, true
	}
	return a.receive()
}

func (a *answer) receive() ([][]byte, bool) {
	if a.results == nil {
		return nil, false
	}
	if reader := a.results.ResultReader(); reader != nil && reader.NextRow() {
		return reader.Values(), true
	}
	a.results, a.err = nil, a.results.Close()
	return nil, false
}

// free reads what is still coming in.
func (s *pgSession) free() {
	for a := s.reading; a != nil; {
		row, ok := a.receive()
		if !ok {
			break
		}
		kept := make([][]byte, len(row))
		for i := range row {
			kept[i] = slices.Clone(row[i])
		}
		a.rows = append(a.rows, kept)
	}
	s.reading = nil
	_ = s.conn.Conn().SetDeadline(time.Now().Add(silence)) // a closed connection fails on use
}

func (s *pgSession) queue(query string, args []any) error {
	u := s.uses[query]
	if u == nil {
		u = &usage{sql: numbered(query)}
		s.uses[query] = u
	}
	if u.count++; u.count == prepareAt {
		s.free()
		u.prepared = fmt.Sprint("belay_", NewID())
		if _, err := s.conn.Prepare(s.ctx, u.prepared, u.sql, nil); err != nil {
			return s.engine.blame(s.ctx, err)
		}
	}
	values, formats := make([][]byte, len(args)), make([]int16, len(args))
	for i, arg := range args {
		values[i], formats[i] = encode(arg)
		s.size += len(values[i])
	}
	if s.waiting, s.size = s.waiting+1, s.size+len(query); u.prepared != "" {
		s.batch.ExecPrepared(u.prepared, values, formats, nil)
	} else {
		s.batch.ExecParams(u.sql, values, nil, formats, nil)
	}
	return nil
}

// numbered turns each ? into $1, $2 and so on. No query has one in a string.
func numbered(query string) string {
	var b strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			b.WriteString("$" + strconv.Itoa(i))
		}
		b.WriteString(part)
	}
	return b.String()
}

// send runs the batch, and returns the answer to its last statement.
func (s *pgSession) send() *answer {
	s.free()
	a := &answer{results: s.conn.ExecBatch(s.ctx, &s.batch)}
	for i := 1; i <= s.waiting && a.results.NextResult(); i++ {
		if reader := a.results.ResultReader(); i < s.waiting {
			_, _ = reader.Close() // a failure ends the batch, which reports it
		} else {
			for _, field := range reader.FieldDescriptions() {
				a.binary = append(a.binary, field.DataTypeOID == byteaOID)
			}
		}
	}
	s.batch, s.waiting, s.size, s.reading = pgconn.Batch{}, 0, 0, a
	return a
}

func (s *pgSession) flush() error {
	if s.waiting == 0 {
		s.free()
		return nil
	}
	a := s.send()
	s.free()
	return s.engine.blame(s.ctx, a.err)
}

func (s *pgSession) exec(query string, args []any) error {
	// The planner takes a table that is filling for empty, and would then read all of an index for each lookup.
	if s.writes++; s.writes == max(4*s.analysed, bulk) {
		s.analysed = s.writes
		if err := s.queue("ANALYZE records, links, labels", nil); err != nil {
			return err
		}
	}
	if err := s.queue(query, args); err != nil || s.size < batchSize {
		return err
	}
	return s.flush()
}

func (s *pgSession) each(query string, args, dest []any, visit func() error) error {
	if err := s.queue(query, args); err != nil {
		return err
	}
	a := s.send()
	for row, ok := a.next(); ok; row, ok = a.next() {
		for i, value := range row {
			if err := decode(value, a.binary[i], dest[i]); err != nil {
				return err
			}
		}
		if err := visit(); err != nil {
			s.free()
			return cmp.Or(s.engine.blame(s.ctx, a.err), err)
		}
	}
	return s.engine.blame(s.ctx, a.err)
}

func (s *pgSession) simple(statements string) ([]*pgconn.Result, error) {
	if err := s.flush(); err != nil {
		return nil, err
	}
	results, err := s.conn.Exec(s.ctx, statements).ReadAll()
	return results, s.engine.blame(s.ctx, err)
}

func (s *pgSession) script(statements string) error {
	_, err := s.simple(statements)
	return err
}

func (s *pgSession) commit(logGrew bool) error {
	s.ctx = context.WithoutCancel(s.ctx) // giving up now would leave the outcome open
	closing := "COMMIT"
	if logGrew {
		closing = "NOTIFY " + s.engine.schema + "; COMMIT"
	}
	results, err := s.simple(closing)
	if err == nil && results[len(results)-1].CommandTag.String() != "COMMIT" {
		err = fault.New(fault.IO, "PostgreSQL at %s rolled the write back, since one of its statements failed", s.engine)
	}
	s.end()
	return err
}

func (s *pgSession) end() {
	if s.ended {
		return
	}
	s.ended, s.ctx, s.waiting = true, context.WithoutCancel(s.ctx), 0
	if s.free(); !s.conn.IsClosed() && (s.conn.TxStatus() == 'I' || s.script("ROLLBACK") == nil) {
		s.engine.give(s.link)
	} else {
		_ = s.conn.Close(s.ctx) // it is broken
	}
}

// encode spells an argument, as text unless it is bytes.
func encode(arg any) (value []byte, format int16) {
	switch v := arg.(type) {
	case nil:
		return nil, 0
	case []byte:
		return append([]byte{}, v...), 1
	case string:
		return append([]byte{}, storable(v)...), 0
	default:
		return fmt.Append(nil, v), 0
	}
}

func decode(value []byte, isBytes bool, dest any) (err error) {
	switch d := dest.(type) {
	case *string:
		*d = string(value)
	case *[]byte:
		if *d = slices.Clone(value); isBytes && value != nil {
			*d, err = hex.AppendDecode(nil, value[len(`\x`):])
		}
	case *int:
		*d, err = strconv.Atoi(string(value))
	case *int64:
		*d, err = strconv.ParseInt(string(value), 10, 64)
	case *float64:
		*d, err = strconv.ParseFloat(string(value), 64)
	case *bool:
		*d, err = strconv.ParseBool(string(value))
	default:
		err = fmt.Errorf("store: cannot scan into %T", dest)
	}
	return err
}
