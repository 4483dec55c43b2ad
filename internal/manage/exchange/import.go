// Package exchange moves records between Belay and other tools.
package exchange

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxSkipped = 1000 // listed in a report

// Actions returns import and export.
func Actions() []*action.Action {
	spec := func(name, summary, help string) action.Spec {
		return action.Spec{
			Name: name, Summary: summary, Help: help,
			Category: action.Setup, Tier: action.Admin, Effect: action.Adds, Args: []string{"format", "path"}, Idempotent: true,
		}
	}
	return []*action.Action{
		action.Define(spec("import", "Bring in records from another tool, a file or a backup. Safe to repeat.",
			`jsonl takes one object on each line: {"kind", "title", "body", "ref", …}, with any field of its kind. `+
				"Links may name the refs of other lines. What cannot be imported is skipped and reported."), runImport),
		action.Define(spec("export", "Write the records as a backup, as JSONL, or as a folder of Markdown notes.",
			"A backup holds every op. The other formats hold the present state of tasks, notes and handoffs."), runExport),
	}
}

// reader turns a file or a folder into sources.
type reader struct {
	read    func(c *action.Call, path string) ([]*source, error)
	expects string
}

var readers = map[format]reader{
	"jsonl":        {readJSONL, `one object on each line, like {"kind": "task", "title": "Fix login"}`},
	"beads":        {readBeads, "Beads' issues.jsonl"},
	"commonwealth": {readCommonwealth, "a folder that holds memory, decisions, work-state, people or meetings"},
	"brainclaw":    {readBrainclaw, "the folder .brainclaw"},
	"agent-notes":  {readAgentNotes, "the JSON file that agent-notes exports"},
	"adr":          {readADRs, "a folder of decision records in Markdown"},
}

const backupFormat = "backup"

type format string

func (format) Choices() []string {
	choices := []string{backupFormat}
	for name := range maps.Keys(readers) {
		choices = append(choices, string(name))
	}
	slices.Sort(choices)
	return choices
}

type importInput struct {
	Format format `json:"format" is:"required" doc:"What wrote it"`
	Path   string `json:"path" is:"required line" doc:"The file or folder; it may be outside the worktree"`
}

type report struct {
	Created      int       `json:"created"`
	Unchanged    int       `json:"unchanged"`
	Skipped      []skipped `json:"skipped"`
	SkippedTotal int       `json:"skipped_total"`
	LinksDropped int       `json:"links_dropped"`
}

type skipped struct {
	origin
	Ref    string `json:"ref,omitempty"`
	Reason string `json:"reason"`
}

// origin is where a record stands in what is imported.
type origin struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (o origin) String() string { return fmt.Sprintf("%s, line %d", o.File, o.Line) }

func (r *report) skip(at origin, ref, reason string) {
	if r.SkippedTotal++; len(r.Skipped) < maxSkipped {
		r.Skipped = append(r.Skipped, skipped{at, secret.Redact(ref), secret.Redact(reason)})
	}
}

func (r report) Print(p *term.Page) {
	const most = 20
	p.Line("%d created, %d unchanged, %d skipped.", r.Created, r.Unchanged, r.SkippedTotal)
	for _, s := range r.Skipped[:min(len(r.Skipped), most)] {
		p.Line("%s: %s", s.origin, s.Reason)
	}
	if len(r.Skipped) > most {
		p.Aside("--json lists up to %d of the skipped.", maxSkipped)
	}
}

func runImport(c *action.Call, in importInput) (report, error) {
	if in.Format == backupFormat {
		return importBackup(c.Ctx, c.Workspace, in.Path)
	}
	sources, err := readers[in.Format].read(c, in.Path)
	if err != nil {
		return report{}, err
	}
	if err := c.Update(c.Ctx, func(tx *store.Tx) error { return load(c.Workspace, tx, sources) }); err != nil {
		return report{}, err
	}
	return summarise(c.Console, in, sources)
}

func summarise(console *workspace.Console, in importInput, sources []*source) (report, error) {
	var (
		out     = report{Skipped: []skipped{}}
		faults  fault.Issues
		dropped string
		doubts  []string
	)
	// What a format leaves out by design comes last, so that it crowds out no fault.
	slices.SortStableFunc(sources, func(a, b *source) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, s := range sources {
		switch {
		case s.fault != "":
			if out.skip(s.origin, s.ref, s.fault); !s.expected {
				faults.Add(s.String(), "%s", s.fault)
			}
		case s.known:
			out.Unchanged++
		default:
			out.Created, out.LinksDropped = out.Created+1, out.LinksDropped+len(s.dropped)
			for _, doubt := range s.doubts {
				doubts = append(doubts, s.String()+": "+doubt)
			}
			if dropped == "" && len(s.dropped) > 0 {
				dropped = s.String() + ": " + s.dropped[0]
			}
		}
	}
	switch expects := readers[in.Format].expects; {
	case len(faults) > 0 && !slices.ContainsFunc(sources, func(s *source) bool { return s.readable }):
		e := faults[:min(len(faults), 20)].As(fault.Invalid).WithHint("The format %s is %s.", in.Format, expects)
		e.Message = in.Path + " holds no valid record: " + e.Message
		return out, e
	case len(faults) > 0:
		console.Warn("%s could not be imported; the first is %s", text.Count(len(faults), "record"), faults[0])
	case out.Created+out.Unchanged == 0:
		console.Warn("%s holds no records; the format %s is %s", in.Path, in.Format, expects)
	}
	if len(doubts) > 0 {
		console.Warn("%s not understood, and kept in extra; the first is %s", text.Count(len(doubts), "value"), doubts[0])
	}
	if dropped != "" {
		console.Warn("%s could not be made, and stay only in their records' extra; the first is %s", text.Count(out.LinksDropped, "link"), dropped)
	}
	return out, nil
}
