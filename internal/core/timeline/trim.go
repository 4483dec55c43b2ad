package timeline

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// worth says which copies outlast the others: those of what is uncommitted now stay, and those of lost work go last.
func (t Timeline) worth(ctx context.Context) (map[string]blob.Worth, error) {
	worth := map[string]blob.Worth{}
	err := t.db.View(ctx, func(tx *kv.Tx) error {
		open, err := losses.All(tx, "")
		if err != nil {
			return err
		}
		for _, loss := range open {
			worth[loss.Version.Sum] = blob.Precious
			touch, _, err := touches.Get(tx, kv.Key(loss.Worktree, loss.Path, loss.Step.key()))
			if err != nil {
				return err
			}
			worth[touch.After] = blob.Precious // a restore merges from it
		}
		return files.Each(tx, "", func(_ string, f File) error {
			worth[f.Version.Sum], worth[f.Staged.Sum] = blob.Pinned, blob.Pinned
			if f.Opening != nil {
				worth[f.Opening.Version.Sum] = max(worth[f.Opening.Version.Sum], blob.Precious)
			}
			return nil
		})
	})
	return worth, err
}

// makeRoom evicts copies until well under the budget, so that it is not due again soon. It spares some that are in use.
func (t Timeline) makeRoom(ctx context.Context, inUse []string) error {
	worth, err := t.worth(ctx)
	if err != nil {
		return err
	}
	for _, sum := range inUse {
		worth[sum] = blob.Pinned
	}
	_, err = t.copies.Trim(ctx, blob.Policy{Bytes: t.budget() * 3 / 5, Worth: worth})
	return err
}

// Pruned is what a pruning removed.
type Pruned struct {
	Steps, Copies int
	Bytes         int64
}

// Prune removes the steps and copies that are older than some time, apart from those of open losses.
// It gives the room back to the disk if that is quick, or if it is to be thorough.
func (t Timeline) Prune(ctx context.Context, age time.Duration, thorough, dryRun bool) (pruned Pruned, err error) {
	const quick = 64 << 20 // bytes to rewrite
	since := time.Now().Add(-age)
	if pruned.Steps, err = t.pruneSteps(ctx, since, dryRun); err != nil {
		return pruned, err
	}
	worth, err := t.worth(ctx)
	if err != nil {
		return pruned, err
	}
	if !dryRun {
		t.removeStaging()
	}
	trimmed, err := t.copies.Trim(ctx, blob.Policy{Since: since, Bytes: t.budget() * 9 / 10, Worth: worth, DryRun: dryRun})
	pruned.Copies, pruned.Bytes = trimmed.Versions, trimmed.Bytes
	if err != nil || dryRun {
		return pruned, err
	}
	if thorough {
		return pruned, errors.Join(t.copies.Compact(ctx), t.db.Compact(ctx))
	}
	if trimmed.Left < quick && t.copies.Size() > 2*trimmed.Left+quick {
		return pruned, t.copies.Compact(ctx)
	}
	return pruned, nil
}

// removeStaging clears away what a restore that was killed has left.
func (t Timeline) removeStaging() {
	entries, _ := os.ReadDir(statedir.Of(t.repo).Timeline().String()) // there may be no folder yet
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), stagingPrefix) && time.Since(info.ModTime()) > longestCall {
			_ = os.RemoveAll(filepath.Join(statedir.Of(t.repo).Timeline().String(), entry.Name())) // or else the next pruning does
		}
	}
}

func (t Timeline) pruneSteps(ctx context.Context, since time.Time, dryRun bool) (int, error) {
	if t.db.Size() == 0 {
		return 0, nil
	}
	old, err := read(ctx, t, func(tx *kv.Tx) ([]Step, error) { return t.oldSteps(tx, since) })
	if err != nil || dryRun {
		return len(old), err
	}
	for _, s := range old {
		t.unpin(ctx, s)
	}
	for some := range slices.Chunk(old, 1000) { // hooks wait for each transaction
		err := t.db.Update(ctx, func(tx *kv.Tx) error {
			for _, s := range some {
				if err := deleteStep(tx, s); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return len(old), t.db.Update(ctx, func(tx *kv.Tx) error { return t.forget(tx, since) })
}

// oldSteps lists the steps from before a time or, if steps alone fill a quarter of the budget, the oldest of them.
func (t Timeline) oldSteps(tx *kv.Tx, since time.Time) (old []Step, err error) {
	const usualSize = 1500 // bytes of a step, with its entries in other tables
	open, err := stepsWithLosses(tx)
	if err != nil {
		return nil, err
	}
	surplus := len(steps.Keys(tx, "")) - int(min(t.budget()/4/usualSize, math.MaxInt32))
	err = steps.Each(tx, "", func(_ string, s Step) error {
		if !s.At.Before(since) && len(old) >= surplus {
			return kv.Stop
		}
		if !open[s.Seq] {
			old = append(old, s)
		}
		return nil
	})
	return old, err
}

func (t Timeline) unpin(ctx context.Context, s Step) {
	repo, found := t.repo.Sibling(s.Worktree)
	if !found {
		repo = t.repo
	}
	for _, pin := range s.Dropped {
		_ = t.In(repo).partRepo(pin.Part).SetRef(ctx, pin.ref(s.Seq), "") // its repository may be gone
	}
}

func deleteStep(tx *kv.Tx, s Step) error {
	for _, f := range s.Files {
		if err := touches.Delete(tx, kv.Key(s.Worktree, f.Path, s.Seq.key())); err != nil {
			return err
		}
	}
	if err := unchecked.Delete(tx, kv.Key(s.Worktree, s.Seq.key())); err != nil {
		return err
	}
	return steps.Delete(tx, s.Seq.key())
}

// forget bounds the tables that hooks fill. A short pruning of copies leaves what sessions still need.
func (t Timeline) forget(tx *kv.Tx, since time.Time) error {
	if kept := time.Now().Add(-t.settings.Gate.Keep); kept.Before(since) {
		since = kept
	}
	seq := Seq(since.UnixNano())
	return errors.Join(
		sights.DeleteFunc(tx, "", func(_ string, s Sight) bool { return s.At.Before(since) }),
		told.DeleteFunc(tx, "", func(_ string, at time.Time) bool { return at.Before(since) }),
		aliases.DeleteFunc(tx, "", func(_ string, a Alias) bool { return a.At.Before(since) }),
		agents.DeleteFunc(tx, "", func(_ string, p presence) bool { return p.At.Before(since) }),
		notices.DeleteFunc(tx, "", func(_ string, n notice) bool { return n.Step < seq }),
		edited.DeleteFunc(tx, "", func(_ string, at Seq) bool { return at < seq }),
		breaches.DeleteFunc(tx, "", func(_ string, b Breach) bool { return b.At.Before(since) }),
		t.Withdraw(func(c Call) bool { return c.age() > longestBackground }),
	)
}

// Purge erases a secret: every copy that holds it, and its text in the commands. It returns how many copies went.
func (t Timeline) Purge(ctx context.Context, secret string, dryRun bool) (int, error) {
	sums, err := t.copies.Holding(ctx, secret)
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

func (t Timeline) purgeCalls(secret string) error {
	holds := func(c *Call) bool { return strings.Contains(c.Via, secret) }
	holding, err := t.Calls(func(c Call) bool { return holds(&c) || slices.ContainsFunc(c.Beside, holds) })
	for _, c := range holding {
		c.Beside = slices.DeleteFunc(c.Beside, holds)
		c.Via = strings.ReplaceAll(c.Via, secret, oplog.Erased)
		c.Names = slices.DeleteFunc(c.Names, func(name string) bool { return strings.Contains(name, secret) })
		err = errors.Join(err, t.saveCall(&c))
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
			inTree, inIndex := unkeep(&f.Version), unkeep(&f.Staged)
			return inTree || inIndex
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
		return files.Each(tx, t.key(), func(_ string, f File) error {
			if f.Version.Unkept || f.Staged.Unkept {
				h.Unkept = append(h.Unkept, f.Path)
			}
			return nil
		})
	})
	return h, err
}
