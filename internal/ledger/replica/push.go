package replica

import (
	"cmp"
	"context"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// The layout of a log's tree.
const (
	marker    = "BELAY" // without it, a ref is somebody's code
	ordinary  = "ops"
	erasures  = "erasures"
	extension = ".jsonl"

	markerText  = "This ref carries Belay's op log, and `belay sync` writes it. Do not merge or edit it.\n"
	segmentSize = 4 << 20
)

// push publishes the unsent ops as one commit on the remote's tip. If that may hold purged
// text, it publishes all ops without a parent instead, so that nothing reaches the text.
func (s Sync) push(ctx context.Context, at place, unsent []string, report *Report) error {
	afresh := at.tip == "" || at.tainted || s.Restore
	if !afresh && len(unsent) == 0 {
		return nil
	}
	if report.rewriting = afresh && at.tip != ""; !s.Writer.DryRun {
		if err := s.publish(ctx, at, unsent, afresh); err != nil {
			return err
		}
	}
	report.Sent, report.Created, report.Rewritten = len(unsent), at.tip == "", report.rewriting
	return nil
}

func (s Sync) publish(ctx context.Context, at place, unsent []string, afresh bool) error {
	repo, parent, next := s.Remote.Repo, at.tip, at
	if afresh {
		parent = ""
	}
	tip, err := repo.Build(ctx, parent, "Sync", func(add func(string, []byte) error) error {
		return s.Store.View(ctx, func(tx *store.Tx) (err error) {
			b := segments{add: add, pending: map[string][]byte{}}
			if afresh {
				next.seq, err = tx.Seq()
				return cmp.Or(err, add(marker, []byte(markerText)), tx.Lines(b.put), b.flush(ordinary), b.flush(erasures))
			}
			for _, id := range unsent {
				line, err := tx.Line(id)
				if err := cmp.Or(err, b.put(line)); err != nil {
					return err
				}
			}
			return cmp.Or(b.flush(ordinary), b.flush(erasures))
		})
	})
	if err := cmp.Or(err, failpoint.Hit("built")); err != nil {
		return err
	}
	if err := cmp.Or(repo.Push(ctx, s.Remote.Name, s.Remote.Ref, at.tip, tip), failpoint.Hit("pushed")); err != nil {
		return err
	}
	next.tip, next.tainted = tip, false
	ctx = context.WithoutCancel(ctx) // it is sent, and should be known to be
	return cmp.Or(repo.SetRef(ctx, s.Remote.tracking(), tip), s.Store.Update(ctx, s.Writer, func(tx *store.Tx) error {
		now, err := placeOf(tx, s.Remote)
		if now != at || err != nil { // another clone's sync has moved it on
			return err
		}
		for _, id := range unsent {
			err = cmp.Or(err, tx.Exec("DELETE FROM unsent WHERE remote = ? AND op = ?", s.Remote.key(), id))
		}
		if afresh {
			err = cmp.Or(err, tx.ClearQuarantine())
		}
		return cmp.Or(err, next.save(tx, s.Remote))
	}))
}

// segments packs lines into files, by folder.
type segments struct {
	add     func(path string, data []byte) error
	pending map[string][]byte
}

func (b segments) put(l store.Line) error {
	if l.Private || l.ID == "" {
		return nil
	}
	folder := ordinary
	if l.Erasure {
		folder = erasures
	}
	if b.pending[folder] = append(append(b.pending[folder], l.Bytes...), '\n'); len(b.pending[folder]) < segmentSize {
		return nil
	}
	return b.flush(folder)
}

func (b segments) flush(folder string) error {
	data := b.pending[folder]
	if b.pending[folder] = data[:0]; len(data) == 0 {
		return nil
	}
	sum := fsx.Sum(data)
	return b.add(folder+"/"+sum[:2]+"/"+sum+extension, data)
}
