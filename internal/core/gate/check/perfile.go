package check

import (
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// nothing is the Source of a snapshot that holds only its steps.
type nothing struct{}

func (nothing) List(string) ([]string, error)  { return nil, nil }
func (nothing) Read(string) (tree.File, error) { return tree.File{}, nil }
func (nothing) Has(string) (bool, error)       { return false, nil }

// PerFile returns the findings on single edits that no later edit of another
// file could put right. The files in rough have only some of their new bytes.
func PerFile(steps []tree.Step, rough []string, checks []config.Check) (findings []fault.Finding) {
	var before []tree.Step
	for _, s := range steps {
		before = append(before, tree.Step{Path: s.Path, After: s.Before})
	}
	for _, c := range checks {
		ofState := false // it judges what a file is, not what is done to it
		switch c.Kind {
		case config.PathAllow, config.PathDeny, config.NoDeletes, config.NoEnvFiles, config.NoSecrets:
		case config.RegexAbsent:
			ofState = c.Scope != config.AddedLines
		case config.DependencyDeny, config.FileAbsent, config.Limit, config.Parses, config.RegexPresent, config.JSONPathEquals:
			ofState = true
		default:
			continue
		}
		found := Run(Capture(steps, nothing{}), []config.Check{c}).Findings
		var had []fault.Finding
		if ofState && len(found) > 0 { // a file that is at fault already must stay open to repair
			had = Run(Capture(before, nothing{}), []config.Check{c}).Findings
		}
		for _, s := range steps {
			about := func(all []fault.Finding) []fault.Finding {
				return slices.DeleteFunc(slices.Clone(all), func(f fault.Finding) bool { return f.Path != s.Path })
			}
			if !ofState || !slices.Contains(rough, s.Path) && (!s.Before.Exists() || len(about(found)) > len(about(had))) {
				findings = append(findings, about(found)...)
			}
		}
	}
	return findings
}
