package mission

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// queue spreads phases over workers. It holds nothing that matters: the claim in the ledger says who has a phase, so a ticket may come twice, or be lost.
type queue struct {
	pool   *pgxpool.Pool
	schema string
}

// ticket offers a phase.
type ticket struct {
	Mission string `json:"mission"`
	Phase   string `json:"phase"`
}

// Kind implements river.JobArgs.
func (ticket) Kind() string { return "phase" }

func openQueue(ctx context.Context, ws *workspace.Workspace) (*queue, error) {
	server, schema := ws.Store.Jobs()
	settings, err := pgxpool.ParseConfig("")
	if err != nil {
		return nil, err
	}
	q := &queue{schema: schema}
	settings.ConnConfig.Config, settings.MaxConns = *server, 6
	if q.pool, err = pgxpool.NewWithConfig(ctx, settings); err == nil {
		err = q.migrate(ctx)
	}
	if err != nil {
		q.close()
		return nil, fault.New(fault.Unreachable, "the queue of phases cannot be opened: %v", err).WithHint("Its user needs the right to create the schema %s.", schema)
	}
	return q, nil
}

func (q *queue) migrate(ctx context.Context) error {
	return pgx.BeginFunc(ctx, q.pool, func(alone pgx.Tx) error {
		_, err := alone.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext($1))", q.schema)
		_, createErr := q.pool.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+q.schema)
		migrator, newErr := rivermigrate.New(riverpgxv5.New(q.pool), &rivermigrate.Config{Schema: q.schema, Logger: slog.New(slog.DiscardHandler)})
		if err = cmp.Or(err, createErr, newErr); err == nil {
			_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		return err
	})
}

func (q *queue) close() {
	if q != nil && q.pool != nil {
		q.pool.Close()
	}
}

func (q *queue) client(settings river.Config) (*river.Client[pgx.Tx], error) {
	settings.Schema, settings.Logger, settings.MaxAttempts = q.schema, slog.New(slog.DiscardHandler), 1
	return river.NewClient(riverpgxv5.New(q.pool), &settings)
}

func (q *queue) add(ctx context.Context, t ticket) error {
	client, err := q.client(river.Config{})
	if err == nil {
		_, err = client.Insert(ctx, t, nil)
	}
	return err
}

// work hands out tickets until ctx ends. One that is not taken goes back for a while.
func (q *queue) work(ctx context.Context, parallel int, take func(ticket) (taken bool)) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[ticket]) error {
		if take(job.Args) {
			return nil
		}
		return river.JobSnooze(2 * time.Second)
	}))
	client, err := q.client(river.Config{Workers: workers, JobTimeout: -1, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: parallel}}})
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return err
	}
	<-ctx.Done()
	return client.Stop(context.WithoutCancel(ctx))
}
