// Package store keeps the op log and the tables that answer queries about it.
// Update is the one write path: an op and its effect on those tables commit
// together. What differs between databases stays behind the engine type.
package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// LockWait is how long a writer waits for another.
const LockWait = 30 * time.Second

// Store is an open database of one project.
type Store struct {
	Project string
	Server  string // the one that has it, without a password; empty for a file

	engine     engine
	unwritable error        // why the store could be opened only for reading
	fence      func() error // says that the store has moved since it was opened

	hidesPrivate bool
}

// engine is all that a database supplies. Queries elsewhere are plain SQL with
// ? for parameters, and never read an engine's own tables.
type engine interface {
	// migrations returns the statements that lead from each format to the next.
	migrations() []string
	// begin opens a snapshot, or waits to be the only writer. It then reads the engine's clock.
	begin(ctx context.Context, writing bool) (session, time.Time, error)
	format(tx *Tx) (int, error)
	setFormat(tx *Tx, format int) error
	// integrity returns what the engine's own check finds wrong.
	integrity(tx *Tx) ([]string, error)
	// scrub rewrites the engine's files so that they hold nothing that was deleted.
	scrub(ctx context.Context) error
	// await calls done at once and again whenever the log may have grown, until it says so.
	await(ctx context.Context, done func() (bool, error)) error
	// explain gives the engine's errors a code and a hint.
	explain(err error) error
	close() error
}

// bulk is the number of writes from which a session tunes its database for many more.
const bulk = 2000

// session is one open transaction of an engine.
type session interface {
	// exec may report a failure only at a later statement.
	exec(query string, args []any) error
	each(query string, args, dest []any, visit func() error) error
	script(statements string) error
	commit(logGrew bool) error
	// end rolls back what was not committed. It fails only where there is nothing left to undo.
	end()
}

// Close releases the database.
func (s *Store) Close() error { return s.engine.close() }

// Writer says who is writing, and under which rules.
type Writer struct {
	Actor  oplog.Actor
	Action string
	Rules  []Rule
	DryRun bool // decide everything, then roll back

	// Request is an id for a write that may be sent again. It lands at most
	// once, and the first record that it creates has this id.
	Request string
	// Elsewhere gives the id of a stand-in for a record of another project, or "" if the name is of none.
	Elsewhere func(tx *Tx, name string, family record.Family) (string, error)
}

// ErrRepeat says that a Writer's request has landed already.
var ErrRepeat = errors.New("the request has landed already")

// Rule is a capability's say in every local write, whichever action makes it.
// It may refuse a draft, add to it, or edit other records.
type Rule func(*Tx, *record.Draft) error

// View runs fn on one consistent snapshot. It never waits for writers.
func (s *Store) View(ctx context.Context, fn func(*Tx) error) error {
	return s.transact(ctx, nil, fn)
}

// Settled is View once no commit can still be on its way. A server may
// complete one after its client has died; a file cannot.
func (s *Store) Settled(ctx context.Context, fn func(*Tx) error) error {
	if s.Server == "" {
		return s.View(ctx, fn)
	}
	return s.transact(ctx, &Writer{DryRun: true}, fn)
}

// Update runs fn, once, as the only writer, and commits all that it did or
// nothing. When Update returns nil, the write is durable. Only after an error
// with the code fault.Uncertain may it have landed all the same.
func (s *Store) Update(ctx context.Context, w Writer, fn func(*Tx) error) error {
	if s.unwritable != nil {
		return s.unwritable
	}
	var afterCommit []func()
	err := s.transact(ctx, &w, func(tx *Tx) error {
		if s.fence != nil {
			if err := s.fence(); err != nil {
				return err
			}
		}
		if err := fn(tx); err != nil {
			return err
		}
		if err := tx.Seal(); err != nil {
			return err
		}
		afterCommit = tx.afterCommit
		return tx.index.flush(tx)
	})
	if err != nil || w.DryRun {
		return err
	}

	for _, fn := range afterCommit {
		fn()
	}
	return nil
}

// UpdateWithin is Update for a writer that waits only so long for its turn, though fn itself may take longer.
func (s *Store) UpdateWithin(ctx context.Context, wait time.Duration, w Writer, fn func(*Tx) error) error {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(wait, cancel)
	defer timer.Stop()
	err := s.Update(limited, w, func(tx *Tx) error {
		timer.Stop()
		return fn(tx)
	})
	if fault.Is(err, fault.Cancelled) && ctx.Err() == nil {
		return fault.New(fault.Locked, "another process has been writing for %s", wait)
	}
	return err
}

func (s *Store) transact(ctx context.Context, w *Writer, fn func(*Tx) error) (err error) {
	defer func() { err = s.engine.explain(err) }()
	session, now, err := s.engine.begin(ctx, w != nil)
	if err != nil {
		return cmp.Or(ctx.Err(), err) // SQLite calls a wait that was cut short "busy"
	}
	defer session.end()
	tx := &Tx{Now: now.UTC().Truncate(time.Microsecond), store: s, ctx: ctx, session: session, writer: w}
	if err := cmp.Or(tx.findHidden(), tx.once()); err != nil {
		return err
	}
	if err := fn(tx); err != nil || w == nil || w.DryRun {
		return err
	}
	if err := errors.Join(ctx.Err(), failpoint.Hit("commit:"+w.Action)); err != nil {
		return err
	}
	if err = session.commit(tx.lastOp != ""); fault.Is(err, fault.Unreachable) && tx.lastOp != "" {
		return s.inquire(context.WithoutCancel(ctx), tx.lastOp, err)
	}
	return err
}

func (tx *Tx) once() error {
	if tx.writer == nil || tx.writer.Request == "" {
		return nil
	}
	tx.nextID = tx.writer.Request
	isNew, err := One[bool](tx, "INSERT INTO requests (id) VALUES (?) ON CONFLICT DO NOTHING RETURNING TRUE", tx.writer.Request)
	if err == nil && !isNew {
		return ErrRepeat
	}
	return err
}

// inquire finds out whether an op landed, after the connection was lost during its commit.
func (s *Store) inquire(ctx context.Context, op string, lost error) error {
	const patience = 2 * time.Second
	for began := time.Now(); time.Since(began) < patience; time.Sleep(patience / 20) {
		var landed bool
		err := s.Settled(ctx, func(tx *Tx) (err error) {
			landed, err = tx.has(op)
			return err
		})
		if err == nil && landed {
			return nil
		} else if err == nil {
			return lost
		}
	}
	return fault.New(fault.Uncertain, "the write may or may not have landed: %v", lost).
		WithHint("Once the server is back, look at `belay changes` before you repeat it.")
}

// Await returns once the log is longer than seq, or ctx ends.
func (s *Store) Await(ctx context.Context, seq int64) error {
	return s.engine.explain(s.engine.await(ctx, func() (grown bool, err error) {
		err = s.View(ctx, func(tx *Tx) error {
			last, err := tx.Seq()
			grown = last > seq
			return err
		})
		return grown, err
	}))
}
