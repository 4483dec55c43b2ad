// Package exchange moves records between Belay and other tools.
package exchange

import (
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

const maxSkipped = 1000 // listed in a report

// Actions returns import.
func Actions() []*action.Action {
	return []*action.Action{action.Define(action.Spec{
		Name: "import", Category: action.Setup, Tier: action.Admin, Effect: action.Adds, Args: []string{"format", "path"}, Idempotent: true,
		Summary: "Bring in records from a file. Safe to repeat.",
		Help: `jsonl takes one object on each line: {"kind", "title", "body", "ref", …}, with any field of its kind. ` +
			"Links may name the refs of other lines. A line that cannot be imported is skipped and reported.",
	}, runImport)}
}

type format string

func (format) Choices() []string { return []string{"jsonl"} }

type importInput struct {
	Format format `json:"format" is:"required" doc:"The file's format"`
	Path   string `json:"path" is:"required line" doc:"The file; it may be outside the worktree"`
}

type report struct {
	Created      int       `json:"created"`
	Unchanged    int       `json:"unchanged"`
	Skipped      []skipped `json:"skipped"`
	SkippedTotal int       `json:"skipped_total"`
}

type skipped struct {
	Line   int    `json:"line"`
	Ref    string `json:"ref,omitempty"`
	Reason string `json:"reason"`
}

func (r report) Print(p *term.Page) {
	p.Line("%d created, %d unchanged, %d skipped.", r.Created, r.Unchanged, r.SkippedTotal)
	for _, s := range r.Skipped {
		p.Line("line %d: %s", s.Line, s.Reason)
	}
}

func runImport(c *action.Call, in importInput) (report, error) {
	f, err := c.Open("path", in.Path)
	if err != nil {
		return report{}, err
	}
	defer f.Close()
	sources, err := readJSONL(c, f)
	if err != nil {
		return report{}, err
	}
	if err := c.Update(func(tx *store.Tx) error { return load(c, tx, sources) }); err != nil {
		return report{}, err
	}
	return summarise(c, in.Path, sources)
}

func summarise(c *action.Call, path string, sources []*source) (report, error) {
	out := report{Skipped: []skipped{}}
	for _, s := range sources {
		switch {
		case s.fault != "":
			if out.SkippedTotal++; len(out.Skipped) < maxSkipped {
				out.Skipped = append(out.Skipped, skipped{s.line, secret.Redact(s.ref), secret.Redact(s.fault)})
			}
		case s.known:
			out.Unchanged++
		default:
			out.Created++
		}
	}
	switch {
	case len(sources) == 0:
		c.Warn("%s holds no records", path)
	case !slices.ContainsFunc(sources, func(s *source) bool { return s.readable }):
		var issues fault.Issues
		for _, s := range out.Skipped {
			issues.Add(fmt.Sprintf("line %d", s.Line), "%s", s.Reason)
		}
		e := issues.As(fault.Invalid).WithHint(`Write one object on each line, like {"kind": "task", "title": "Fix login"}.`)
		e.Message = "no line of " + path + " is a valid record: " + e.Message
		return out, e
	case out.SkippedTotal > 0:
		c.Warn("%s skipped; the first is line %d: %s", text.Count(out.SkippedTotal, "line"), out.Skipped[0].Line, out.Skipped[0].Reason)
	}
	return out, nil
}
