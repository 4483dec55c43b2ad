package check

import (
	"context"
	"fmt"
	"io/fs"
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
	listings, err := addedPins(ctx, e)
	if err != nil {
		return err
	}

	for _, added := range listings {
		report, err := e.snapshot.Advisories(ctx, added.Packages)
		if err != nil {
			return err
		}

		for _, f := range report.Findings {
			if !isAccepted(f, e.check.Names) {
				e.report(added.File, "%s", f)
			}
		}
		for _, p := range added.Packages {
			if why, doubted := report.Unknown[p]; doubted {
				return fmt.Errorf("nothing is known of %s in %s: %s", p, added.File, why)
			}
		}
	}
	return nil
}

// addedPins returns, for each file, the versions that it pins after the change and did not before.
func addedPins(ctx context.Context, e *evaluation) ([]osv.Listing, error) {
	var written []string
	for _, s := range e.written(e.check.Paths...) {
		written = append(written, s.Path)
	}
	includers, err := possibleIncluders(ctx, e.snapshot, written)
	if err != nil {
		return nil, err
	}
	files := slices.Concat(written, includers)

	had := map[string]map[osv.Package]bool{}
	for _, listing := range osv.List(e.snapshot.readerBefore(ctx), files) { // if one was broken, its packages are new
		had[listing.File] = map[osv.Package]bool{}
		for _, p := range listing.Packages {
			had[listing.File][p] = true
		}
	}

	var added []osv.Listing
	for _, listing := range osv.List(e.snapshot.readerAfter(ctx), files) {
		old, wasListed := had[listing.File]
		isNewlyIncluded := !wasListed && !osv.IsKnown(listing.File) && !covered(e.check.Except, listing.File)
		if !isNewlyIncluded && !slices.Contains(written, listing.File) {
			continue
		}
		if listing.Err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", listing.File, listing.Err)
		}

		listing.Packages = slices.DeleteFunc(listing.Packages, func(p osv.Package) bool { return old[p] })
		added = append(added, listing)
	}
	return added, nil
}

// possibleIncluders returns the files that may include a written one whose own name does not say what it is.
func possibleIncluders(ctx context.Context, s *Snapshot, written []string) ([]string, error) {
	isUnclear := func(file string) bool { return osv.MayBeIncluded(file) && !osv.IsKnown(file) }
	if !slices.ContainsFunc(written, isUnclear) {
		return nil, nil
	}

	files, err := s.list(ctx, ".")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !osv.MayBeIncluded(file) }), nil
}

// readerAfter reads the tree as it would be after the change.
func (s *Snapshot) readerAfter(ctx context.Context) osv.ReadFunc {
	return func(path string) ([]byte, error) {
		file, err := s.read(ctx, path)
		if err != nil {
			return nil, err
		}
		return dataOf(file)
	}
}

// readerBefore reads the tree as it was before the change.
func (s *Snapshot) readerBefore(ctx context.Context) osv.ReadFunc {
	return func(path string) ([]byte, error) {
		for _, step := range s.Steps {
			if step.Path == path {
				return dataOf(step.Before)
			}
		}
		return s.readerAfter(ctx)(path)
	}
}

func dataOf(file tree.File) ([]byte, error) {
	if !file.Exists() {
		return nil, fs.ErrNotExist
	}
	return file.Data, nil
}

// isAccepted reports whether an advisory is among the accepted ones, by its id or an alias.
func isAccepted(f osv.Finding, accepted []string) bool {
	isListed := func(id string) bool { return slices.Contains(accepted, id) }
	return isListed(f.ID) || slices.ContainsFunc(f.Aliases, isListed)
}
