package exchange

import (
	"fmt"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// How many skipped records are listed.
const (
	maxSkippedInJSON = 1000
	maxSkippedInText = 20
)

// report says what an import did.
type report struct {
	Created      int       `json:"created"`
	Unchanged    int       `json:"unchanged"`
	Skipped      []skipped `json:"skipped"`
	SkippedTotal int       `json:"skipped_total"`
	LinksDropped int       `json:"links_dropped"`

	Updated  int    `json:"updated,omitempty"`  // their plan or their issue has changed
	Dropped  int    `json:"dropped,omitempty"`  // they have left their plan
	Sequence string `json:"sequence,omitempty"` // of a plan
	Next     string `json:"next,omitempty"`     // the command that runs it
}

type skipped struct {
	position
	Ref    string `json:"ref,omitempty"`
	Reason string `json:"reason"`
}

func newReport() report { return report{Skipped: []skipped{}} }

func (r *report) skip(at position, ref, reason string) {
	r.SkippedTotal++
	if len(r.Skipped) < maxSkippedInJSON {
		r.Skipped = append(r.Skipped, skipped{position: at, Ref: secret.Redact(ref), Reason: secret.Redact(reason)})
	}
}

func (r report) Print(p *term.Page) {
	changed := ""
	if r.Updated > 0 {
		changed += fmt.Sprintf(" %d updated,", r.Updated)
	}
	if r.Dropped > 0 {
		changed += fmt.Sprintf(" %d dropped,", r.Dropped)
	}
	p.Line("%d created,%s %d unchanged, %d skipped.", r.Created, changed, r.Unchanged, r.SkippedTotal)
	if r.Next != "" {
		p.Line("`%s` works through the plan, and `belay sequence show %s` lists it.", r.Next, record.Short(r.Sequence))
	}

	for i, s := range r.Skipped {
		if i == maxSkippedInText {
			p.Aside("--json lists up to %d of the skipped.", maxSkippedInJSON)
			return
		}
		p.Line("%s: %s", s.position, s.Reason)
	}
}

// summarise reports on records that have been loaded. It fails if all of them were skipped.
func summarise(console *workspace.Console, in importInput, records []*incoming) (report, error) {
	out := newReport()
	var faults fault.Issues
	var created, leftOut []*incoming
	for _, rec := range records {
		switch {
		case rec.isLeftOut:
			leftOut = append(leftOut, rec)
		case rec.isSkipped():
			out.skip(rec.position, rec.ref, rec.skipReason)
			faults.Add(rec.String(), "%s", rec.skipReason)
		case rec.isUpdated:
			out.Updated++
		case rec.isPresent:
			out.Unchanged++
		default:
			created = append(created, rec)
			out.Created++
			out.LinksDropped += len(rec.droppedLinks)
		}
	}
	for _, rec := range leftOut { // these come last, so that they crowd out no fault
		out.skip(rec.position, rec.ref, rec.skipReason)
	}

	expects := importers[in.Format].expects
	isEmpty := out.Created+out.Updated+out.Unchanged == 0
	switch {
	case out.SkippedTotal > 0 && isEmpty:
		return report{}, allSkipped(in, out.Skipped)
	case len(faults) > 0:
		console.Warn("%s could not be imported; the first is %s", text.Count(len(faults), "record"), faults[0])
	case isEmpty:
		console.Warn("%s holds no records; the format %s is %s", in.Path, in.Format, expects)
	}

	warnOfOmissions(console, created)
	warnOfHolds(console, created)
	return out, nil
}

func allSkipped(in importInput, all []skipped) error {
	var issues fault.Issues
	for _, s := range all[:min(len(all), maxSkippedInText)] {
		issues.Add(s.String(), "%s", s.Reason)
	}

	err := issues.As(fault.Invalid).WithHint("The format %s is %s.", in.Format, importers[in.Format].expects)
	err.Message = in.Path + " holds no record that can be imported: " + err.Message
	return err
}

// warnOfOmissions tells of the values and links that new records have only in their extra.
func warnOfOmissions(console *workspace.Console, created []*incoming) {
	var values, links []string
	for _, rec := range created {
		for _, value := range rec.unknownValues {
			values = append(values, rec.String()+": "+value)
		}
		for _, link := range rec.droppedLinks {
			links = append(links, rec.String()+": "+link)
		}
	}

	if len(values) > 0 {
		console.Warn("%s not understood, and kept in extra; the first is %s",
			text.Count(len(values), "value"), values[0])
	}
	if len(links) > 0 {
		console.Warn("%s could not be made, and stay only in their records' extra; the first is %s",
			text.Count(len(links), "link"), links[0])
	}
}

// warnOfHolds tells of the new tasks that are open in their own tool, and not here.
func warnOfHolds(console *workspace.Console, created []*incoming) {
	var held []string
	for _, rec := range created {
		if rec.hold.status != "" {
			held = append(held, rec.String()+": "+rec.hold.status+", since "+rec.hold.why)
		}
	}

	if len(held) > 0 {
		console.Warn("%s kept from being ready; the first is %s", text.Count(len(held), "open task"), held[0])
	}
}
