package timeline

import (
	"context"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// Health is what doctor says of the timeline.
type Health struct {
	Steps   int
	Bytes   int64
	Budget  int64
	Unkept  []string // the worktree's files that have no copy
	Damaged []string // the files that were set aside
}

// Health reads every table that a look needs.
func (t Timeline) Health(ctx context.Context) (Health, error) {
	h := Health{Bytes: t.db.Size() + t.copies.Size(), Budget: t.budget()}
	for _, db := range []kv.DB{t.db, t.copies.DB} {
		if _, err := os.Lstat(db.SetAside()); err == nil {
			h.Damaged = append(h.Damaged, db.SetAside())
		}
	}
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		h.Steps = len(steps.Keys(tx, ""))
		w, _, err := worktrees.Get(tx, t.key())
		if err != nil {
			return err
		}
		for path, bundle := range w.bundles() {
			if bundle.Unkept {
				h.Unkept = append(h.Unkept, path)
			}
		}
		slices.Sort(h.Unkept)
		return files.Each(tx, t.key(), func(_ string, f File) error {
			if f.Version.Unkept || f.Staged.Unkept {
				h.Unkept = append(h.Unkept, f.Path)
			}
			return nil
		})
	})
	return h, err
}
