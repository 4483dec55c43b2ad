package check

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/belay-dev/belay/internal/platform/osv"
)

// noVulnerable judges only the versions that a change brings in, so that a new advisory does not block unrelated work.
func noVulnerable(ctx context.Context, e *evaluation) error {
	additions, err := addedPins(ctx, e)
	if err != nil {
		return err
	}

	for _, added := range additions {
		report, err := e.snapshot.Advisories(ctx, slices.Concat(added.packages, added.oldToolchains))
		if err != nil {
			return err
		}

		for _, f := range report.Findings {
			switch {
			case isAccepted(f, e.check.Names), added.hadAlready(f, report):
			case f.IsToolchain():
				e.report(added.file, "%s. %s", f, osv.ToolchainHint)
			default:
				e.report(added.file, "%s", f)
			}
		}
		for _, p := range added.packages {
			if why, doubted := report.Unknown[p]; doubted {
				return fmt.Errorf("nothing is known of %s in %s: %s", p, added.file, why)
			}
		}
	}
	return nil
}

// addition is the versions that a change brings in with one file.
type addition struct {
	file          string
	packages      []osv.Package
	oldToolchains []osv.Package // if a version of Go is among the packages, those that it takes over from
}

// hadAlready reports whether a flaw is one of an old toolchain's. Nearly every release of Go has some, so otherwise a
// project could move to none but the latest.
func (a addition) hadAlready(f osv.Finding, report osv.Report) bool {
	isOld := func(other osv.Finding) bool {
		return other.ID == f.ID && slices.Contains(a.oldToolchains, other.Package)
	}
	return f.IsToolchain() && slices.ContainsFunc(report.Findings, isOld)
}

// addedPins returns, for each file, the versions that it pins after the change and that are new.
func addedPins(ctx context.Context, e *evaluation) ([]addition, error) {
	scope, err := newDependencyScope(ctx, e)
	if err != nil {
		return nil, err
	}

	had := map[string][]osv.Package{}
	for _, listing := range osv.List(e.snapshot.readerBefore(ctx), scope.files) { // a broken one's packages are new
		had[listing.File] = listing.Packages
	}

	var additions []addition
	for _, listing := range osv.List(e.snapshot.readerAfter(ctx), scope.files) {
		old, wasListed := had[listing.File]
		if !scope.judges(listing.File, wasListed) {
			continue
		}
		if listing.Err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", listing.File, listing.Err)
		}

		packages := without(listing.Packages, old)
		if len(packages) == 0 {
			continue
		}

		added, err := scope.additionOf(ctx, listing.File, packages, wasListed)
		if err != nil {
			return nil, err
		}
		if len(added.packages) > 0 {
			additions = append(additions, added)
		}
	}
	return additions, nil
}

// additionOf leaves out, of the packages that are new to a file, those that the project had. For an old file only its
// own folder counts, so that one part of a project cannot fall back to the versions of another.
func (d *dependencyScope) additionOf(
	ctx context.Context,
	file string,
	packages []osv.Package,
	isOldFile bool,
) (addition, error) {
	all, err := d.allFiles(ctx)
	if err != nil {
		return addition{}, err
	}

	var had []osv.Package
	for _, listing := range d.listedBefore(ctx, all) {
		if !isOldFile || path.Dir(listing.File) == path.Dir(file) {
			had = append(had, listing.Packages...)
		}
	}

	added := addition{file: file, packages: without(packages, had)}
	if !slices.ContainsFunc(added.packages, osv.Package.IsToolchain) {
		return added, nil
	}
	if osv.GoLibraries(d.snapshot.readerAfter(ctx), all)[file] {
		added.packages = slices.DeleteFunc(added.packages, osv.Package.IsToolchain)
		return added, nil
	}
	added.oldToolchains = slices.DeleteFunc(had, func(p osv.Package) bool { return !p.IsToolchain() })
	return added, nil
}

// listedBefore returns what the files that the check watches pinned before the change, without the go lines of
// libraries, with which nothing was built.
func (d *dependencyScope) listedBefore(ctx context.Context, all []string) []osv.Listing {
	if d.before != nil {
		return d.before
	}

	read := d.snapshot.readerBefore(ctx)
	isLibrary := osv.GoLibraries(read, all)
	d.before = osv.List(read, slices.DeleteFunc(slices.Clone(all), d.ignores))
	for i, listing := range d.before {
		if isLibrary[listing.File] {
			d.before[i].Packages = slices.DeleteFunc(listing.Packages, osv.Package.IsToolchain)
		}
	}
	return d.before
}

// without returns the packages that are not among the old ones.
func without(packages, old []osv.Package) []osv.Package {
	isOld := map[osv.Package]bool{}
	for _, p := range old {
		isOld[p] = true
	}
	return slices.DeleteFunc(slices.Clone(packages), func(p osv.Package) bool { return isOld[p] })
}

// isAccepted reports whether an advisory is among the accepted ones, by its id or an alias.
func isAccepted(f osv.Finding, accepted []string) bool {
	isListed := func(id string) bool { return slices.Contains(accepted, id) }
	return isListed(f.ID) || slices.ContainsFunc(f.Aliases, isListed)
}
