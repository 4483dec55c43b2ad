// Package check judges a change as a whole, by checks that are plain data.
//
// kinds.go lists the kinds of check, and says how to add one. Guards, which run a command, are only picked out here;
// package guard runs them.
package check

import (
	"context"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Result is a check that a change passed.
type Result struct {
	ID   string           `json:"id"`
	Kind config.CheckKind `json:"kind"`

	// A guard's evidence.
	Command      []string `json:"command,omitempty"`
	Exit         *int     `json:"exit,omitempty"`
	OutputSHA256 string   `json:"output_sha256,omitempty"`
	Output       string   `json:"output,omitempty"` // never in the log, since it may quote files
}

// Verdict is what checks make of a change.
type Verdict struct {
	Passed   []Result
	Findings []fault.Finding
	Guards   []config.Check // that apply, and are still to be run
}

// Policy returns the checks that a project's settings put on every change.
func Policy(settings config.Config) []config.Check {
	const advice = "If it is harmless, a person can add the file to allow_secrets in " + config.Path +
		", and commit that"

	always := []config.Check{
		{ID: "no-secrets", Kind: config.NoSecrets, Except: settings.Gate.AllowSecrets, Message: advice},
		{ID: "no-env-files", Kind: config.NoEnvFiles, Except: settings.Gate.AllowSecrets, Message: advice},
	}
	return append(always, settings.Checks...)
}

// Run evaluates every check that applies. Each stands alone, so none can replace or weaken another, whatever its id.
func Run(ctx context.Context, s *Snapshot, checks []config.Check) Verdict {
	var verdict Verdict
	for _, c := range checks {
		verdict.Add(ctx, s, c)
	}
	return verdict
}

// Add evaluates one more check, if it applies.
func (v *Verdict) Add(ctx context.Context, s *Snapshot, c config.Check) {
	if !applies(s, c) {
		return
	}
	if c.Kind == config.Guard {
		v.Guards = append(v.Guards, c)
		return
	}

	findings := evaluate(ctx, s, c)
	if len(findings) == 0 {
		v.Passed = append(v.Passed, Result{ID: c.Name(), Kind: c.Kind})
	}
	v.Findings = append(v.Findings, findings...)
}

// IsJudgedAsTree reports whether a check applies, and looks at more than what the steps themselves do. Others' lines
// could then sway it.
func (s *Snapshot) IsJudgedAsTree(c config.Check) bool {
	return applies(s, c) && kinds[c.Kind].perFile != byEdit
}

// applies reports whether a change calls for a check. A guard is slow, so it is spared a change that touches only its
// exceptions.
func applies(s *Snapshot, c config.Check) bool {
	if c.When != "" {
		return len(s.touched(c.Except, c.When)) > 0
	}
	if c.Kind == config.Guard {
		return len(s.touched(c.Except)) > 0
	}
	return true
}

// NewFinding words a finding of a check, with the check's advice. A line of 0 is none.
func NewFinding(c config.Check, path string, line int, message string) fault.Finding {
	if c.Message != "" {
		message += ". " + c.Message
	}
	return fault.Finding{Check: c.Name(), Path: path, Line: line, Message: message}
}
