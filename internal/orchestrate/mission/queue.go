package mission

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// queue spreads phases over workers. It holds nothing that matters: the claim in the store says who has a phase, so a
// ticket may come twice, or be lost.
type queue struct {
	pool       *pgxpool.Pool
	schemaName string
	isPooled   bool // as store.Store.IsPooled says
}

// ticket offers a phase.
type ticket struct {
	Mission string `json:"mission"`
	Phase   string `json:"phase"`
}

// Kind implements river.JobArgs.
func (ticket) Kind() string { return "phase" }

// openQueue opens the queue on a store's server, and makes its tables if they are missing.
func openQueue(ctx context.Context, s *store.Store) (*queue, error) {
	server, schemaName := s.Jobs()
	settings, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	settings.ConnConfig.Config = *server
	settings.MaxConns = 6
	if s.IsPooled() {
		settings.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // which names no statement
	}

	pool, err := pgxpool.NewWithConfig(ctx, settings)
	if err != nil {
		return nil, queueFailure(schemaName, err)
	}

	q := &queue{pool: pool, schemaName: schemaName, isPooled: s.IsPooled()}
	if err := q.migrate(ctx); err != nil {
		q.close()
		return nil, queueFailure(schemaName, err)
	}
	return q, nil
}

func queueFailure(schemaName string, cause error) error {
	return fault.New(fault.Unreachable, "the queue of phases cannot be opened: %v", cause).
		WithHint("Its user needs the right to create the schema %s.", schemaName)
}

// migrate keeps other processes out with a transaction that only holds a lock. The work is on other connections.
func (q *queue) migrate(ctx context.Context) error {
	return pgx.BeginFunc(ctx, q.pool, func(lock pgx.Tx) error {
		if _, err := lock.Exec(ctx, lockSchema, q.schemaName); err != nil {
			return err
		}
		if _, err := q.pool.Exec(ctx, createSchema+q.schemaName); err != nil {
			return err
		}

		settings := &rivermigrate.Config{Schema: q.schemaName, Logger: slog.New(slog.DiscardHandler)}
		migrator, err := rivermigrate.New(riverpgxv5.New(q.pool), settings)
		if err != nil {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

func (q *queue) close() { q.pool.Close() }

func (q *queue) client(settings river.Config) (*river.Client[pgx.Tx], error) {
	settings.Schema = q.schemaName
	settings.PollOnly = q.isPooled
	settings.Logger = slog.New(slog.DiscardHandler)
	settings.MaxAttempts = 1 // the engine offers a phase again
	return river.NewClient(riverpgxv5.New(q.pool), &settings)
}

func (q *queue) add(ctx context.Context, t ticket) error {
	client, err := q.client(river.Config{})
	if err != nil {
		return err
	}
	_, err = client.Insert(ctx, t, nil)
	return err
}

// work hands out tickets until ctx ends. One that is not taken goes back for a while.
func (q *queue) work(ctx context.Context, parallel int, take func(context.Context, ticket) (taken bool)) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[ticket]) error {
		if take(ctx, job.Args) {
			return nil
		}
		return river.JobSnooze(2 * time.Second)
	}))

	client, err := q.client(river.Config{
		Workers:    workers,
		JobTimeout: -1, // none
		Queues:     map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: parallel}},
	})
	if err != nil {
		return err
	}

	uninterrupted := context.WithoutCancel(ctx)
	if err := client.Start(uninterrupted); err != nil {
		return err
	}
	<-ctx.Done()
	return client.Stop(uninterrupted)
}
