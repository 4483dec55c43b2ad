package store

import (
	"bytes"
	"context"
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

// MoveToServer joins the clone's store to its project on the server, and then removes the file. Private ops wait in a
// file of their own until the store comes back.
func (h Home) MoveToServer(ctx context.Context, from *Store, w Writer) (Moved, error) {
	project, err := h.projectOnServer(ctx, from)
	if err != nil {
		return Moved{}, err
	}
	to, release, err := h.openServerForMove(ctx, project, w.DryRun)
	if err != nil {
		return Moved{}, err
	}
	defer release()

	moved, err := move(ctx, from, to, w, nil, func(private [][]byte) error {
		if err := h.savePrivateOps(private); err != nil {
			return err
		}
		return h.NoteServer(project)
	})
	if err != nil || w.DryRun {
		return moved, err
	}
	return moved, removeSQLite(h.Dir.String())
}

// projectOnServer returns the project that a store is to join. After an adoption, all clones go by the settings.
func (h Home) projectOnServer(ctx context.Context, s *Store) (string, error) {
	var isKin bool
	err := s.View(ctx, func(tx *Tx) (err error) {
		isKin, err = tx.IsKin(h.Project)
		return err
	})
	if err != nil {
		return "", err
	}

	if isKin {
		return h.Project, nil
	}
	return s.Project, nil
}

// openServerForMove sets the project up on the server if it is missing. For a dry run, a scratch store stands in.
func (h Home) openServerForMove(ctx context.Context, project string, dryRun bool) (*Store, func(), error) {
	if !dryRun {
		return withRelease(connectOrCreate(ctx, h.URL, project))
	}

	s, err := connect(ctx, h.URL, project)
	if !fault.Is(err, fault.NotInitialised) {
		return withRelease(s, err)
	}

	at, err := parseAddress(h.URL)
	if err != nil {
		return nil, nil, err
	}
	scratch, discard, err := Scratch(ctx, project)
	if err != nil {
		return nil, nil, err
	}
	scratch.Server = at.String()
	return scratch, discard, nil
}

// withRelease returns a store that was just opened in the way that Scratch does.
func withRelease(s *Store, err error) (*Store, func(), error) {
	if err != nil {
		return nil, nil, err
	}
	return s, func() { _ = s.Close() }, nil // what was committed is durable already
}

func (h Home) savePrivateOps(lines [][]byte) error {
	if len(lines) == 0 {
		return nil
	}
	return fsx.Save(h.Dir.PrivateOps(), append(bytes.Join(lines, []byte("\n")), '\n'))
}

// MoveToFile copies the project from the server, which keeps it for the other clones.
func (h Home) MoveToFile(ctx context.Context, from *Store, w Writer) (Moved, error) {
	to, release, err := h.openFileForMove(ctx, from.Project, w.DryRun)
	if err != nil {
		return Moved{}, err
	}
	defer release()

	private, err := os.ReadFile(h.Dir.PrivateOps())
	if err != nil && !fsx.Missing(err) {
		return Moved{}, err
	}

	return move(ctx, from, to, w, private, func([][]byte) error {
		if err := os.Remove(h.Dir.Server()); err != nil {
			return err
		}
		// The private ops stay in their file until that removal is durable.
		if err := fsx.SyncDir(h.Dir.String()); err != nil {
			return err
		}
		return os.RemoveAll(h.Dir.PrivateOps())
	})
}

// openFileForMove makes an empty store. Any file in its place is left from a move that was complete.
func (h Home) openFileForMove(ctx context.Context, project string, dryRun bool) (*Store, func(), error) {
	if dryRun {
		return Scratch(ctx, project)
	}
	if err := Create(ctx, h.Dir.String(), project); err != nil {
		return nil, nil, err
	}
	return withRelease(Open(ctx, h.Dir.String()))
}

// move copies one store's ops, and some more lines, into another. switchOver then points the clone at the new store,
// given the ops that it could not take. The old store's lock is held until then, so that no write falls between them.
func move(ctx context.Context, from, to *Store, w Writer, more []byte, switchOver func([][]byte) error) (Moved, error) {
	var moved Moved
	err := from.Update(ctx, Writer{DryRun: true}, func(source *Tx) error {
		var private [][]byte
		err := to.Update(ctx, w, func(tx *Tx) (err error) {
			moved, private, err = tx.takeOver(source, more)
			return err
		})
		if err != nil {
			return err
		}
		if err := failpoint.Hit("moved"); err != nil {
			return err
		}
		if w.DryRun {
			return nil
		}

		if err := switchOver(private); err != nil {
			return err
		}
		return to.Scrub(ctx)
	})
	moved.Server = from.Server + to.Server // one of them is a file
	return moved, err
}

// takeOver absorbs another store and some more lines. It also returns the private ops that it could not take.
func (tx *Tx) takeOver(source *Tx, more []byte) (Moved, [][]byte, error) {
	copied, private, err := tx.Absorb(source)
	if err != nil {
		return Moved{}, nil, err
	}
	for line := range bytes.Lines(more) {
		if _, err := tx.Ingest(bytes.TrimSpace(line)); err != nil {
			return Moved{}, nil, err
		}
	}

	digest, err := tx.Digest()
	if err != nil {
		return Moved{}, nil, err
	}
	conflicts, _, err := tx.Count(InConflict())
	if err != nil {
		return Moved{}, nil, err
	}
	return Moved{Copied: copied, Private: len(private), Conflicts: conflicts, Digest: digest}, private, nil
}

// Absorb adds another store's ops, and fails unless it then has each of them.
// A server takes no private ones: those are returned.
func (tx *Tx) Absorb(other *Tx) (added int, private [][]byte, err error) {
	if err := tx.Adopt(other.store.Project); err != nil {
		return 0, nil, err
	}

	err = other.Lines(func(l Line) error {
		if l.Private && tx.store.isOnServer() {
			private = append(private, l.Bytes)
			return nil
		}

		arrival, err := tx.Ingest(l.Bytes)
		switch {
		case err != nil:
			return err
		case arrival.Malformed != nil:
			return damagedOp(l.ID, arrival.Malformed)
		case arrival.ID != l.ID:
			return damagedOp(l.ID, errWrongID)
		case arrival.IsNew:
			added++
		}
		return nil
	})
	return added, private, err
}
