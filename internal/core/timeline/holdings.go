package timeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// CatchUp is Look for one who asks about the past. Where nothing was ever recorded, no look could explain anything.
func (t Timeline) CatchUp(ctx context.Context) error {
	isUsed, err := read(ctx, t, func(tx *kv.Tx) (bool, error) {
		return worktrees.Has(tx, t.key()) || len(files.Keys(tx, t.key())) > 0, nil
	})
	if err != nil || !isUsed {
		return err
	}
	return t.Look(ctx)
}

// Holding is one owner's uncommitted work in one file.
type Holding struct {
	Owner Author
	Path  string
	At    time.Time // of its last step there
	Lines int       // that it has added or removed
}

// Holdings returns the worktree's uncommitted work, by path. It is as recent as the last look.
func (t Timeline) Holdings(ctx context.Context) (all []Holding, err error) {
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		return files.Each(tx, t.key(), func(key string, f File) error {
			if f.Ignored || f.Version.Git != "" && f.Version.Git == f.Base.Git { // no commit would take it
				return nil
			}
			stored, _, err := owners.Get(tx, key)
			all = append(all, PendingFile{f, stored}.holdings()...)
			return err
		})
	})
	return all, err
}

func (f PendingFile) holdings() (all []Holding) {
	add := func(owner *Author, lines int, at time.Time) {
		if owner == nil || !f.IsWork(*owner) {
			return
		}
		i := slices.IndexFunc(all, func(h Holding) bool { return h.Owner.Who() == owner.Who() })
		if i < 0 {
			i = len(all)
			all = append(all, Holding{Owner: *owner, Path: f.Path})
		}
		all[i].Lines += lines
		if at.After(all[i].At) {
			all[i].At = at
		}
		if owner.Certainty == Sure {
			all[i].Owner = *owner
		}
	}

	for _, r := range f.owners.Runs {
		if r.Uncommitted {
			add(f.owners.author(r.Author), r.Lines, r.Step.Time())
		}
	}
	for _, r := range f.owners.Ghosts {
		add(f.owners.author(r.Author), len(r.Lines), r.Step.Time())
	}
	for _, owner := range f.Holders {
		add(&owner, 0, time.Time{})
	}
	add(f.owners.author(f.owners.Shaper), 0, time.Time{})
	return all
}

// Edit is the last step in which an agent wrote a file with its own tools.
type Edit struct {
	Touch
	Path string
}

// Edits returns those of all worktrees to the files that pass a test, the latest first.
func (t Timeline) Edits(ctx context.Context, matters func(path string) bool) (all []Edit, err error) {
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		return edited.Each(tx, "", func(key string, seq Seq) error {
			parts := kv.Parts(key)
			worktree, path := parts[0], parts[2]
			if !matters(path) {
				return nil
			}
			touch, isKept, err := touches.Get(tx, kv.Key(worktree, path, seq.key()))
			if isKept {
				all = append(all, Edit{touch, path})
			}
			return err
		})
	})
	slices.SortStableFunc(all, func(a, b Edit) int { return cmp.Compare(b.Step, a.Step) })
	return all, err
}
