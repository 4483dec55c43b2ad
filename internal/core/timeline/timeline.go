// Package timeline records what happens to a repository's uncommitted work, whoever does it and by whatever means.
//
// It predicts nothing. A look compares a worktree with the last look, copies what is new, and gives each difference
// to a step, whose author follows from the calls that were under way. Steps give lines their owners, and a step that
// takes away another's lines is a loss. docs/timeline.md has the rules.
//
// Its files are apart from the op store, so that nothing here waits for an import, a sync or a server, and no copy
// leaves the machine.
package timeline

import (
	"cmp"
	"context"
	"time"

	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// MaxBytes is the size of the largest file that a look copies.
const MaxBytes = 16 << 20

// The tables, with the parts of their keys. Their names, and the numbers of their values' fields, are a stored format.
const (
	worktrees = kv.Table[worktree]("worktrees") // worktree
	files     = kv.Table[File]("files")         // worktree, path
	owners    = kv.Table[ownership]("owners")   // worktree, path
	committed = kv.Table[[]owned]("committed")  // path
	steps     = kv.Table[Step]("steps")         // step
	touches   = kv.Table[Touch]("touches")      // worktree, path, step
	edited    = kv.Table[Seq]("edited")         // worktree, agent, path
	unchecked = kv.Table[Seq]("unchecked")      // worktree, step
	breaches  = kv.Table[Breach]("breaches")    // step, path
	losses    = kv.Table[Loss]("losses")        // worktree, path, step, owner
	stashes   = kv.Table[Stash]("stashes")      // repository, commit
	agents    = kv.Table[presence]("agents")    // agent
	notices   = kv.Table[notice]("notices")     // agent, step, subject
	sights    = kv.Table[Sight]("sights")       // worktree, agent, path
	told      = kv.Table[time.Time]("told")     // agent, subject
	aliases   = kv.Table[Alias]("aliases")      // name

	watches  = kv.Table[Watch]("watches")    // worktree, agent, path
	glimpses = kv.Table[Glimpse]("glimpses") // worktree, agent, path

	commits    = kv.Table[Commit]("commits")       // commit
	credits    = kv.Table[credit]("credits")       // path, step
	likenesses = kv.Table[string]("likenesses")    // likeness
	committers = kv.Table[presence]("committers")  // agent
	branches   = kv.Table[knownBranch]("branches") // worktree, agent
)

// Timeline is a repository's timeline, as one of its worktrees sees it. Making one opens nothing.
type Timeline struct {
	repo     git.Repo
	settings config.Config
	db       kv.DB
	copies   blob.Store
	cache    *cache
}

// Of returns the timeline of a worktree.
func Of(repo git.Repo, settings config.Config) Timeline {
	return Timeline{
		repo:     repo,
		settings: settings,
		db:       kv.DB(statedir.Of(repo).Timeline().Steps()),
		copies:   blob.Store{DB: kv.DB(statedir.Of(repo).Timeline().Copies())},
		cache:    &cache{},
	}
}

// Anew returns the same timeline without the versions that this one holds in memory.
func (t Timeline) Anew() Timeline { return Of(t.repo, t.settings) }

// In returns the same timeline as another of the repository's worktrees sees it.
func (t Timeline) In(repo git.Repo) Timeline {
	t.repo = repo
	return t
}

// Repo returns the worktree.
func (t Timeline) Repo() git.Repo { return t.repo }

// budget has a default of its own, since a config that cannot be read must not empty the store.
func (t Timeline) budget() int64 { return int64(cmp.Or(t.settings.Timeline.BudgetMiB, 1024)) << 20 }

// key names something in this worktree.
func (t Timeline) key(parts ...string) string {
	return kv.Key(append([]string{t.repo.Worktree}, parts...)...)
}

// read returns what one snapshot gives.
func read[T any](ctx context.Context, t Timeline, query func(*kv.Tx) (T, error)) (result T, err error) {
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		result, err = query(tx)
		return err
	})
	return result, err
}
