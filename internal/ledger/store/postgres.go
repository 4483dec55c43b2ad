package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

//go:embed postgres/*.sql
var postgresMigrations embed.FS

// postgres keeps each project in a schema of its own, so that queries need not name it.
type postgres struct {
	address
	schema string
	exists bool // the schema is known to

	mu   sync.Mutex
	idle []*link
}

// Connect opens a project's store on a PostgreSQL server.
func Connect(ctx context.Context, url, project string) (*Store, error) {
	return connect(ctx, url, project, "")
}

// Establish is Connect, but first sets the project up if the server lacks it.
func Establish(ctx context.Context, url, project string) (*Store, error) {
	return connect(ctx, url, project, project)
}

func connect(ctx context.Context, url, project, newProject string) (*Store, error) {
	at, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	name := project
	if len(name) > 2*IDLength || strings.Trim(name, "0123456789abcdefghijklmnopqrstuvwxyz_") != "" {
		name = fsx.Sum([]byte(project))[:IDLength]
	}
	p := &postgres{address: at, schema: "belay_" + name}
	s := &Store{Server: at.String(), engine: p}
	if err := s.migrate(ctx, newProject); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	p.exists = true
	return s, nil
}

// Jobs returns the server's settings, and the name of a schema for the project's job queue. A file has neither.
func (s *Store) Jobs() (server *pgconn.Config, schema string) {
	if p, ok := s.engine.(*postgres); ok {
		return p.config.Copy(), "jobs_" + fsx.Sum([]byte(p.schema))[:IDLength]
	}
	return nil, ""
}

func (p *postgres) migrations() []string {
	steps := readMigrations(postgresMigrations, "postgres")
	steps[0] = "CREATE SCHEMA IF NOT EXISTS " + p.schema + ";\n" + steps[0]
	return steps
}

func (p *postgres) take(ctx context.Context) (*link, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		l := p.idle[last]
		p.idle = p.idle[:last]
		return l, nil
	}
	conn, err := pgconn.ConnectConfig(ctx, p.config)
	return &link{conn: conn, uses: map[string]*usage{}}, p.blame(ctx, err)
}

func (p *postgres) give(l *link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, l)
}

// begin makes writers take turns, so that the log's numbers commit in order. Its settings last for the
// transaction alone. Every query has an index, which the planner would not yet trust while a table fills.
func (p *postgres) begin(ctx context.Context, writing bool) (_ session, now time.Time, err error) {
	level, lock := "REPEATABLE READ READ ONLY", ""
	if writing {
		key := fnv.New64a()
		_, _ = key.Write([]byte(p.schema)) // never fails
		level, lock = "READ COMMITTED", fmt.Sprintf("SELECT pg_advisory_xact_lock(%d);", key.Sum64()>>1)
	} else if p.exists { // before its snapshot, a reader waits out a scrub
		lock = "LOCK TABLE project IN ACCESS SHARE MODE;"
	}
	opening := fmt.Sprintf(`BEGIN ISOLATION LEVEL %s; SET LOCAL search_path = %s; SET LOCAL enable_seqscan = off; SET LOCAL jit = off; SET LOCAL bytea_output = hex;
		SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %d; %s
		SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000 AS BIGINT)`, level, p.schema, LockWait.Milliseconds(), silence.Milliseconds(), lock)
	for {
		l, err := p.take(ctx)
		if err != nil {
			return nil, now, err
		}
		s := &pgSession{link: l, engine: p, ctx: ctx}
		results, err := s.simple(opening)
		if wasIdle := l.begun; err != nil {
			if s.end(); wasIdle && fault.Is(err, fault.Unreachable) { // the server may have restarted since
				continue
			}
			return nil, now, err
		}
		l.begun = true
		micros, err := strconv.ParseInt(string(results[len(results)-1].Rows[0][0]), 10, 64)
		return s, time.UnixMicro(micros), err
	}
}

func (*postgres) format(tx *Tx) (int, error) {
	// The catalogue is read as a table, since a cached answer may be from before the lock was taken.
	if exists, err := One[bool](tx, "SELECT TRUE FROM pg_tables WHERE schemaname = current_setting('search_path') AND tablename = 'format'"); !exists {
		return 0, err
	}
	return One[int](tx, "SELECT number FROM format")
}

func (*postgres) setFormat(tx *Tx, format int) error {
	return tx.Exec("UPDATE format SET number = ?", format)
}

func (*postgres) integrity(tx *Tx) ([]string, error) {
	return Column[string](tx, `SELECT 'the index ' || c.relname || ' is invalid' FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
		WHERE c.relnamespace = CAST(current_schema() AS regnamespace) AND NOT i.indisvalid
		UNION ALL SELECT name || ' is off, so a crash of the server can lose writes' FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'`)
}

// scrub copies the live rows into new files. VACUUM FULL would keep dead ones that an old snapshot can still see.
func (p *postgres) scrub(ctx context.Context) error {
	s, _, err := p.begin(ctx, true)
	if err != nil {
		return err
	}
	defer s.end()
	var b strings.Builder
	b.WriteString("LOCK TABLE project IN ACCESS EXCLUSIVE MODE;")
	for _, table := range append([]string{"ops", "unapplied", "receipts", "vectors"}, queryTables...) {
		fmt.Fprintf(&b, "CREATE TEMP TABLE live AS TABLE %[1]s; TRUNCATE %[1]s; INSERT INTO %[1]s TABLE live; DROP TABLE live;", table)
	}
	if err := s.script(b.String()); err != nil {
		return err
	}
	return s.commit(false)
}

func (p *postgres) await(ctx context.Context, done func() (bool, error)) error {
	conn, err := pgconn.ConnectConfig(ctx, p.config)
	if err != nil {
		return p.blame(ctx, err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	for err = conn.Exec(ctx, "LISTEN "+p.schema).Close(); err == nil; err = conn.WaitForNotification(ctx) {
		if is, err := done(); is || err != nil {
			return err
		}
	}
	return p.blame(ctx, err)
}

func (*postgres) explain(err error) error { return err } // blame has done so

// blame gives a code to an error that came from the server, or from the way to it.
func (p *postgres) blame(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return err
	}
	state, said := "08", err.Error()
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		state, said = answer.Code, answer.Message
	} else if failed, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		said, _, _ = strings.Cut(failed.Unwrap().Error(), "\n")
	}
	cause := fmt.Errorf("PostgreSQL at %s: %s", p, said)
	switch {
	case strings.HasPrefix(state, "08"), strings.HasPrefix(state, "57P"), state == "53300", state == "25P03":
		return fault.New(fault.Unreachable, "no answer from %v", cause).WithHint("Try again once the server is back.")
	case state == "55P03":
		return lockedOut()
	case state == "53100":
		return fault.NoSpace(cause)
	case state == "25006", state == "42501":
		return fault.New(fault.ReadOnly, "%v", cause).WithHint("Belay needs a primary server, and the right to create a schema in its database.")
	case strings.HasPrefix(state, "28"), state == "3D000":
		return fault.New(fault.IO, "%v", cause).WithHint("Check %s.", URLVariable)
	default:
		return fault.New(fault.IO, "%v", cause).WithHint("Run `belay doctor`.")
	}
}

func (p *postgres) close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.idle {
		err = errors.Join(err, l.conn.Close(context.Background()))
	}
	p.idle = nil
	return err
}
