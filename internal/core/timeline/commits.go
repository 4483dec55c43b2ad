package timeline

import (
	"context"
	"slices"
)

// followCommits records the files that came along with HEAD, and what became of commits and branches.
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
		// A broken nested repository must not blind the look at the rest.
		if err := l.followRefs(ctx, p); err != nil && p.folder == "" {
			return err
		}
	}
	if l.isWhole {
		l.followSwitch()
		if err := l.followNested(ctx); err != nil {
			return err
		}
	}

	if l.isGone {
		own := l.parts[""]
		step := l.stepOfEvent(func(c *Call) bool { return c.names(".") })
		step.Removed = &Removal{Root: l.tree.Root, Head: own.now.Head, Branch: own.was.Branch}
		for _, other := range l.steps {
			other.Removed = step.Removed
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
