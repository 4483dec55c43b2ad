// Package store keeps the op log, and the tables that answer queries about it.
//
// Update is the one write path. Its function edits drafts, Seal turns them into an op (write.go), and the op is
// appended to the log and applied to the query tables (apply.go). All of that commits together. An op from another
// clone joins the same path through Ingest. The query tables follow from the log alone, so Rebuild can make them again.
//
// What differs between SQLite and PostgreSQL stays behind the interfaces in engine.go.
package store

import (
	"context"
	"errors"
	"io/fs"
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

	engine       engine
	home         *Home       // from which it was opened, or nil
	file         fs.FileInfo // the database as it was opened from there, unless it is on a server
	unwritable   error       // why it could be opened only for reading
	hidesPrivate bool
	isClosed     bool
	isUnmigrated bool // it is read in an earlier format
}

// Close releases the database.
func (s *Store) Close() error {
	if s.isClosed { // its engine may be another call's by now
		return nil
	}
	s.isClosed = true
	return s.engine.close()
}

func (s *Store) isOnServer() bool { return s.Server != "" }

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
	return s.engine.explain(s.transact(ctx, nil, fn))
}

// Settled is View once no commit can still be on its way. A server may
// complete one after its client has died; a file cannot.
func (s *Store) Settled(ctx context.Context, fn func(*Tx) error) error {
	if !s.isOnServer() {
		return s.View(ctx, fn)
	}
	return s.engine.explain(s.transact(ctx, &Writer{DryRun: true}, fn))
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
		if err := s.CheckNotMoved(); err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return err
		}
		if err := tx.Seal(); err != nil {
			return err
		}
		if err := tx.endRun(); err != nil {
			return err
		}
		afterCommit = tx.afterCommit
		return tx.index.flush(tx)
	})
	if err != nil {
		return s.engine.explain(err)
	}
	if w.DryRun {
		return nil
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

// transact runs fn in a transaction. Without a writer, that is a snapshot.
func (s *Store) transact(ctx context.Context, w *Writer, fn func(*Tx) error) error {
	session, now, err := s.engine.begin(ctx, w != nil)
	if err != nil {
		return endedOr(ctx, err)
	}
	defer session.end()

	tx := &Tx{Now: now.UTC().Truncate(time.Microsecond), store: s, ctx: ctx, session: session, writer: w}
	if err := tx.findHidden(); err != nil {
		return err
	}
	if err := tx.recordRequest(); err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return err
	}

	if w == nil || w.DryRun {
		return nil
	}
	return s.commit(ctx, tx)
}

// endedOr returns the context's error if that has ended, and otherwise err. An engine has errors of its own for a wait
// that was cut short: SQLite calls it "busy", and a dial calls it a timeout.
func endedOr(ctx context.Context, err error) error {
	// A dial copies the deadline into a timer of its own, which may fire just before the context's.
	deadline, hasDeadline := ctx.Deadline()
	if hasDeadline && !time.Now().Before(deadline) {
		<-ctx.Done()
	}

	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// recordRequest notes that the writer's request has landed, or returns ErrRepeat if it had before.
func (tx *Tx) recordRequest() error {
	if tx.writer == nil || tx.writer.Request == "" {
		return nil
	}

	const insert = "INSERT INTO requests (id) VALUES (?) ON CONFLICT DO NOTHING RETURNING TRUE"
	isNew, err := One[bool](tx, insert, tx.writer.Request)
	if err != nil {
		return err
	}
	if !isNew {
		return ErrRepeat
	}
	tx.nextID = tx.writer.Request
	return nil
}

func (s *Store) commit(ctx context.Context, tx *Tx) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := failpoint.Hit("commit:" + tx.writer.Action); err != nil {
		return err
	}

	logGrew := tx.lastOp != ""
	err := tx.session.commit(logGrew)
	if logGrew && fault.Is(err, fault.Unreachable) {
		return s.confirmLanded(context.WithoutCancel(ctx), tx.lastOp, err)
	}
	return err
}

// confirmLanded finds out whether an op landed, after the connection was lost during its commit.
func (s *Store) confirmLanded(ctx context.Context, op string, lost error) error {
	const patience = 2 * time.Second

	for began := time.Now(); time.Since(began) < patience; time.Sleep(patience / 20) {
		var landed bool
		err := s.Settled(ctx, func(tx *Tx) (err error) {
			landed, err = tx.hasOp(op)
			return err
		})
		if err != nil {
			continue // the server is not back yet
		}
		if !landed {
			return lost
		}
		return nil
	}
	return fault.New(fault.Uncertain, "the write may or may not have landed: %v", lost).
		WithHint("Once the server is back, look at `belay changes` before you repeat it.")
}

// Await returns once the log is longer than seq, ctx ends, or the store was moved.
func (s *Store) Await(ctx context.Context, seq int64) error {
	hasGrown := func() (bool, error) {
		if err := s.CheckNotMoved(); err != nil {
			return false, err
		}

		var last int64
		err := s.View(ctx, func(tx *Tx) (err error) {
			last, err = tx.Seq()
			return err
		})
		return last > seq, err
	}
	return s.engine.explain(s.engine.await(ctx, hasGrown))
}
