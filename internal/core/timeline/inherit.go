package timeline

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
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

func inheritSights(tx *store.Tx, clone string, batch *kv.Batch) error {
	var (
		agent, place, path, sum string
		at                      int64
	)
	const query = "SELECT agent, worktree, path, sha256, at FROM seen WHERE worktree LIKE ?"
	return tx.Each(query, []any{"%@" + clone}, []any{&agent, &place, &path, &sum, &at}, func() error {
		key, sight := kv.Key(strings.TrimSuffix(place, "@"+clone), agent, path), Sight{Sum: sum, At: time.UnixMicro(at)}
		batch.Add(func(tx *kv.Tx) error {
			if sights.Has(tx, key) { // another process was first, and its agent has read on
				return nil
			}
			return sights.Put(tx, key, sight)
		})
		return nil
	})
}

func inheritAliases(tx *store.Tx, clone string, batch *kv.Batch) error {
	var (
		name, session, dir string
		at                 int64
	)
	const query = "SELECT key, session, dir, at FROM aliases WHERE key LIKE ?"
	return tx.Each(query, []any{clone + " %"}, []any{&name, &session, &dir, &at}, func() error {
		aliases.Set(batch, strings.TrimPrefix(name, clone+" "), Alias{session, dir, time.UnixMicro(at)})
		return nil
	})
}

// IsInherited reports whether an earlier release saw the step, and so what made it is not known.
func (s Step) IsInherited() bool { return s.Via == "" && !s.Author.IsOutside() }

// inheritWrites makes a step of each write that a hook saw. Those did not tell an edit tool from a command.
func inheritWrites(tx *store.Tx, clone string, batch *kv.Batch) error {
	var (
		agent                    Agent
		place, path, was, became string
		num, at                  int64
	)
	versionOf := func(sum string) Version {
		if sum == "" {
			return Version{}
		}
		return Version{Sum: sum, Mode: tree.DefaultMode}
	}
	const query = `SELECT num, worktree, path, agent, name, was, became, at FROM writes
		WHERE worktree LIKE ? AND agent <> '' AND NOT refused ORDER BY num`
	return tx.Each(query, []any{"%@" + clone}, []any{&num, &place, &path, &agent.ID, &agent.Name, &was, &became, &at}, func() error {
		step := Step{
			Seq: Seq(at*1000 + num%1000), At: time.UnixMicro(at), Worktree: strings.TrimSuffix(place, "@"+clone),
			Author: Author{Agents: []Agent{agent}, Certainty: Likely}, Kind: Running,
			Files: []Change{{Path: path, Before: versionOf(was), After: versionOf(became)}},
		}
		step.index(batch)
		return nil
	})
}
