package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"hash/fnv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/belay-dev/belay/internal/platform/fault"
)

//go:embed postgres/*.sql
var postgresMigrations embed.FS

// postgres is the engine for a server. It keeps each project in a schema of its own, so that queries need not name
// the project.
type postgres struct {
	address      address
	pool         *pool
	schema       string
	schemaExists bool // false until that is known

	// isPooled says that a pooler such as PgBouncer is in between, so that each transaction may be in another session
	// of the server. Nothing that outlasts a transaction can then be used: no prepared statement, and no LISTEN.
	isPooled atomic.Bool
}

// connect opens a project's store on a PostgreSQL server.
func connect(ctx context.Context, url, project string) (*Store, error) {
	return openPostgres(ctx, url, project, "")
}

// connectOrCreate is connect, but first sets the project up if the server lacks it.
func connectOrCreate(ctx context.Context, url, project string) (*Store, error) {
	return openPostgres(ctx, url, project, project)
}

func openPostgres(ctx context.Context, url, project, newProject string) (*Store, error) {
	at, err := parseAddress(url)
	if err != nil {
		return nil, err
	}

	p := &postgres{address: at, pool: &pool{config: at.config}, schema: schemaOf(project)}
	s := &Store{Server: at.String(), engine: p}
	if err := s.migrate(ctx, newProject); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	p.schemaExists = true
	return s, nil
}

// schemaOf returns the name of a project's schema, which needs no quotes in SQL.
func schemaOf(project string) string {
	isPlain := strings.Trim(project, "0123456789abcdefghijklmnopqrstuvwxyz_") == ""
	if isPlain && len(project) <= 2*IDLength {
		return "belay_" + project
	}
	return "belay_" + shortSum(project)
}

// Jobs returns the server's settings, and the name of a schema for the project's job queue. A file has neither.
func (s *Store) Jobs() (server *pgconn.Config, schema string) {
	p, ok := s.engine.(*postgres)
	if !ok {
		return nil, ""
	}
	return p.address.config.Copy(), "jobs_" + shortSum(p.schema)
}

// IsPooled reports whether the store's server is behind a pooler.
func (s *Store) IsPooled() bool {
	p, ok := s.engine.(*postgres)
	return ok && p.isPooled.Load()
}

func (p *postgres) migrations() []string {
	steps := readMigrations(postgresMigrations, "postgres")
	steps[0] = "CREATE SCHEMA IF NOT EXISTS " + p.schema + ";\n" + steps[0]
	return steps
}

func (p *postgres) begin(ctx context.Context, writing bool) (session, time.Time, error) {
	opening := p.opening(writing)
	for {
		conn, isReused, err := p.pool.acquire(ctx)
		if err != nil {
			return nil, time.Time{}, p.classify(ctx, err)
		}

		s := &postgresSession{ctx: ctx, engine: p, conn: conn}
		now, err := s.open(opening)
		if err == nil {
			return s, now, nil
		}

		s.end()
		isStale := isReused && fault.Is(err, fault.Unreachable) // the server may have restarted since its last use
		if !isStale {
			return nil, time.Time{}, err
		}
	}
}

// opening returns the statements that begin a transaction. The last one reads the server's clock, in microseconds,
// and the id of its process.
//
// The settings last for the transaction alone. Sequential scans are off because every query has an index, which the
// planner would not yet trust while a table fills.
func (p *postgres) opening(writing bool) string {
	level := "REPEATABLE READ READ ONLY"
	lock := ""
	switch {
	case writing:
		// Writers take turns, so that the log's numbers commit in order.
		level = "READ COMMITTED"
		lock = fmt.Sprintf("SELECT pg_advisory_xact_lock(%d);", p.lockKey())
	case p.schemaExists:
		// Before it takes its snapshot, a reader waits for the end of a scrub.
		lock = "LOCK TABLE project IN ACCESS SHARE MODE;"
	}

	return fmt.Sprintf(`BEGIN ISOLATION LEVEL %s;
		SET LOCAL search_path = %s;
		SET LOCAL enable_seqscan = off;
		SET LOCAL jit = off;
		SET LOCAL bytea_output = hex;
		SET LOCAL lock_timeout = %d;
		SET LOCAL idle_in_transaction_session_timeout = %d;
		%s
		SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000 AS BIGINT), pg_backend_pid()`,
		level, p.schema, LockWait.Milliseconds(), silenceLimit.Milliseconds(), lock)
}

// lockKey returns the number of the project's advisory lock. Every release must arrive at the same one.
func (p *postgres) lockKey() uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(p.schema)) // never fails
	return hash.Sum64() >> 1
}

func (*postgres) format(tx *Tx) (int, error) {
	// The catalogue is read as a table, since a cached answer may be from before the lock was taken.
	exists, err := One[bool](tx,
		"SELECT TRUE FROM pg_tables WHERE schemaname = current_setting('search_path') AND tablename = 'format'")
	if err != nil || !exists {
		return 0, err
	}
	return One[int](tx, "SELECT number FROM format")
}

func (*postgres) setFormat(tx *Tx, format int) error {
	return tx.Exec("UPDATE format SET number = ?", format)
}

func (*postgres) integrity(tx *Tx) ([]string, error) {
	return Column[string](tx, `SELECT 'the index ' || c.relname || ' is invalid'
		FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
		WHERE c.relnamespace = CAST(current_schema() AS regnamespace) AND NOT i.indisvalid
		UNION ALL
		SELECT name || ' is off, so a crash of the server can lose writes'
		FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'`)
}

// scrub copies the live rows into new files. VACUUM FULL would keep dead ones that an old snapshot can still see.
func (p *postgres) scrub(ctx context.Context) error {
	const copyTable = `CREATE TEMP TABLE live AS TABLE %[1]s;
		TRUNCATE %[1]s;
		INSERT INTO %[1]s TABLE live;
		DROP TABLE live;`

	var script strings.Builder
	script.WriteString("LOCK TABLE project IN ACCESS EXCLUSIVE MODE;")
	for _, table := range append([]string{"ops", "unapplied", "receipts", "vectors"}, queryTables...) {
		fmt.Fprintf(&script, copyTable, table)
	}

	s, _, err := p.begin(ctx, true)
	if err != nil {
		return err
	}
	defer s.end()

	if err := s.script(script.String()); err != nil {
		return err
	}
	return s.commit(false)
}

// await listens on a connection of its own, which would be of no use to the pool afterwards.
func (p *postgres) await(ctx context.Context, isDone func() (bool, error)) error {
	if p.isPooled.Load() {
		return poll(ctx, nil, pollInterval, isDone)
	}

	conn, err := pgconn.ConnectConfig(ctx, p.address.config)
	if err != nil {
		return endedOr(ctx, p.classify(ctx, err))
	}
	defer conn.Close(context.WithoutCancel(ctx))

	if err := conn.Exec(ctx, "LISTEN "+p.schema).Close(); err != nil {
		return p.classify(ctx, err)
	}
	for {
		done, err := isDone()
		if err != nil || done {
			return err
		}
		if err := conn.WaitForNotification(ctx); err != nil {
			return p.classify(ctx, err)
		}
	}
}

// explain has nothing to add: the driver's errors have been through classify.
func (*postgres) explain(err error) error { return err }

func (p *postgres) close() error { return p.pool.close() }
