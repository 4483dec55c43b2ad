package replica

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
)

// push publishes the unsent ops as one commit on the remote's tip. If that may hold purged
// text, it publishes all ops without a parent instead, so that nothing reaches the text.
func (s Sync) push(ctx context.Context, at checkpoint, unsent []string, report *Report) error {
	hasLog := at.tip != ""
	afresh := !hasLog || at.tainted || s.Restore
	if !afresh && len(unsent) == 0 {
		return nil
	}

	report.triedRewrite = afresh && hasLog
	if !s.Writer.DryRun {
		if err := s.publish(ctx, at, unsent, afresh); err != nil {
			return err
		}
	}

	report.Sent = len(unsent)
	report.Created = !hasLog
	report.Rewritten = afresh && hasLog
	return nil
}

func (s Sync) publish(ctx context.Context, at checkpoint, unsent []string, afresh bool) error {
	var next checkpoint
	var err error
	if afresh {
		next, err = s.commitAll(ctx)
	} else {
		next, err = s.commitUnsent(ctx, at, unsent)
	}
	if err != nil {
		return err
	}
	if err := failpoint.Hit("built"); err != nil {
		return err
	}

	repo := s.Remote.Repo
	if err := repo.Push(ctx, s.Remote.Name, s.Remote.Ref, at.tip, next.tip); err != nil {
		return err
	}
	if err := failpoint.Hit("pushed"); err != nil {
		return err
	}

	// It is sent, and both git and the store should know that, whatever happens to the other or to ctx.
	ctx = context.WithoutCancel(ctx)
	trackErr := repo.SetRef(ctx, s.Remote.trackingRef(), next.tip)
	saveErr := s.Store.Update(ctx, s.Writer, func(tx *store.Tx) error {
		return s.recordPush(tx, at, next, unsent, afresh)
	})
	return errors.Join(trackErr, saveErr)
}

// commitAll makes a commit of every shared op, without a parent.
func (s Sync) commitAll(ctx context.Context) (checkpoint, error) {
	var seq int64
	tip, err := s.commit(ctx, "", func(tx *store.Tx, w segmentWriter) (err error) {
		seq, err = tx.Seq()
		if err != nil {
			return err
		}
		if err := w.add(markerFile, []byte(markerText)); err != nil {
			return err
		}
		return tx.Lines(w.write)
	})
	return checkpoint{tip: tip, seq: seq}, err
}

// commitUnsent makes a commit that adds some ops to the remote's.
func (s Sync) commitUnsent(ctx context.Context, at checkpoint, unsent []string) (checkpoint, error) {
	tip, err := s.commit(ctx, at.tip, func(tx *store.Tx, w segmentWriter) error {
		for _, id := range unsent {
			line, err := tx.Line(id)
			if err != nil {
				return err
			}
			if err := w.write(line); err != nil {
				return err
			}
		}
		return nil
	})
	return checkpoint{tip: tip, seq: at.seq}, err
}

// commit makes a commit of what fill writes from one snapshot of the store.
func (s Sync) commit(ctx context.Context, parent string, fill func(*store.Tx, segmentWriter) error) (string, error) {
	return s.Remote.Repo.Build(ctx, parent, "Sync", func(add addFile) error {
		return s.Store.View(ctx, func(tx *store.Tx) error {
			w := newSegmentWriter(add)
			if err := fill(tx, w); err != nil {
				return err
			}
			return w.finish()
		})
	})
}

// recordPush moves the checkpoint on, unless another clone's sync has done that meanwhile.
func (s Sync) recordPush(tx *store.Tx, from, to checkpoint, sent []string, afresh bool) error {
	now, err := loadCheckpoint(tx, s.Remote)
	if err != nil {
		return err
	}
	if now != from {
		return nil
	}

	if err := markSent(tx, s.Remote, sent); err != nil {
		return err
	}
	if afresh { // the new log has none of what was malformed
		if err := tx.ClearQuarantine(); err != nil {
			return err
		}
	}
	return saveCheckpoint(tx, s.Remote, to)
}
