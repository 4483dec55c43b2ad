package timeline

import (
	"context"
	"fmt"
	"time"

	"github.com/belay-dev/belay/internal/platform/kv"
	"github.com/belay-dev/belay/internal/platform/text"
)

// knownBranch is the branch that an agent takes a worktree to be on.
type knownBranch struct {
	Name string    `cbor:"1,keyasint,omitempty"`
	At   time.Time `cbor:"2,keyasint"`
}

// followSwitch notes who has switched the worktree's branch. That is no news to them, nor to the agents above them.
func (l *look) followSwitch() {
	was, now := l.tree.Branch, l.repo.WorkingBranch()
	l.tree.Branch = now
	if l.isGone || l.tree.Parts[""].Refs == "" || was == now {
		return
	}

	by, _ := movers(l.calls)
	l.tree.SwitchedBy = by.Who()
	l.isUnsaved = true
	l.hasSwitched = true
	if len(by.Agents) != 1 || by.Slow { // a person may have switched while a long script ran
		return
	}
	for _, id := range append([]string{by.Agents[0].ID}, by.Agents[0].Ancestors...) {
		branches.Set(&l.batch, l.key(id), knownBranch{now, time.Now()})
	}
}

// KnowsBranch reports whether the worktree is on the branch that an agent last found there. If not, TakeSwitch is due.
func (t Timeline) KnowsBranch(ctx context.Context, agent Agent) (bool, error) {
	known, isKnown, err := t.knownBranch(ctx, agent)
	return isKnown && known.Name == t.repo.WorkingBranch(), err
}

func (t Timeline) knownBranch(ctx context.Context, agent Agent) (known knownBranch, found bool, err error) {
	err = t.db.View(ctx, func(tx *kv.Tx) error {
		known, found, err = branches.Get(tx, t.key(agent.ID))
		return err
	})
	return known, found, err
}

// TakeSwitch says that someone else has switched the branch under an agent, or returns "". The agent then knows of it.
func (r *Recorder) TakeSwitch(ctx context.Context, agent Agent) (string, error) {
	known, isKnown, err := r.knownBranch(ctx, agent)
	if err != nil {
		return "", err
	}
	if isKnown { // only a look can tell whether the agent did it itself
		if err := r.Look(ctx); err != nil && !r.isRecent {
			return "", err
		}
		if err := r.Save(ctx); err != nil {
			return "", err
		}
		known, _, err = r.knownBranch(ctx, agent)
		if err != nil {
			return "", err
		}
	}

	now := r.repo.WorkingBranch()
	branches.Set(&r.batch, r.key(agent.ID), knownBranch{now, time.Now()})
	if !isKnown || known.Name == now {
		return "", nil
	}
	who := r.tree.SwitchedBy
	if who == "" {
		who = "someone"
	}
	return fmt.Sprintf("%s switched this worktree from %s to %s", who, branchName(known.Name), branchName(now)), nil
}

func branchName(branch string) string {
	if branch == "" {
		return "a detached HEAD"
	}
	return "the branch " + text.Clip(branch, 200)
}
