package timeline

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/platform/kv"
)

// recall finds each change's cause, and reads in one snapshot what the timeline knows of the files.
func (l *look) recall(ctx context.Context) error {
	if len(l.diffs) == 0 {
		return nil
	}
	if err := l.Save(ctx); err != nil { // of an earlier look
		return err
	}

	for _, d := range l.diffs {
		if d.isChanged {
			d.cause = l.attribute(d)
		}
	}

	return l.db.View(ctx, func(tx *kv.Tx) error {
		for _, d := range l.diffs {
			if err := l.recallFile(tx, d); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *look) recallFile(tx *kv.Tx, d *diff) (err error) {
	d.stored, _, err = owners.Get(tx, l.key(d.Path))
	if err != nil {
		return err
	}

	if l.isWhole {
		d.committed, _, err = committed.Get(tx, kv.Key(d.Path))
		if err != nil {
			return err
		}
	}
	if d.staged.Exists() {
		d.StagedBy, err = l.writerOf(tx, d)
		if err != nil {
			return err
		}
	}

	if !d.isChanged {
		return nil
	}
	return l.recallChanged(tx, d)
}

// recallChanged reads what it takes to judge a change: the work that it may bring back, and what its author had seen.
func (l *look) recallChanged(tx *kv.Tx, d *diff) (err error) {
	if !d.isKnown && l.tree.Parts == nil {
		if err := l.recallWriter(tx, d); err != nil {
			return err
		}
	}

	d.losses, err = losses.All(tx, l.key(d.Path))
	if err != nil {
		return err
	}
	for _, seq := range l.sourcesOf(d) {
		if _, has := l.sources[seq]; has {
			continue
		}
		l.sources[seq], _, err = steps.Get(tx, seq.key())
		if err != nil {
			return err
		}
	}

	agent, isKnown := d.step.Author.One()
	if !isKnown {
		return nil
	}
	d.sight, _, err = sights.Get(tx, l.key(agent.ID, d.Path))
	return err
}

// recallWriter serves a worktree's first look: an earlier release may have seen an agent write a file as it is.
func (l *look) recallWriter(tx *kv.Tx, d *diff) error {
	return touches.Backward(tx, l.key(d.Path), func(_ string, last Touch) error {
		if last.After == d.after.Sum && d.step.Author.IsOutside() {
			d.cause = cause{step: l.stepFor(last.Author, nil)}
		}
		return kv.Stop
	})
}

// writerOf returns the author of a version that is now only in the index.
func (l *look) writerOf(tx *kv.Tx, d *diff) (*Author, error) {
	var author *Author
	err := touches.Backward(tx, l.key(d.Path), func(_ string, t Touch) error {
		if t.After != d.Staged.Sum {
			return nil
		}
		author = &t.Author
		return kv.Stop
	})
	if author == nil {
		guess, _ := l.authorOf(d)
		author = &guess
	}
	return author, err
}

// sourcesOf lists the steps that took lines out of a file which may now be coming back.
func (l *look) sourcesOf(d *diff) (sources []Seq) {
	for _, loss := range d.losses {
		sources = append(sources, loss.Step)
	}
	for _, s := range l.stashes {
		if seq, has := s.Files[d.Path]; has {
			sources = append(sources, seq)
		}
	}
	if d.call != nil {
		sources = append(sources, d.call.Reverts...)
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}
