package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Moved is what became of a store's ops.
type Moved struct {
	Server    string // the one that it went to or came from
	Copied    int    // that the other store lacked
	Private   int    // that stay on this machine
	Conflicts int    // records
	Digest    string // of the new store
}

// Absorb adds another store's ops, and fails unless it then has each of them.
// A server takes no private ones: those are returned.
func (tx *Tx) Absorb(other *Tx) (added int, private [][]byte, err error) {
	if err := tx.Adopt(other.store.Project); err != nil {
		return 0, nil, err
	}
	err = other.Lines(func(l Line) error {
		if l.Private && tx.store.Server != "" {
			private = append(private, l.Bytes)
			return nil
		}
		arrival, err := tx.Ingest(l.Bytes)
		if added += flag(arrival.IsNew); err == nil && arrival.ID != l.ID {
			err = damagedOp(l.ID, cmp.Or(arrival.Malformed, errors.New("it does not match its id")))
		}
		return err
	})
	return added, private, err
}

// privateOps names the file where private ops wait while the store is on a server.
func (h Home) privateOps() string { return h.Dir.PrivateOps() }

// MoveToServer joins the clone's store to its project on the server, and then removes the file.
func (h Home) MoveToServer(ctx context.Context, from *Store, w Writer) (moved Moved, err error) {
	project := from.Project
	err = from.View(ctx, func(tx *Tx) error { // after an adoption, all clones go by the settings
		isKin, err := tx.IsKin(h.Project)
		if isKin {
			project = h.Project
		}
		return err
	})
	open := Establish
	if w.DryRun {
		open = Connect
	}
	to, openErr := open(ctx, h.URL, project)
	if w.DryRun && fault.Is(openErr, fault.NotInitialised) {
		var discard func()
		if to, discard, openErr = Scratch(ctx, project); openErr == nil {
			defer discard()
			at, _ := parseAddress(h.URL) // Connect has taken it
			to.Server = at.String()
		}
	}
	if err := cmp.Or(err, openErr); err != nil {
		return moved, err
	}
	defer to.Close()
	moved, err = move(ctx, from, to, w, nil, func(private [][]byte) error {
		if len(private) > 0 {
			if err := fsx.Save(h.privateOps(), append(bytes.Join(private, []byte("\n")), '\n')); err != nil {
				return err
			}
		}
		return h.Settle(project)
	})
	if err != nil || w.DryRun {
		return moved, err
	}
	return moved, removeSQLite(h.Dir.String())
}

// MoveToFile copies the project from the server, which keeps it for the other clones.
func (h Home) MoveToFile(ctx context.Context, from *Store, w Writer) (moved Moved, err error) {
	var (
		to      *Store
		discard func()
	)
	if w.DryRun {
		to, discard, err = Scratch(ctx, from.Project)
	} else if err = Create(ctx, h.Dir.String(), from.Project); err == nil { // any file there is left from a move that was complete
		to, err = Open(ctx, h.Dir.String())
		discard = func() { _ = to.Close() } // what was committed is durable already
	}
	if err != nil {
		return moved, err
	}
	defer discard()
	private, err := os.ReadFile(h.privateOps())
	if err != nil && !fsx.Missing(err) {
		return moved, err
	}
	return move(ctx, from, to, w, private, func([][]byte) error {
		if err := os.Remove(h.notePath()); err != nil {
			return err
		}
		return errors.Join(fsx.SyncDir(h.Dir.String()), os.RemoveAll(h.privateOps()))
	})
}

// move holds the old store's lock until the clone has turned to the new one, so that no write falls between them.
func move(ctx context.Context, from, to *Store, w Writer, more []byte, turn func(private [][]byte) error) (moved Moved, err error) {
	moved.Server = from.Server + to.Server
	err = from.Update(ctx, Writer{DryRun: true}, func(source *Tx) error {
		var private [][]byte
		err := to.Update(ctx, w, func(tx *Tx) (err error) {
			moved.Copied, private, err = tx.Absorb(source)
			for line := range bytes.Lines(more) {
				if err == nil {
					_, err = tx.Ingest(bytes.TrimSpace(line))
				}
			}
			if moved.Private = len(private); err == nil {
				moved.Digest, err = tx.Digest()
			}
			if err == nil {
				moved.Conflicts, _, err = tx.Count(InConflict())
			}
			return err
		})
		if err = cmp.Or(err, failpoint.Hit("moved")); err != nil || w.DryRun {
			return err
		}
		return cmp.Or(turn(private), to.Scrub(ctx))
	})
	return moved, err
}
