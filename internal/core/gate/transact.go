package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// maxGuardRuns is how often a change's guards run before it gives up on a tree that keeps changing its result.
const maxGuardRuns = 3

// preparer gives a plan its steps, and returns what else there is to say of the change. It may be called again, with a
// new plan.
type preparer func(*plan) (*change, error)

// transact plans a change, judges it and commits it. One that fails on HEAD with the caller's lines gets a second try,
// with the uncommitted work of a person and of agents that have left. The caller may well have been asked to go on from
// that, and cannot wait for anyone to commit it.
func transact(ctx context.Context, ws *workspace.Workspace, prepare preparer) (outcome, error) {
	var last *change
	var restsOn []timeline.Author
	prepareAndKeep := func(p *plan) (*change, error) {
		ch, err := prepare(p)
		if err != nil {
			return nil, err
		}
		ch.restsOn = restsOn
		last = ch
		return ch, nil
	}

	out, refusal := transactOnce(ctx, ws, prepareAndKeep)
	if refusal == nil || len(fault.From(refusal).Findings) == 0 || last == nil || last.view == nil {
		return out, refusal
	}
	restsOn, err := last.view.absentOwners(ctx, ws)
	if err != nil {
		return outcome{}, err
	}
	if len(restsOn) == 0 {
		return outcome{}, refusal
	}

	out, err = transactOnce(ctx, ws, prepareAndKeep)
	if fault.Is(err, fault.Refused) { // that work is no help, and may have faults of its own
		return outcome{}, refusal
	}
	if err != nil {
		return outcome{}, err
	}
	ws.Warn("this passes only with the uncommitted work of %s, so do not commit it without that", timeline.Who(restsOn))
	return out, nil
}

// transactOnce is one try. Guards are slow, so they run without the lock; the change is then planned again, and lands
// only if it is still the one that they passed.
func transactOnce(ctx context.Context, ws *workspace.Workspace, prepare preparer) (outcome, error) {
	var proof guardProof
	for runs := 0; ; runs++ {
		var last attempt
		err := WithWorktreeLock(ctx, ws, func() error {
			var err error
			last, err = attemptChange(ctx, ws, prepare, proof)
			return err
		})
		if err != nil {
			return outcome{}, err
		}
		if len(last.guardsToRun) == 0 {
			return last.outcome, nil
		}

		if runs == maxGuardRuns {
			return outcome{}, keptChangingError()
		}
		proof, err = runGuards(ctx, ws, last.change, last.guardsToRun)
		if err != nil {
			return outcome{}, err
		}
	}
}

func keptChangingError() error {
	e := fault.New(fault.Stale, "the change's files were edited during each of %d runs of its guards", maxGuardRuns)
	e.Retryable = true
	return e.WithHint("Nothing was written. Lease the files, then try again.")
}

// attempt is how far a change came while the lock was held: to guards that must run first, or else to its outcome.
type attempt struct {
	change      *change
	guardsToRun []config.Check
	outcome     outcome
}

// attemptChange takes a change as far as it can go. The caller holds the lock.
func attemptChange(ctx context.Context, ws *workspace.Workspace, prepare preparer, proof guardProof) (attempt, error) {
	ch, err := planChange(ctx, ws, prepare)
	if err != nil {
		return attempt{}, err
	}

	verdict, err := judge(ctx, ws, ch)
	if err != nil {
		return attempt{}, err
	}
	if len(verdict.Guards) > 0 && ch.digest != proof.digest {
		return attempt{change: ch, guardsToRun: verdict.Guards}, nil
	}
	ch.passed = slices.Concat(verdict.Passed, proof.passed)

	out, err := conclude(ctx, ws, ch)
	if err != nil {
		return attempt{}, err
	}
	if ch.begun != nil && !ws.DryRun {
		_ = ch.begun.Remove() // if it stays, applying it again changes nothing
	}
	return attempt{change: ch, outcome: out}, nil
}

// planChange returns a change with its steps, its files and its digest.
func planChange(ctx context.Context, ws *workspace.Workspace, prepare preparer) (*change, error) {
	var ch *change
	err := withPlan(ctx, ws, func(p *plan) error {
		var err error
		ch, err = prepare(p)
		if err != nil {
			return err
		}
		return takeSteps(ch, p)
	})
	if err != nil {
		return nil, err
	}

	if ch.writesFiles() {
		t := timeline.Of(ws.Repo, ws.Config)
		ch.shared, err = t.SharedWithOthers(ctx, timeline.AgentOf(ws.Caller), pathsOf(ch.steps))
		if err != nil {
			return nil, err
		}
	}
	ch.files = ch.describeFiles()
	ch.digest = tree.Digest(ch.files)

	if len(ch.steps) == 0 {
		if len(ch.expectedDigest) == len(ch.digest) { // that change is applied already
			ch.digest = ch.expectedDigest
		}
		return ch, nil
	}
	if !strings.HasPrefix(ch.digest, ch.expectedDigest) {
		return nil, fault.New(fault.Stale, "the change now has the digest %.12s, not %.12s",
			ch.digest, ch.expectedDigest).
			WithHint("Nothing was written. Preview it again.")
	}
	return ch, nil
}

// takeSteps gives a change the steps of its plan, unless something stands in their way.
func takeSteps(ch *change, p *plan) error {
	if ch.writesFiles() { // a lease comes first, since no other fault matters while it lasts
		if err := p.checkLeases(); err != nil {
			return err
		}
	}

	steps, err := p.result()
	if err != nil {
		return err
	}

	ch.steps = steps
	if ch.writesFiles() {
		ch.folders = append(ch.folders, p.newFolders(steps)...)
	}
	return nil
}

// conclude commits or previews a change that has passed. The caller holds the lock.
func conclude(ctx context.Context, ws *workspace.Workspace, ch *change) (outcome, error) {
	if len(ch.steps) == 0 {
		return concludeEmpty(ctx, ws, ch)
	}
	if ws.DryRun {
		return preview(ctx, ws, ch)
	}
	return commit(ctx, ws, ch)
}

// concludeEmpty records no change, but still makes the writes that were to commit with it.
func concludeEmpty(ctx context.Context, ws *workspace.Workspace, ch *change) (outcome, error) {
	if len(ch.alongside) > 0 {
		if err := ws.Update(ctx, ch.writeAlongside); err != nil {
			return outcome{}, err
		}
	}
	return ch.outcome(statusNoop), nil
}
