package timeline

import (
	"context"
	"slices"
)

// followCommits records the files that came along with HEAD, and keeps the commits that were dropped.
func (l *look) followCommits(ctx context.Context) error {
	const mostListed = 1000
	namesNothing := func(*Call) bool { return false }
	if len(l.checkout) > 0 {
		step := l.stepOfEvent(namesNothing)
		listed := l.checkout[:min(len(l.checkout), mostListed)]
		step.Files, step.Omitted = append(step.Files, listed...), len(l.checkout)-len(listed)
	}

	for _, p := range l.sortedParts() {
		for _, commit := range p.dropped {
			l.pin(ctx, l.stepOfEvent(namesNothing), p, commit)
		}
	}

	if l.isGone {
		own := l.parts[""]
		step := l.stepOfEvent(func(c *Call) bool { return c.names(".") })
		step.Removed = &Removal{Root: l.tree.Root, Head: own.now.Head, Branch: own.was.Branch}
		for _, other := range l.steps {
			other.Removed = step.Removed
		}
		return nil
	}
	return l.followBranches(ctx)
}

// followBranches keeps the commits of the branches that a command has deleted.
func (l *look) followBranches(ctx context.Context) error {
	for _, c := range l.calls {
		if !c.ending || len(c.Branches) == 0 || !l.isWhole {
			continue
		}
		dropped, err := l.repo.Unreachable(ctx, c.Branches)
		if err != nil {
			return err
		}
		for _, commit := range dropped {
			l.pin(ctx, l.stepOfEvent(func(other *Call) bool { return other == c }), l.parts[""], commit)
		}
	}
	return nil
}

// pin keeps git from collecting a commit for as long as a step is kept.
func (l *look) pin(ctx context.Context, step *Step, p *partLook, commit string) {
	pin := Pin{Part: p.folder, Commit: commit}
	if slices.Contains(step.Dropped, pin) {
		return
	}
	if p.repo.SetRef(ctx, pin.ref(step.Seq), commit) == nil { // or else git has collected it already
		step.Dropped = append(step.Dropped, pin)
	}
}
