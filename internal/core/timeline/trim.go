package timeline

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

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
		trees, err := worktrees.All(tx, "")
		if err != nil {
			return err
		}
		for _, w := range trees {
			for _, bundle := range w.bundles() {
				worth[bundle.Sum] = blob.Pinned
			}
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
	pruned.Steps, err = t.pruneSteps(ctx, since, dryRun)
	if err != nil {
		return pruned, err
	}

	worth, err := t.worth(ctx)
	if err != nil {
		return pruned, err
	}
	if !dryRun {
		t.removeStaging()
	}
	policy := blob.Policy{Since: since, Bytes: t.budget() * 9 / 10, Worth: worth, DryRun: dryRun}
	trimmed, err := t.copies.Trim(ctx, policy)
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
	dir := statedir.Of(t.repo).Timeline().String()
	entries, _ := os.ReadDir(dir) // there may be no folder yet
	for _, entry := range entries {
		if !statedir.IsStaging(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > longestCall {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // or else the next pruning does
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
	longAgo := time.Now().Add(-max(t.settings.Gate.Keep, commitsKept))

	// No table depends on another, so each is tried.
	return errors.Join(
		sights.DeleteFunc(tx, "", func(_ string, s Sight) bool { return s.At.Before(since) }),
		watches.DeleteFunc(tx, "", func(_ string, w Watch) bool { return w.At.Before(since) }),
		glimpses.DeleteFunc(tx, "", func(_ string, g Glimpse) bool { return g.At.Before(since) }),
		told.DeleteFunc(tx, "", func(_ string, at time.Time) bool { return at.Before(since) }),
		aliases.DeleteFunc(tx, "", func(_ string, a Alias) bool { return a.At.Before(since) }),
		agents.DeleteFunc(tx, "", func(_ string, p presence) bool { return p.At.Before(since) }),
		notices.DeleteFunc(tx, "", func(_ string, n notice) bool { return n.Step < seq }),
		edited.DeleteFunc(tx, "", func(_ string, at Seq) bool { return at < seq }),
		breaches.DeleteFunc(tx, "", func(_ string, b Breach) bool { return b.At.Before(since) }),
		branches.DeleteFunc(tx, "", func(_ string, b knownBranch) bool { return b.At.Before(since) }),
		forgetCommits(tx, longAgo),
		forgetCredits(tx, longAgo, t.budget()/16),
		t.Withdraw(func(c Call) bool { return c.age() > longestBackground }),
		t.removeUnfinished(longestCall),
	)
}
