package gate

import (
	"fmt"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// diffBudget is about how many bytes of a diff a reply shows.
const diffBudget = 24 << 10

// The statuses of a reply, beside record.Applied.
const (
	statusPreviewed = "previewed"
	statusNoop      = "noop"
)

// outcome is the reply to a change.
type outcome struct {
	ID       string         `json:"id,omitempty"`
	Digest   string         `json:"digest"`
	Status   string         `json:"status"`
	Files    []writtenFile  `json:"files"`
	Checks   []check.Result `json:"checks"`
	Manifest string         `json:"manifest,omitempty"` // its path, if it is in the tree
	Diff     string         `json:"diff,omitempty"`

	method history.Method
}

type writtenFile struct {
	Path   string `json:"path"`
	Op     string `json:"op"`
	SHA256 string `json:"sha256"` // empty once the file is deleted
	Merged bool   `json:"merged,omitempty"`
}

func (ch *change) outcome(status string) outcome {
	return outcome{
		Digest: ch.digest,
		Status: status,
		Files:  writtenFiles(ch.steps),
		Checks: append([]check.Result{}, ch.passed...),
		method: ch.method,
	}
}

func writtenFiles(steps []*step) []writtenFile {
	files := make([]writtenFile, len(steps))
	for i, s := range steps {
		files[i] = writtenFile{Path: s.Path, Op: s.Images().Op(), SHA256: s.After.SHA256, Merged: s.Merged}
	}
	return files
}

// Print implements term.Printer.
func (o outcome) Print(p *term.Page) {
	if o.Status == statusPreviewed {
		p.Text(o.Diff)
	}
	p.Line("%s", o.summary())

	for _, f := range o.Files {
		p.Line("  %-6s  %s", f.Op, f.Path)
	}
	if o.Manifest != "" {
		p.Aside("Commit %s with it.", o.Manifest)
	}
}

func (o outcome) summary() string {
	files := text.Count(len(o.Files), "file")
	checks := text.Count(len(o.Checks), "check")
	isSeal := o.method.Seals()

	switch {
	case o.Status == statusNoop && isSeal:
		return "There is nothing to record."
	case o.Status == statusNoop:
		return "Nothing to change: the files are already so."
	case o.Status == statusPreviewed && isSeal:
		return fmt.Sprintf("Change %.12s would record %s, and passes %s.", o.Digest, files, checks)
	case o.Status == statusPreviewed:
		return fmt.Sprintf("Change %.12s would write %s, and passes %s.", o.Digest, files, checks)
	case o.method == history.Rollback:
		return fmt.Sprintf("Change %.12s restored %s.", o.Digest, files)
	case isSeal:
		return fmt.Sprintf("Change %.12s recorded %s, and passed %s.", o.Digest, files, checks)
	default:
		return fmt.Sprintf("Change %.12s wrote %s, and passed %s.", o.Digest, files, checks)
	}
}
