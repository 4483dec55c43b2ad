package replica

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxSegment = 512 << 20
	batchSize  = 4 << 20 // bytes in one transaction, so that other writers get their turns
)

// intake is the reading of a commit's segments.
type intake struct {
	objects  *git.Objects
	segments []git.Entry // that are left
	whole    bool        // they are all that the commit has

	arrived map[string]bool
	tainted bool
	report  *Report
}

// open lists what tip has and since, which may be "", lacks. Erasures come first.
func open(ctx context.Context, r Remote, since, tip string, report *Report) (*intake, error) {
	in := &intake{objects: r.Repo.Objects(ctx), whole: since == "" || tip == "", arrived: map[string]bool{}, report: report}
	if !in.whole && since != tip {
		differences, err := r.Repo.Diff(ctx, since, tip) // git may have dropped the older one
		in.whole = err != nil
		for _, d := range differences {
			in.segments, in.whole = append(in.segments, d.To), in.whole || d.From.Mode != ""
		}
	}
	if in.whole && tip != "" {
		all, err := r.Repo.Tree(ctx, tip, ".")
		if err != nil {
			return nil, err
		}
		if in.segments = slices.DeleteFunc(slices.Clone(all), func(e git.Entry) bool { return e.Path == marker }); len(in.segments) == len(all) {
			return nil, fault.New(fault.Refused, "%s on %s is not a log of Belay's, and was left alone", r.Ref, r.Name).WithHint("Name another ref under [sync].")
		}
	} else if in.whole {
		in.segments = nil
	}
	rank := func(e git.Entry) int { return len(e.Path) - len(strings.TrimPrefix(e.Path, erasures+"/")) }
	slices.SortStableFunc(in.segments, func(a, b git.Entry) int { return rank(b) - rank(a) })
	return in, nil
}

// some ingests the next segments, up to about a number of bytes.
func (in *intake) some(tx *store.Tx, room int) error {
	for ; room > 0 && len(in.segments) > 0; in.segments = in.segments[1:] {
		name := in.segments[0].Path
		data, err := in.objects.Read(in.segments[0].ID, maxSegment)
		switch room -= len(data); {
		case fault.Is(err, fault.Invalid), fault.Is(err, fault.NotFound):
			err = in.quarantine(tx, name, nil, err.Error())
		case err != nil:
		case path.Base(name) != fsx.Sum(data)+extension:
			err = in.quarantine(tx, name, data, "its bytes do not match its name")
		default:
			err = in.segment(tx, name, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (in *intake) segment(tx *store.Tx, name string, data []byte) error {
	number, faults := 0, 0
	for line := range bytes.Lines(data) {
		if number, line = number+1, bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		a, err := tx.Ingest(line)
		if a.Malformed != nil {
			if faults++; faults == 1 {
				err = in.quarantine(tx, name, data, fmt.Sprintf("line %d is no op: %v", number, a.Malformed))
			}
		}
		if err != nil {
			return err
		}
		if a.IsNew {
			in.report.Received++
		}
		// An erasure that comes without a rewrite leaves its text in the older segments.
		in.arrived[a.ID], in.tainted = true, in.tainted || a.Tainted || !in.whole && a.Op != nil && len(a.Op.Header.Erases) > 0
	}
	return nil
}

func (in *intake) quarantine(tx *store.Tx, name string, data []byte, why string) error {
	why = text.Line(text.Clip(name, 200) + ": " + text.Clip(why, 200))
	isNew, err := tx.Quarantine(data, why)
	if isNew {
		in.report.Quarantined = append(in.report.Quarantined, why)
	}
	return err
}

// pull ingests what is new at tip, and works out which ops tip lacks.
func (s Sync) pull(ctx context.Context, from place, tip string, report *Report) (to place, unsent []string, err error) {
	in, err := open(ctx, s.Remote, from.tip, tip, report)
	if err != nil {
		return to, nil, err
	}
	defer in.objects.Close()
	report.replaced = report.replaced || in.whole
	ingest := func(tx *store.Tx) error {
		for first := true; first || s.Writer.DryRun && len(in.segments) > 0; first = false { // a dry run keeps nothing between transactions
			if err := in.some(tx, batchSize); err != nil {
				return err
			}
		}
		return nil
	}
	for first := true; err == nil && (first || len(in.segments) > 0); first = false {
		err = s.Store.Update(ctx, s.Writer, func(tx *store.Tx) (err error) {
			if first && in.whole && from.tip != "" { // what is still malformed comes again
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
	}
	return to, unsent, cmp.Or(err, failpoint.Hit("pulled"))
}

// compare moves the place on to tip, now that all of its segments have been read.
func (in *intake) compare(tx *store.Tx, r Remote, from place, tip string) (to place, unsent []string, err error) {
	if now, err := placeOf(tx, r); err != nil || now != from {
		return to, nil, cmp.Or(err, error(fault.New(fault.Locked, "another clone is syncing this store")))
	}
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
	for err == nil && len(in.segments) > 0 {
		err = in.some(tx, batchSize)
	}
	return report, err
}
