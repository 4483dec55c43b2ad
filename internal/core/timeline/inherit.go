package timeline

import (
	"context"
	"os"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Inherit takes over, once for each clone, what format 1 kept of hooks and reads in the store's local tables.
// It only reads the store, whose other clones may be of an earlier release.
func (t Timeline) Inherit(ctx context.Context, from *store.Store, clone string) error {
	mark := statedir.Of(t.repo).Timeline().Inherited()
	if _, err := os.Stat(mark); err == nil {
		return nil
	}

	var batch kv.Batch
	err := from.View(ctx, func(tx *store.Tx) error {
		if err := inheritSights(tx, clone, &batch); err != nil {
			return err
		}
		if err := inheritAliases(tx, clone, &batch); err != nil {
			return err
		}
		return inheritWrites(tx, clone, &batch)
	})
	if err != nil {
		return err
	}
	if err := t.db.Commit(ctx, &batch); err != nil {
		return err
	}
	if err := os.MkdirAll(statedir.Of(t.repo).Timeline().String(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(mark, nil, 0o600)
}

// IsInherited reports whether an earlier release saw the step, and so what made it is not known.
func (s Step) IsInherited() bool { return s.Via == "" && !s.Author.IsOutside() }
