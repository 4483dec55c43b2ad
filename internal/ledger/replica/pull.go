package replica

import (
	"context"
	"time"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// batchTime is how long a transaction takes in ops before other writers get their turns. No number of bytes would do,
// since an op costs round trips to a server that may be far.
const batchTime = 500 * time.Millisecond

// freshBatchTime takes its place after the first, in a store where nobody has written yet. Each commit writes most pages
// of the indexes again, so with short transactions a first sync would grow faster than the log.
const freshBatchTime = 5 * time.Second

// pull ingests what is new at tip, and works out which ops tip lacks.
func (s Sync) pull(ctx context.Context, from checkpoint, tip string, report *Report) (checkpoint, []string, error) {
	in, err := openIntake(ctx, s.Remote, from.tip, tip, report)
	if err != nil {
		return checkpoint{}, nil, err
	}
	defer in.close()
	in.progress = s.Progress
	report.readWhole = report.readWhole || in.isWhole

	var to checkpoint
	var unsent []string
	for isFirst := true; isFirst || !in.isDone(); isFirst = false {
		committed := *report
		err := s.Store.Update(ctx, s.Writer, func(tx *store.Tx) (err error) {
			if err := s.pullBatch(ctx, tx, in, from, isFirst); err != nil {
				return err
			}
			if in.isDone() {
				to, unsent, err = s.compare(tx, in, from, tip)
			}
			return err
		})
		if err != nil {
			*report = committed
			return checkpoint{}, nil, err
		}
	}
	return to, unsent, failpoint.Hit("pulled")
}

// pullBatch ingests as much as one transaction should.
func (s Sync) pullBatch(ctx context.Context, tx *store.Tx, in *intake, from checkpoint, isFirst bool) error {
	now, err := loadCheckpoint(tx, s.Remote)
	if err != nil {
		return err
	}
	if now != from {
		return fault.New(fault.Locked, "another clone is syncing this store")
	}

	// When the log is read again from its start, what is still malformed comes again.
	if isFirst && in.isWhole && from.tip != "" {
		if err := tx.ClearQuarantine(); err != nil {
			return err
		}
	}
	if in.isDone() {
		return nil
	}

	limit, err := batchLimit(ctx, tx, in.report.Received)
	if err != nil {
		return err
	}
	ingest := func() error {
		if s.Writer.DryRun { // which keeps nothing between transactions
			return in.ingestWhile(tx, fsx.Forever)
		}
		return in.ingestWhile(tx, fsx.For(limit))
	}
	if s.Around == nil {
		return ingest()
	}
	return s.Around(tx, ingest)
}

// batchLimit returns how long the next transaction may take in ops, for a sync that has received some so far.
func batchLimit(ctx context.Context, tx *store.Tx, received int) (time.Duration, error) {
	applied, err := tx.Seq()
	if err != nil || received == 0 || applied > int64(received) {
		return batchTime, err
	}

	// What is not committed by the deadline is lost.
	limit := freshBatchTime
	if deadline, hasDeadline := ctx.Deadline(); hasDeadline {
		limit = min(limit, time.Until(deadline)/4)
	}
	return max(limit, batchTime), nil
}

// compare moves the checkpoint on to tip, now that all of its segments have been read. It also returns the ops that
// tip lacks.
func (s Sync) compare(tx *store.Tx, in *intake, from checkpoint, tip string) (checkpoint, []string, error) {
	seq, err := tx.Seq()
	if err != nil {
		return checkpoint{}, nil, err
	}
	to := checkpoint{tip: tip, seq: seq, tainted: in.tainted || from.tainted}

	var unsent []string
	err = s.eachUnconfirmed(tx, from, in.isWhole, func(op sharedOp) {
		if in.seen[op.id] {
			return
		}
		in.seen[op.id] = true
		unsent = append(unsent, op.id)
		to.tainted = to.tainted || op.isErasure
	})
	if err != nil {
		return checkpoint{}, nil, err
	}

	if err := setUnsent(tx, s.Remote, unsent); err != nil {
		return checkpoint{}, nil, err
	}
	return to, unsent, saveCheckpoint(tx, s.Remote, to)
}

// eachUnconfirmed visits the ops that the remote is not known to have had at a checkpoint. If its log has been
// replaced since, that is all of them.
func (s Sync) eachUnconfirmed(tx *store.Tx, at checkpoint, isReplaced bool, visit func(sharedOp)) error {
	if isReplaced {
		if err := eachSetAside(tx, visit); err != nil {
			return err
		}
		return eachAppliedAfter(tx, 0, visit)
	}

	if err := eachUnsent(tx, s.Remote, visit); err != nil {
		return err
	}
	return eachAppliedAfter(tx, at.seq, visit)
}

// Load ingests a whole log into a store, as a fresh clone's first sync would.
func Load(ctx context.Context, tx *store.Tx, r Remote, tip string) (Report, error) {
	var report Report
	in, err := openIntake(ctx, r, "", tip, &report)
	if err != nil {
		return report, err
	}
	defer in.close()

	err = in.ingestWhile(tx, fsx.Forever)
	return report, err
}
