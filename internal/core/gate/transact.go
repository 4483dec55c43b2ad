package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// guardRuns is how often a change's guards run before it gives up on a tree
// that keeps changing its result.
const guardRuns = 3

// transact plans a change, judges it and commits it. Guards are slow, so they
// run without the lock; the change is then planned again, and lands only if it
// is still the one that they passed.
func transact(ctx context.Context, ws *workspace.Workspace, prepare func(*plan) (change, error)) (out outcome, err error) {
	var (
		proven   string // the digest that the guards passed
		evidence []check.Result
	)
	for run := 0; ; run++ {
		var (
			ch     change
			guards []config.Check
		)
		err := Alone(ctx, ws, func() (err error) {
			if ch, err = planChange(ctx, ws, prepare); err != nil {
				return err
			}
			if guards, err = judge(ctx, ws, &ch); err != nil || len(guards) > 0 && ch.digest != proven {
				return err
			}
			ch.passed, guards = append(ch.passed, evidence...), nil
			out, err = conclude(ctx, ws, ch)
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
		if evidence, err = runGuards(ctx, ws, ch, guards); err != nil {
			return out, err
		}
		proven = ch.digest
	}
}

func planChange(ctx context.Context, ws *workspace.Workspace, prepare func(*plan) (change, error)) (ch change, err error) {
	err = planning(ctx, ws, func(p *plan) (err error) {
		if ch, err = prepare(p); err != nil {
			return err
		}
		if !ch.method.Seals() { // a lease comes first, since no other fault matters while it lasts
			if err := lease.MayWrite(ws, p.past.Tx, pathsOf(p.steps)); err != nil {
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
