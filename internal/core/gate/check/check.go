// Package check judges a change as a whole, by checks that are plain data.
package check

import (
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// maxFindings bounds what one check reports, so that it cannot hide the others.
const maxFindings = 50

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

// Policy returns the checks that a project's settings put on every change.
func Policy(settings config.Config) []config.Check {
	const advice = "If it is harmless, a person can add the file to allow_secrets in " + config.Path + ", and commit that"
	return append([]config.Check{
		{ID: "no-secrets", Kind: config.NoSecrets, Except: settings.Gate.AllowSecrets, Message: advice},
		{ID: "no-env-files", Kind: config.NoEnvFiles, Except: settings.Gate.AllowSecrets, Message: advice},
	}, settings.Checks...)
}

// Verdict is what checks make of a change.
type Verdict struct {
	Passed   []Result
	Findings []fault.Finding
	Guards   []config.Check // that apply, and are still to be run
}

// Run evaluates every check that applies. Each stands alone, so none can
// replace or weaken another, whatever its id.
func Run(s *Snapshot, checks []config.Check) (v Verdict) {
	for _, c := range checks {
		switch {
		case c.When != "" && len(s.touched(c, c.When)) == 0:
		case c.Kind == config.Guard && len(s.touched(c)) == 0:
		case c.Kind == config.Guard:
			v.Guards = append(v.Guards, c)
		default:
			if found := evaluate(s, c); len(found) > 0 {
				v.Findings = append(v.Findings, found...)
			} else {
				v.Passed = append(v.Passed, Result{ID: c.Name(), Kind: c.Kind})
			}
		}
	}
	return v
}

// trial is one check being evaluated.
type trial struct {
	*Snapshot
	config.Check
	findings []fault.Finding
	more     int
}

var kinds = map[config.CheckKind]func(*trial) error{
	config.PathAllow:      (*trial).pathAllow,
	config.PathDeny:       (*trial).pathDeny,
	config.FileExists:     (*trial).fileExists,
	config.FileAbsent:     (*trial).fileAbsent,
	config.GlobCount:      (*trial).globCount,
	config.Companion:      (*trial).companion,
	config.NoDeletes:      (*trial).noDeletes,
	config.NoEnvFiles:     (*trial).noEnvFiles,
	config.Limit:          (*trial).limit,
	config.RegexPresent:   (*trial).regexPresent,
	config.RegexAbsent:    (*trial).regexAbsent,
	config.Reference:      (*trial).reference,
	config.NoSecrets:      (*trial).noSecrets,
	config.Parses:         (*trial).parses,
	config.JSONPathEquals: (*trial).jsonPathEquals,
	config.DependencyDeny: (*trial).dependencyDeny,
	config.NoVulnerable:   (*trial).noVulnerable,
}

func evaluate(s *Snapshot, c config.Check) []fault.Finding {
	t := &trial{Snapshot: s, Check: c}
	err := fmt.Errorf("this Belay does not know the kind %s", c.Kind)
	if run := kinds[c.Kind]; run != nil {
		err = run(t)
	}
	if t.more > 0 {
		t.findings = append(t.findings, fault.Finding{Check: c.Name(), Message: fmt.Sprintf("and %d more", t.more)})
	}
	if err != nil {
		t.findings = append(t.findings, fault.Finding{Check: c.Name(), Message: "the check could not run, which blocks the change: " + err.Error()})
	}
	return slices.Clip(t.findings)
}

// object adds a finding. A line of 0 is none.
func (t *trial) object(path string, line int, format string, args ...any) {
	if len(t.findings) == maxFindings {
		t.more++
		return
	}
	t.findings = append(t.findings, Object(t.Check, path, line, fmt.Sprintf(format, args...)))
}

// Object words a finding of a check, with its advice.
func Object(c config.Check, path string, line int, message string) fault.Finding {
	if c.Message != "" {
		message += ". " + c.Message
	}
	return fault.Finding{Check: c.Name(), Path: path, Line: line, Message: message}
}
