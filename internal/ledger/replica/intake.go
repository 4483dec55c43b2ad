package replica

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxSegment = 512 << 20

// intake is the reading of a commit's segments.
type intake struct {
	objects  *git.Objects
	segments []git.Entry // that are left
	whole    bool        // they are all that the commit has
	first    reading     // how far the first of them is read

	arrived map[string]bool
	tainted bool
	report  *Report
}

type reading struct {
	data, rest    []byte
	lines, faults int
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

// some ingests at least one line if any is left, and then goes on while it may.
func (in *intake) some(tx *store.Tx, may func() bool) (err error) {
	for more := true; more && err == nil && len(in.segments) > 0; more = may() {
		if in.first.data == nil {
			err = in.begin(tx)
		}
		if err == nil && len(in.first.rest) > 0 {
			err = in.line(tx)
		}
		if len(in.first.rest) == 0 {
			in.segments, in.first = in.segments[1:], reading{}
		}
	}
	return err
}

func always() bool { return true }

// begin reads the first segment, unless it has to be quarantined whole.
func (in *intake) begin(tx *store.Tx) error {
	name := in.segments[0].Path
	switch data, err := in.objects.Read(in.segments[0].ID, maxSegment); {
	case fault.Is(err, fault.Invalid), fault.Is(err, fault.NotFound):
		return in.quarantine(tx, name, nil, err.Error())
	case err != nil:
		return err
	case path.Base(name) != fsx.Sum(data)+extension:
		return in.quarantine(tx, name, data, "its bytes do not match its name")
	default:
		in.first = reading{data: data, rest: data}
		return nil
	}
}

func (in *intake) line(tx *store.Tx) error {
	r := &in.first
	line, rest, _ := bytes.Cut(r.rest, []byte("\n"))
	if r.rest, r.lines, line = rest, r.lines+1, bytes.TrimSpace(line); len(line) == 0 {
		return nil
	}
	a, err := tx.Ingest(line)
	if a.Malformed != nil {
		if r.faults++; r.faults == 1 {
			err = in.quarantine(tx, in.segments[0].Path, r.data, fmt.Sprintf("line %d is no op: %v", r.lines, a.Malformed))
		}
	}
	if a.IsNew {
		in.report.Received++
	}
	// An erasure that comes without a rewrite leaves its text in the older segments.
	in.arrived[a.ID], in.tainted = true, in.tainted || a.Tainted || !in.whole && a.Op != nil && len(a.Op.Header.Erases) > 0
	return err
}

func (in *intake) quarantine(tx *store.Tx, name string, data []byte, why string) error {
	why = text.Line(text.Clip(name, 200) + ": " + text.Clip(why, 200))
	isNew, err := tx.Quarantine(data, why)
	if isNew {
		in.report.Quarantined = append(in.report.Quarantined, why)
	}
	return err
}
