// Package osv finds the known vulnerabilities of a project's dependencies, in the Open Source Vulnerability format.
//
// List and Survey find the packages in a project's manifests and lock files. Look asks a source about them: a server
// with OSV's API, or a folder of advisories.
package osv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// The ecosystems, as OSV spells them.
const (
	golang    = "Go"
	npm       = "npm"
	pypi      = "PyPI"
	crates    = "crates.io"
	rubygems  = "RubyGems"
	packagist = "Packagist"
	maven     = "Maven"
	nuget     = "NuGet"
	pub       = "Pub"
	hex       = "Hex"
	swift     = "SwiftURL"
)

// Package is one version of a dependency. Without a Version, it is not pinned.
type Package struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	Version   string `json:"version"`
}

func (p Package) String() string { return strings.TrimSpace(p.Name + " " + p.Version) }

// IsToolchain reports whether the package is Go's standard library, whose version is that of the toolchain.
func (p Package) IsToolchain() bool { return p.Ecosystem == golang && p.Name == standardLibrary }

// ToolchainHint says how to move the standard library, which no `require` names, to another version.
const ToolchainHint = "For stdlib, raise the `toolchain` line, as `go get toolchain@latest` does."

// hasVersion also holds for another spelling of the package's version, such as 2.0 for 2.0.0.
func (p Package) hasVersion(version string) bool {
	order, isOrdered := compareVersions(p.Ecosystem, p.Version, version)
	return isOrdered && order == 0
}

// pythonName returns one spelling for the names that PyPI takes for the same.
func pythonName(name string) string {
	isSeparator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

// foldName returns one spelling for the names that an ecosystem takes for the same.
func foldName(ecosystem, name string) string {
	switch ecosystem {
	case pypi:
		return pythonName(name)
	case nuget, packagist:
		return strings.ToLower(name)
	case swift:
		return strings.ToLower(swiftName(name))
	default:
		return name
	}
}

// Finding is a vulnerability of one package.
type Finding struct {
	Package
	ID       string   `json:"id"`
	Aliases  []string `json:"aliases,omitempty"`
	Summary  string   `json:"summary"`
	Severity string   `json:"severity,omitempty"`
	Fixed    string   `json:"fixed,omitempty"`
}

func (f Finding) String() string {
	s := fmt.Sprintf("%s has %s: %s", f.Package, f.ID, f.Summary)
	if f.Fixed != "" {
		s += " (fixed in " + f.Fixed + ")"
	}
	return s
}

// Report is what a source knows of some packages. Only those in neither list are clean.
type Report struct {
	Findings []Finding
	Unknown  map[Package]string // and why
}

// add notes a vulnerability, unless it was withdrawn or is known under another of its names.
func (r *Report) add(p Package, a Advisory, fixed string) {
	isSame := func(f Finding) bool {
		sharesName := f.ID == a.ID || slices.Contains(f.Aliases, a.ID) || slices.Contains(a.Aliases, f.ID)
		return f.Package == p && sharesName
	}
	if a.Withdrawn != "" || slices.ContainsFunc(r.Findings, isSame) {
		return
	}

	r.Findings = append(r.Findings, Finding{
		Package:  p,
		ID:       a.ID,
		Aliases:  a.Aliases,
		Summary:  text.Clip(text.Line(cmp.Or(a.Summary, a.Details)), 200),
		Severity: strings.ToLower(a.Specific.Severity),
		Fixed:    fixed,
	})
}

// IsURL reports whether a source is an endpoint, and not a folder.
func IsURL(source string) bool {
	return strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
}

// Look asks a source about packages. Whatever fails leaves them unknown.
func Look(ctx context.Context, source string, packages []Package) Report {
	r := Report{Unknown: map[Package]string{}}

	var pinned []Package
	isSeen := map[Package]bool{}
	for _, p := range packages {
		switch {
		case p.Version == "":
			r.Unknown[p] = "it is not pinned to one version"
		case !isSeen[p]:
			isSeen[p] = true
			pinned = append(pinned, p)
		}
	}
	if len(pinned) == 0 {
		return r
	}

	if err := r.fillFrom(ctx, source, pinned); err != nil {
		for _, p := range pinned {
			r.Unknown[p] = err.Error()
		}
	}
	return r
}

func (r *Report) fillFrom(ctx context.Context, source string, packages []Package) error {
	switch {
	case source == "":
		return errors.New("no source of advisories is set")
	case IsURL(source):
		return r.fillFromEndpoint(ctx, newEndpoint(source), packages)
	default:
		return r.fillFromFolder(ctx, source, packages)
	}
}
