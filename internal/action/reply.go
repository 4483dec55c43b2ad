package action

import (
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/secret"
	"github.com/belay-dev/belay/internal/platform/term"
)

// Reply is the envelope that every surface returns.
type Reply struct {
	V        int          `json:"v"`
	OK       bool         `json:"ok"`
	Data     term.Printer `json:"data,omitempty"`
	Error    *fault.Error `json:"error,omitempty"`
	DryRun   bool         `json:"dry_run,omitempty"`
	Warnings []string     `json:"warnings,omitzero"`
}

// Success wraps a result.
func Success(data term.Printer, warnings []string) Reply {
	return Reply{V: 1, OK: true, Data: data, Warnings: redacted(append([]string{}, warnings...))}
}

// Partial is a failure after some of the work was done. The reply says both.
type Partial struct {
	Done  term.Printer
	Cause error
}

func (p Partial) Error() string { return p.Cause.Error() }

func (p Partial) Unwrap() error { return p.Cause }

// Failure wraps an error. Messages quote input, so credentials are taken out here.
func Failure(err error, warnings []string) Reply {
	e := *fault.From(err)
	e.Message = secret.Redact(e.Message)
	e.Hint = secret.Redact(e.Hint)
	e.Diff = secret.Redact(e.Diff)

	e.Issues = slices.Clone(e.Issues)
	for i, issue := range e.Issues {
		e.Issues[i] = fault.Issue{Path: secret.Redact(issue.Path), Message: secret.Redact(issue.Message)}
	}
	e.Findings = slices.Clone(e.Findings)
	for i, finding := range e.Findings {
		e.Findings[i].Path = secret.Redact(finding.Path)
		e.Findings[i].Message = secret.Redact(finding.Message)
	}

	partial, _ := errors.AsType[Partial](err)
	return Reply{V: 1, Data: partial.Done, Error: &e, Warnings: redacted(warnings)}
}

func redacted(texts []string) []string {
	for i := range texts {
		texts[i] = secret.Redact(texts[i])
	}
	return texts
}

// Exit returns the reply's exit status.
func (r Reply) Exit() int {
	if r.OK {
		return 0
	}
	return r.Error.Code.Exit()
}

// JSON returns the reply as one line.
func (r Reply) JSON() []byte {
	data, err := schema.Marshal(r)
	if err != nil {
		return Failure(err, r.Warnings).JSON()
	}
	return data
}
