package check

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// PerFile returns the findings on single edits that no later edit of another file could put right. The files in rough
// have only some of their new bytes.
func PerFile(steps []tree.Step, rough []string, checks []config.Check) []fault.Finding {
	var findings []fault.Finding
	for _, c := range checks {
		switch perFileRuleOf(c) {
		case byEdit:
			findings = append(findings, findingsOnEdits(steps, c)...)
		case byResult, byAddition:
			findings = append(findings, findingsOnResults(steps, rough, c)...)
		}
	}
	return findings
}

// perFileRuleOf returns needsWholeChange, byEdit, byResult or byAddition.
func perFileRuleOf(c config.Check) perFileRule {
	kind, known := kinds[c.Kind]
	switch {
	case !known: // such as a guard
		return needsWholeChange
	case kind.perFile != byScope:
		return kind.perFile
	case c.Scope == config.AddedLines:
		return byEdit
	default:
		return byResult
	}
}

func findingsOnEdits(steps []tree.Step, c config.Check) []fault.Finding {
	found := findingsByPath(steps, c)

	var findings []fault.Finding
	for _, s := range steps {
		findings = append(findings, found[s.Path]...)
	}
	return findings
}

// findingsOnResults returns the findings on the files that are new, or have more of them than before.
func findingsOnResults(steps []tree.Step, rough []string, c config.Check) []fault.Finding {
	found := findingsByPath(steps, c)
	if len(found) == 0 {
		return nil
	}

	asBefore := make([]tree.Step, len(steps))
	for i, s := range steps {
		asBefore[i] = tree.Step{Path: s.Path, After: s.Before}
		if perFileRuleOf(c) == byAddition {
			asBefore[i].Before = s.Before
		}
	}
	had := findingsByPath(asBefore, c)

	var findings []fault.Finding
	for _, s := range steps {
		isWorse := !s.Before.Exists() || len(found[s.Path]) > len(had[s.Path])
		if isWorse && !slices.Contains(rough, s.Path) {
			findings = append(findings, found[s.Path]...)
		}
	}
	return findings
}

// findingsByPath runs a check on a tree that holds nothing but the steps.
func findingsByPath(steps []tree.Step, c config.Check) map[string][]fault.Finding {
	ctx := context.Background() // an empty source has nothing to wait for
	verdict := Run(ctx, NewSnapshot(steps, emptySource{}), []config.Check{c})

	byPath := map[string][]fault.Finding{}
	for _, f := range verdict.Findings {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	return byPath
}

// emptySource is a Source with no files.
type emptySource struct{}

func (emptySource) List(context.Context, string) ([]string, error)  { return nil, nil }
func (emptySource) Read(context.Context, string) (tree.File, error) { return tree.File{}, nil }
func (emptySource) Has(context.Context, string) (bool, error)       { return false, nil }
