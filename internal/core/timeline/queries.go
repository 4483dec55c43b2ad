package timeline

import (
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/kv"
)

func inheritSights(tx *store.Tx, clone string, batch *kv.Batch) error {
	var (
		agent, place, path, sum string
		at                      int64
	)
	const query = "SELECT agent, worktree, path, sha256, at FROM seen WHERE worktree LIKE ?"
	return tx.Each(query, []any{"%@" + clone}, []any{&agent, &place, &path, &sum, &at}, func() error {
		key := kv.Key(strings.TrimSuffix(place, "@"+clone), agent, path)
		sight := Sight{Sum: sum, At: time.UnixMicro(at)}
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
	columns := []any{&num, &place, &path, &agent.ID, &agent.Name, &was, &became, &at}
	return tx.Each(query, []any{"%@" + clone}, columns, func() error {
		step := Step{
			Seq:      Seq(at*1000 + num%1000),
			At:       time.UnixMicro(at),
			Worktree: strings.TrimSuffix(place, "@"+clone),
			Author:   Author{Agents: []Agent{agent}, Certainty: Likely},
			Kind:     Running,
			Files:    []Change{{Path: path, Before: versionOf(was), After: versionOf(became)}},
		}
		step.index(batch)
		return nil
	})
}
