package store

import (
	"context"
	"os"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// RecoverHint is the next step after damage to a database's file.
const RecoverHint = "`belay recover` sets it aside and restores the records from the remote. " +
	"`belay recover FILE` takes a backup too."

// Condition is the state of a clone's file.
type Condition int

// The conditions.
const (
	Sound   Condition = iota
	Empty             // sound but without ops, like one that was made in place of a deleted one
	Missing           // there is no file
	Damaged           // beyond what a rebuild mends
)

// Condition reads all of the clone's file.
func (h Home) Condition(ctx context.Context) (Condition, error) {
	ops, err := checkFile(ctx, h.Dir.String())
	switch {
	case fault.Is(err, fault.NotInitialised):
		return Missing, nil
	case fault.Is(err, fault.Damaged):
		return Damaged, nil
	case err == nil && ops == 0:
		return Empty, nil
	default:
		return Sound, err
	}
}

// checkFile returns the number of a sound file's ops.
func checkFile(ctx context.Context, dir string) (int, error) {
	s, err := Open(ctx, dir)
	if err != nil {
		return 0, err
	}
	defer s.Close()

	ops := 0
	err = s.View(ctx, func(tx *Tx) error {
		faults, err := tx.Integrity()
		if err != nil {
			return err
		}
		if len(faults) > 0 {
			return fault.New(fault.Damaged, "%s", faults[0])
		}
		return tx.Ops(func(int64, *oplog.Op) error {
			ops++
			return nil
		})
	})
	return ops, err
}

// IsOnServer reports whether the clone keeps its store on a server.
func (h Home) IsOnServer() bool {
	_, onServer, _ := h.readNote() // Open reports one that cannot be read
	return onServer
}

// StartAnew moves the clone's file into another folder, and makes an empty store. The caller keeps creators apart.
func (h Home) StartAnew(ctx context.Context, aside statedir.Store) error {
	if err := os.MkdirAll(aside.String(), 0o777); err != nil {
		return err
	}

	// The database goes last, so that after a crash it is still found damaged.
	for _, suffix := range []string{"-wal", "-shm", ""} {
		err := os.Rename(h.Dir.Database()+suffix, aside.Database()+suffix)
		if err != nil && !fsx.Missing(err) {
			return err
		}
	}
	if err := fsx.SyncDir(aside.String()); err != nil {
		return err
	}
	_ = os.Remove(aside.String()) // which goes only if there was nothing to move
	return Create(ctx, h.Dir.String(), h.Project)
}

// Salvage takes in the ops that can still be read from a damaged file, and counts them. Each op is checked against its
// id, so none that is damaged gets in.
func (tx *Tx) Salvage(ctx context.Context, from statedir.Store) (int, error) {
	damaged, err := Open(ctx, from.String())
	if err != nil {
		return 0, nil //nolint:nilerr // nothing can be read
	}
	defer damaged.Close()

	saved := 0
	var writeErr error
	_ = damaged.View(ctx, func(source *Tx) error { // the reading ends where the damage begins
		return source.Lines(func(l Line) error {
			op, _ := oplog.Parse(l.Bytes) // an op of a later format has an id too
			if op == nil || op.ID != l.ID {
				return nil
			}
			saved++
			_, writeErr = tx.Ingest(l.Bytes)
			return writeErr
		})
	})
	return saved, writeErr
}
