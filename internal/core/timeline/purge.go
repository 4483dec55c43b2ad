package timeline

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Purge erases a secret: every copy that holds it, and its text in the commands. It returns how many copies went.
func (t Timeline) Purge(ctx context.Context, secret string, dryRun bool) (int, error) {
	sums, err := t.holding(ctx, secret)
	if err != nil || dryRun {
		return len(sums), err
	}
	if t.db.Size() > 0 {
		if err := t.db.Update(ctx, func(tx *kv.Tx) error { return purgeTables(tx, secret, sums) }); err != nil {
			return 0, err
		}
	}
	if err := t.purgeCalls(secret); err != nil {
		return 0, err
	}

	for _, db := range []kv.DB{t.db, t.copies.DB} {
		if err := os.RemoveAll(db.SetAside()); err != nil {
			return 0, err
		}
	}
	return len(sums), errors.Join(t.copies.Erase(ctx, sums), t.db.Compact(ctx))
}

// holding returns the copies that hold a secret, also where a bundle has it compressed.
func (t Timeline) holding(ctx context.Context, secret string) ([]string, error) {
	sums, err := t.copies.Holding(ctx, secret)
	if err != nil {
		return nil, err
	}
	bundles, err := t.copies.Holding(ctx, git.BundleSign)
	if err != nil {
		return nil, err
	}

	for _, sum := range bundles {
		data, err := t.copies.Get(ctx, sum)
		if err != nil {
			return nil, err
		}
		if slices.Contains(sums, sum) || !git.IsBundle(data) {
			continue
		}
		holds, err := git.BundleHolds(ctx, statedir.Of(t.repo).Timeline().String(), data, secret)
		if err != nil && ctx.Err() != nil {
			return nil, err
		}
		if holds || err != nil { // what cannot be searched may hold it
			sums = append(sums, sum)
		}
	}
	return sums, nil
}

func (t Timeline) purgeCalls(secret string) error {
	if err := t.removeUnfinished(0); err != nil {
		return err
	}

	holds := func(c *Call) bool { return strings.Contains(c.Via, secret) }
	holding, err := t.Calls(func(c Call) bool { return holds(&c) || slices.ContainsFunc(c.Beside, holds) })
	for _, c := range holding {
		c.Beside = slices.DeleteFunc(c.Beside, holds)
		c.Via = strings.ReplaceAll(c.Via, secret, oplog.Erased)
		c.Names = slices.DeleteFunc(c.Names, func(name string) bool { return strings.Contains(name, secret) })
		err = errors.Join(err, t.replaceCall(&c))
	}
	return err
}

func purgeTables(tx *kv.Tx, secret string, sums []string) error {
	erase := func(via *string) bool {
		holds := strings.Contains(*via, secret)
		*via = strings.ReplaceAll(*via, secret, oplog.Erased)
		return holds
	}

	unkeep := func(v *Version) bool { // so that the next look copies the file again, if it is still there
		goes := v.Exists() && slices.Contains(sums, v.Sum)
		v.Unkept = v.Unkept || goes
		return goes
	}

	return errors.Join(
		rewrite(tx, steps, func(s *Step) bool { return erase(&s.Via) }),
		rewrite(tx, files, func(f *File) bool {
			inTree := unkeep(&f.Version)
			inIndex := unkeep(&f.Staged)
			return inTree || inIndex
		}),
		rewrite(tx, worktrees, func(w *worktree) (isChanged bool) {
			for _, p := range w.Parts {
				if p.Unpushed != nil && unkeep(&p.Unpushed.Bundle) {
					isChanged = true
				}
			}
			return isChanged
		}),
		rewrite(tx, losses, func(l *Loss) bool { return unkeep(&l.Version) }),
	)
}

// rewrite stores the values of a table that an edit says it has changed.
func rewrite[V any](tx *kv.Tx, table kv.Table[V], edit func(*V) bool) error {
	changed := map[string]V{}
	err := table.Each(tx, "", func(key string, value V) error {
		if edit(&value) {
			changed[key] = value
		}
		return nil
	})
	if err != nil {
		return err
	}
	for key, value := range changed {
		if err := table.Put(tx, key, value); err != nil {
			return err
		}
	}
	return nil
}
