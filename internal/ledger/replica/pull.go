package replica

import (
	"cmp"
	"context"
	"time"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// A transaction takes in ops for so long, and then other writers get their turns.
// No number of bytes would do, since an op costs round trips to a server that may be far.
const turn = 500 * time.Millisecond

// pull ingests what is new at tip, and works out which ops tip lacks.
func (s Sync) pull(ctx context.Context, from place, tip string, report *Report) (to place, unsent []string, err error) {
	in, err := open(ctx, s.Remote, from.tip, tip, report)
	if err != nil {
		return to, nil, err
	}
	defer in.objects.Close()
	report.replaced = report.replaced || in.whole
	ingest := func(tx *store.Tx) error {
		if s.Writer.DryRun { // which keeps nothing between transactions
			return in.some(tx, always)
		}
		return in.some(tx, fsx.For(turn))
	}
	for first := true; err == nil && (first || len(in.segments) > 0); first = false {
		kept := *report
		err = s.Store.Update(ctx, s.Writer, func(tx *store.Tx) error {
			now, err := placeOf(tx, s.Remote)
			if err == nil && now != from {
				return fault.New(fault.Locked, "another clone is syncing this store")
			}
			if err == nil && first && in.whole && from.tip != "" { // what is still malformed comes again
				err = tx.ClearQuarantine()
			}
			if err == nil && s.Around != nil && len(in.segments) > 0 {
				err = s.Around(tx, func() error { return ingest(tx) })
			} else if err == nil {
				err = ingest(tx)
			}
			if err == nil && len(in.segments) == 0 {
				to, unsent, err = in.compare(tx, s.Remote, from, tip)
			}
			return err
		})
		if err != nil {
			*report = kept
		}
	}
	return to, unsent, cmp.Or(err, failpoint.Hit("pulled"))
}

// compare moves the place on to tip, now that all of its segments have been read.
func (in *intake) compare(tx *store.Tx, r Remote, from place, tip string) (to place, unsent []string, err error) {
	to = place{tip: tip, tainted: in.tainted || from.tainted}
	query, args := "SELECT op, '' FROM unsent WHERE remote = ?", []any{r.key()}
	if in.whole {
		query, args = "SELECT id, sort FROM unapplied WHERE reason <> ?", []any{store.Quarantined}
		from.seq = 0
	}
	var id, sort string
	note := func() error {
		if !in.arrived[id] && sort != "private" {
			unsent, in.arrived[id], to.tainted = append(unsent, id), true, to.tainted || sort == "erasure"
		}
		return nil
	}
	var seqErr error
	to.seq, seqErr = tx.Seq()
	err = cmp.Or(seqErr, tx.Each(query, args, []any{&id, &sort}, note),
		tx.Each("SELECT id, sort FROM ops WHERE seq > ? ORDER BY seq", []any{from.seq}, []any{&id, &sort}, note),
		tx.Exec("DELETE FROM unsent WHERE remote = ?", r.key()), to.save(tx, r))
	for _, id := range unsent {
		err = cmp.Or(err, tx.Exec("INSERT INTO unsent (remote, op) VALUES (?, ?)", r.key(), id))
	}
	return to, unsent, err
}

// Load ingests a whole log into a store, as a fresh clone's first sync would.
func Load(ctx context.Context, tx *store.Tx, r Remote, tip string) (report Report, err error) {
	in, err := open(ctx, r, "", tip, &report)
	if err != nil {
		return report, err
	}
	defer in.objects.Close()
	err = in.some(tx, always)
	return report, err
}
