package gate

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/check"
	"github.com/belay-dev/belay/internal/gate/guard"
	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// guardRuns is how often a change's guards run before it gives up on a tree
// that keeps changing its result.
const guardRuns = 3

// lock keeps a worktree's writers apart. It protects correctness: between a
// plan and its last rename, no other change may touch the tree.
func lock(ctx context.Context, repo git.Repo, keepWaiting func() bool) (unlock func(), err error) {
	return fsx.Lock(ctx, filepath.Join(repo.StateDir(), "locks", repo.Worktree+".lock"), keepWaiting)
}

// Alone runs fn as the worktree's only writer, on a whole tree.
func Alone(c *action.Call, fn func() error) error {
	unlock, err := lock(c.Ctx, c.Repo, fsx.For(store.LockWait))
	if err != nil {
		return err
	}
	if unlock == nil {
		return fault.New(fault.Locked, "another Belay process has been writing to this worktree for %s", store.LockWait).WithHint("Try again.")
	}
	defer unlock()
	if err := recoverWorktree(c, c.Repo); err != nil { // the last holder may have died while we waited
		return err
	}
	return fn()
}

// transact plans a change, judges it and commits it. Guards are slow, so they
// run without the lock; the change is then planned again, and lands only if it
// is still the one that they passed.
func (g Gate) transact(c *action.Call, prepare func(*plan) (change, error)) (out outcome, err error) {
	var (
		proven   string // the digest that the guards passed
		evidence []check.Result
	)
	for run := 0; ; run++ {
		var (
			ch     change
			guards []config.Check
		)
		err := Alone(c, func() (err error) {
			if ch, err = g.plan(c, prepare); err != nil {
				return err
			}
			if guards, err = judge(c, &ch); err != nil || len(guards) > 0 && ch.digest != proven {
				return err
			}
			ch.passed, guards = append(ch.passed, evidence...), nil
			out, err = g.conclude(c, ch)
			return err
		})
		if err != nil || len(guards) == 0 {
			return out, err
		}
		if run == guardRuns {
			e := fault.New(fault.Stale, "the change's files were edited during each of %d runs of its guards", guardRuns).WithHint("Nothing was written. Lease the files, then try again.")
			e.Retryable = true
			return out, e
		}
		if evidence, err = runGuards(c, ch, guards); err != nil {
			return out, err
		}
		proven = ch.digest
	}
}

func (g Gate) plan(c *action.Call, prepare func(*plan) (change, error)) (ch change, err error) {
	err = planning(c, func(p *plan) (err error) {
		if ch, err = prepare(p); err != nil {
			return err
		}
		if !ch.method.Seals() { // a lease comes first, since no other fault matters while it lasts
			if err := g.MayWrite(c, p.past.Tx, pathsOf(p.steps)); err != nil {
				return err
			}
		}
		if ch.steps, err = p.settled(); !ch.method.Seals() {
			ch.folders = slices.Concat(ch.folders, p.newFolders(ch.steps))
		}
		return err
	})
	if err != nil {
		return ch, err
	}
	ch.files = tree.Files(ch.treeSteps())
	switch ch.digest = tree.Digest(ch.files); {
	case len(ch.steps) == 0 && len(ch.expected) == len(ch.digest):
		ch.digest = ch.expected // it is applied already
	case len(ch.steps) > 0 && !strings.HasPrefix(ch.digest, ch.expected):
		return ch, fault.New(fault.Stale, "the change now has the digest %.12s, not %.12s", ch.digest, ch.expected).WithHint("Nothing was written. Preview it again.")
	}
	return ch, nil
}

// judge runs the checks that are data, and returns the guards that apply. A
// rollback is not judged: it restores a tree that was, and must stay possible.
func judge(c *action.Call, ch *change) ([]config.Check, error) {
	if ch.method == history.Rollback || len(ch.steps) == 0 {
		return nil, nil
	}
	verdict, err := runChecks(c, *ch)
	if ch.passed = verdict.Passed; err != nil {
		return nil, err
	}
	return verdict.Guards, refusal(*ch, slices.Concat(verdict.Findings, guard.Untrusted(c.Repo, verdict.Guards)))
}

func runChecks(c *action.Call, ch change) (check.Verdict, error) {
	policy, err := Policy(c)
	snapshot := capture(c, ch.judged(), worktree{c, tree.At(c.Repo.Root)})
	snapshot.Parts = ch.parts
	return check.Run(snapshot, union(policy, ch.checks)), err
}

func refusal(ch change, findings []fault.Finding) error {
	switch {
	case len(findings) == 0:
		return nil
	case ch.method.Seals():
		return fault.Refuse(findings).WithHint("Nothing was recorded, and your edits are still in the tree. Put each finding right, then try again.")
	default:
		return fault.Refuse(findings).WithHint("Nothing was written. Put each finding right, then send the whole change again.")
	}
}

func runGuards(c *action.Call, ch change, guards []config.Check) ([]check.Result, error) {
	verdict, err := inCopy(c, ch.judged(), guards, func(scratch *guard.Copy) error {
		// The slow pass holds no lock. The second makes the copy one instant of the tree.
		if err := scratch.Mirror(c.Ctx); err != nil {
			return err
		}
		return Alone(c, func() error { return scratch.Mirror(c.Ctx) })
	})
	return verdict.Passed, cmp.Or(err, refusal(ch, verdict.Findings))
}

func inCopy(c *action.Call, steps []tree.Step, guards []config.Check, fill func(*guard.Copy) error) (check.Verdict, error) {
	if c.Remote {
		return check.Verdict{}, fault.New(fault.Refused, "this change needs the guard %s, and no command runs for a caller over HTTP", guards[0].Name()).WithHint("Make it in a clone of your own.")
	}
	scratch, err := guard.NewCopy(c.Repo)
	if err != nil {
		return check.Verdict{}, err
	}
	defer func() {
		if err := scratch.Remove(); err != nil {
			c.Warn("the guards' copy of the tree could not be removed: %v", err)
		}
	}()
	if err := fill(scratch); err != nil {
		return check.Verdict{}, err
	}
	return scratch.Run(c.Ctx, steps, guards)
}

// worktree is the caller's tree as a check.Source.
type worktree struct {
	c    *action.Call
	tree *tree.Tree
}

func (w worktree) List(under string) ([]string, error) { return w.c.Repo.Files(w.c.Ctx, under) }

func (w worktree) Read(path string) (tree.File, error) { return w.tree.Observe(path) }

func (w worktree) Has(path string) (bool, error) { return w.tree.Has(path) }
