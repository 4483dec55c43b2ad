package store

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// engine is all that a database supplies. Queries elsewhere are plain SQL with
// ? for parameters, and never read an engine's own tables.
type engine interface {
	// migrations returns the statements that lead from each format to the next.
	migrations() []string
	// begin opens a snapshot, or waits to be the only writer. It then reads the engine's clock.
	begin(ctx context.Context, writing bool) (session, time.Time, error)
	// format returns the number of migrations that have been run.
	format(tx *Tx) (int, error)
	setFormat(tx *Tx, format int) error
	// integrity returns what the engine's own check finds wrong.
	integrity(tx *Tx) ([]string, error)
	// scrub rewrites the engine's files so that they hold nothing that was deleted.
	scrub(ctx context.Context) error
	// await calls isDone at once and again whenever the log may have grown, until it says so.
	await(ctx context.Context, isDone func() (bool, error)) error
	// explain gives the engine's errors a code and a hint, and returns any other as it is.
	explain(err error) error
	close() error
}

// session is one open transaction of an engine.
type session interface {
	// exec may report a failure only at a later statement.
	exec(query string, args []any) error
	// each scans every row into dest, and then calls visit, which may run other statements.
	each(query string, args, dest []any, visit func() error) error
	// script runs statements that have no arguments.
	script(statements string) error
	// commit also wakes those who wait for the log, if that grew.
	commit(logGrew bool) error
	// end rolls back what was not committed. It fails only where there is nothing left to undo.
	end()
}

// bulkValues is the number of values written from which a session tunes its database for many more.
const bulkValues = 10_000

func lockTimedOut() error {
	return fault.New(fault.Locked, "another process has held the store's lock for %s", LockWait).
		WithHint("Try again; a large import may be running.")
}
