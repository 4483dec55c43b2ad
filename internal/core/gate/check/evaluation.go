package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
)

// maxFindings bounds what one check reports, so that it cannot hide the others.
const maxFindings = 50

// evaluation is one check being run on a snapshot.
type evaluation struct {
	check    config.Check
	snapshot *Snapshot

	findings []fault.Finding
	leftOut  int // the findings past maxFindings
}

// evaluate returns a check's findings. A check that cannot run has one that says so.
func evaluate(ctx context.Context, s *Snapshot, c config.Check) []fault.Finding {
	e := &evaluation{check: c, snapshot: s}
	err := e.run(ctx)

	findings := e.findings
	if e.leftOut > 0 {
		findings = append(findings, fault.Finding{Check: c.Name(), Message: fmt.Sprintf("and %d more", e.leftOut)})
	}
	if err != nil {
		message := "the check could not run, which blocks the change: " + err.Error()
		findings = append(findings, fault.Finding{Check: c.Name(), Message: message})
	}
	return findings
}

func (e *evaluation) run(ctx context.Context) error {
	kind, known := kinds[e.check.Kind]
	if !known {
		return fmt.Errorf("this Belay does not know the kind %s", e.check.Kind)
	}
	return kind.run(ctx, e)
}

// report adds a finding on a file, or on the whole change if the path is "".
func (e *evaluation) report(path, format string, args ...any) { e.reportLine(path, 0, format, args...) }

// reportLine adds a finding on a line of a file.
func (e *evaluation) reportLine(path string, line int, format string, args ...any) {
	if len(e.findings) == maxFindings {
		e.leftOut++
		return
	}
	e.findings = append(e.findings, NewFinding(e.check, path, line, fmt.Sprintf(format, args...)))
}

// touched returns the steps on files that one of the patterns covers, or all steps if there is no pattern. It leaves
// out the check's exceptions.
func (e *evaluation) touched(patterns ...string) []tree.Step {
	return e.snapshot.touched(e.check.Except, patterns...)
}

// written is touched without the deletions.
func (e *evaluation) written(patterns ...string) []tree.Step {
	return slices.DeleteFunc(e.touched(patterns...), func(s tree.Step) bool { return !s.After.Exists() })
}

// matching returns the files that the patterns cover after the change, without the check's exceptions.
func (e *evaluation) matching(ctx context.Context, patterns ...string) ([]string, error) {
	return e.snapshot.matching(ctx, e.check.Except, patterns...)
}

// eachText visits the text in the check's scope, with the number of its first line.
func (e *evaluation) eachText(ctx context.Context, visit func(path string, firstLine int, text []byte)) error {
	switch e.check.Scope {
	case config.AddedLines:
		for _, s := range e.written(e.check.Paths...) {
			for _, run := range e.snapshot.addedRuns(s) {
				visit(s.Path, run.firstLine, run.text())
			}
		}
		return nil
	case config.ChangedFiles:
		for _, s := range e.written(e.check.Paths...) {
			visit(s.Path, 1, plainText(s.After))
		}
		return nil
	default:
		return e.eachTextInTree(ctx, visit)
	}
}

// eachTextInTree goes on past a file that cannot be read, so that the caller learns of all faults at once.
func (e *evaluation) eachTextInTree(ctx context.Context, visit func(path string, firstLine int, text []byte)) error {
	paths, err := e.matching(ctx, e.check.Paths...)
	if err != nil {
		return err
	}

	var failures []error
	for _, path := range paths {
		file, err := e.snapshot.read(ctx, path)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		if file.Exists() { // or else it has just been deleted
			visit(path, 1, plainText(file))
		}
	}
	return errors.Join(failures...)
}

// requireNamedFiles reports the check's plain paths at which there is nothing to read.
func (e *evaluation) requireNamedFiles(ctx context.Context) error {
	for _, pattern := range e.check.Paths {
		if !glob.IsPlain(pattern) {
			continue
		}

		found, err := e.snapshot.matching(ctx, nil, pattern)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			e.report(pattern, "does not exist, so it cannot be checked")
		}
	}
	return nil
}
