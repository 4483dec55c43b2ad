package check

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// dependencyDeny judges only the packages that a change adds.
func dependencyDeny(_ context.Context, e *evaluation) error {
	denied, err := deniedPackages(e.check.Names)
	if err != nil {
		return err
	}

	for _, s := range e.written(e.check.Paths...) {
		read, known := packageReaderFor(s.Path)
		if !known {
			if slices.Contains(e.check.Paths, s.Path) {
				return fmt.Errorf("%s is no manifest that Belay can read", s.Path)
			}
			continue
		}

		had, _ := read(plainText(s.Before)) // if the old one is broken, every package is new
		has, err := read(plainText(s.After))
		if err != nil {
			e.report(s.Path, "cannot be read, so it cannot be checked: %v", err)
			continue
		}

		slices.Sort(has)
		for _, name := range slices.Compact(has) {
			if denied.MatchString(foldPackage(name)) && !slices.Contains(had, name) {
				e.report(s.Path, "adds the dependency %s, which is denied", name)
			}
		}
	}
	return nil
}

// deniedPackages returns what matches the folded names of some packages, and of a Go module's later versions too. In a
// name, * stands for any text.
func deniedPackages(names []string) (*regexp.Regexp, error) {
	var alternatives []string
	for _, name := range names {
		quoted := regexp.QuoteMeta(foldPackage(name))
		alternatives = append(alternatives, strings.ReplaceAll(quoted, `\*`, ".*"))
	}
	return regexp.Compile(`^(?:` + strings.Join(alternatives, "|") + `)(?:/v\d+)?$`)
}

// foldPackage ignores what Python's and Rust's registries ignore in a name.
func foldPackage(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

// noVulnerable judges only the versions that a change brings in, so that a new advisory does not block unrelated work.
func noVulnerable(ctx context.Context, e *evaluation) error {
	for _, s := range e.written(e.check.Paths...) {
		if !osv.IsLock(s.Path) {
			continue
		}

		added, err := addedPins(s)
		if err != nil {
			return err
		}
		report, err := e.snapshot.Advisories(ctx, added)
		if err != nil {
			return err
		}

		for _, f := range report.Findings {
			if !isAccepted(f, e.check.Names) {
				e.report(s.Path, "%s", f)
			}
		}
		for _, p := range added {
			if why, doubted := report.Unknown[p]; doubted {
				return fmt.Errorf("nothing is known of %s in %s: %s", p, s.Path, why)
			}
		}
	}
	return nil
}

// addedPins returns the versions that a lock file pins after a step, and did not before.
func addedPins(s tree.Step) ([]osv.Package, error) {
	had, _ := osv.Read(s.Path, s.Before.Data) // if the old one is broken, every package is new
	has, err := osv.Read(s.Path, s.After.Data)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", s.Path, err)
	}
	return slices.DeleteFunc(has, func(p osv.Package) bool { return slices.Contains(had, p) }), nil
}

// isAccepted reports whether an advisory is among the accepted ones, by its id or an alias.
func isAccepted(f osv.Finding, accepted []string) bool {
	isListed := func(id string) bool { return slices.Contains(accepted, id) }
	return isListed(f.ID) || slices.ContainsFunc(f.Aliases, isListed)
}
