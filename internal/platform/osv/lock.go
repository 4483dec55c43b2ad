// Package osv finds the known vulnerabilities of a project's dependencies, in the Open Source Vulnerability format.
package osv

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"

	"github.com/belay-dev/belay/internal/platform/text"
)

// Package is one version of a dependency. Without a Version, it is not pinned.
type Package struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	Version   string `json:"version"`
}

func (p Package) String() string { return strings.TrimSpace(p.Name + " " + p.Version) }

// The ecosystems, as OSV spells them.
const (
	golang    = "Go"
	npm       = "npm"
	pypi      = "PyPI"
	crates    = "crates.io"
	rubygems  = "RubyGems"
	packagist = "Packagist"
)

type pin struct{ name, version string }

func readerOf(file string) (ecosystem string, read func([]byte) ([]pin, error)) {
	switch name := path.Base(file); {
	case name == "go.mod":
		return golang, goModules
	case name == "package-lock.json", name == "npm-shrinkwrap.json":
		return npm, npmLock
	case name == "pnpm-lock.yaml":
		return npm, pnpmLock
	case name == "yarn.lock":
		return npm, matching(`(?m)^"?(?:[^\s"]+?@npm:)??(@?[^\s"@]+)@.*:\n\s+version:? "?(\d[^"\s]*)`)
	case name == "Cargo.lock":
		return crates, tomlLock
	case name == "poetry.lock", name == "uv.lock", name == "pdm.lock":
		return pypi, tomlLock
	case strings.HasPrefix(name, "requirements") && path.Ext(name) == ".txt":
		return pypi, matching(`(?m)^[ \t]*([A-Za-z0-9][\w.-]*)(?:\[.*?\])?(?:[ \t]*===?[ \t]*([\w.!+-]+)(?:[\s;\\]|$))?`)
	case name == "Gemfile.lock":
		return rubygems, matching(`(?m)^ {4}(\S+) \(([^-)]+)`)
	case name == "composer.lock":
		return packagist, composerLock
	}
	return "", nil
}

// Locks returns the names of the files that pin what a manifest declares. It is empty for a manifest
// whose lock Belay cannot read, and nil for a file that is no manifest, or pins by itself.
func Locks(file string) []string {
	return map[string][]string{
		"package.json":   {"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"},
		"Cargo.toml":     {"Cargo.lock"},
		"pyproject.toml": {"poetry.lock", "uv.lock", "pdm.lock", "requirements.txt"},
		"Gemfile":        {"Gemfile.lock"},
		"composer.json":  {"composer.lock"},
		"Pipfile":        {}, "pom.xml": {}, "build.gradle": {}, "build.gradle.kts": {}, "packages.lock.json": {}, "pubspec.yaml": {}, "mix.exs": {}, "Package.swift": {},
	}[path.Base(file)]
}

// IsLock reports whether Read knows a file.
func IsLock(file string) bool {
	_, read := readerOf(file)
	return read != nil
}

// Read returns the packages that a lock file pins, in order.
func Read(file string, data []byte) (packages []Package, err error) {
	ecosystem, read := readerOf(file)
	pins, err := read([]byte(strings.ReplaceAll(string(text.Decode(data)), "\r\n", "\n")))
	for _, p := range pins {
		if ecosystem == pypi {
			p.name = pythonName(p.name)
		}
		packages = append(packages, Package{ecosystem, p.name, strings.TrimPrefix(p.version, "v")})
	}
	slices.SortFunc(packages, func(a, b Package) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version)) })
	return slices.Compact(packages), err
}

func pythonName(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

func matching(expr string) func([]byte) ([]pin, error) {
	return func(data []byte) (pins []pin, _ error) {
		for _, match := range regexp.MustCompile(expr).FindAllStringSubmatch(string(data), -1) {
			pins = append(pins, pin{match[1], match[2]})
		}
		return pins, nil
	}
}

func goModules(data []byte) (pins []pin, err error) {
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	for _, r := range file.Require {
		used := r.Mod
		for _, replaced := range file.Replace {
			if replaced.Old.Path == r.Mod.Path && (replaced.Old.Version == "" || replaced.Old.Version == r.Mod.Version) {
				used = replaced.New
			}
		}
		if used.Version != "" { // or else it is a folder of the project's own
			pins = append(pins, pin{used.Path, used.Version})
		}
	}
	return pins, nil
}

type npmEntry struct {
	Name, Version string
	Link          bool
}

type npmTree struct {
	Version      string
	Dependencies map[string]npmTree
}

func (t npmTree) pins() (pins []pin) {
	for name, below := range t.Dependencies {
		pins = append(append(pins, pin{name, below.Version}), below.pins()...)
	}
	return pins
}

func npmLock(data []byte) (pins []pin, err error) {
	var lock struct {
		Packages     map[string]npmEntry
		Dependencies map[string]npmTree // before version 2
	}
	if err := json.Unmarshal(data, &lock); lock.Packages == nil || err != nil {
		return npmTree{Dependencies: lock.Dependencies}.pins(), err
	}
	const folder = "node_modules/"
	for place, entry := range lock.Packages {
		if i := strings.LastIndex(place, folder); i >= 0 && !entry.Link {
			pins = append(pins, pin{cmp.Or(entry.Name, place[i+len(folder):]), entry.Version})
		}
	}
	return pins, nil
}

func pnpmLock(data []byte) (pins []pin, err error) {
	var lock struct{ Packages map[string]yaml.Node }
	if err := yaml.Unmarshal(data, &lock); err != nil {
		return nil, err
	}
	key := regexp.MustCompile(`^/?((?:@[^/]+/)?[^@/]+)[@/](\d[^(_]*)`)
	for place := range lock.Packages {
		if match := key.FindStringSubmatch(place); match != nil {
			pins = append(pins, pin{match[1], match[2]})
		} else {
			pins = append(pins, pin{name: place})
		}
	}
	return pins, nil
}

func tomlLock(data []byte) (pins []pin, err error) {
	var lock struct {
		Package []struct {
			Name, Version string
			Source        any // text for Cargo, and a table for Python's tools
			Files         any
		}
	}
	err = toml.Unmarshal(data, &lock)
	for _, p := range lock.Package {
		source := fmt.Sprint(p.Source)
		isOwn := p.Source == nil && p.Files == nil && strings.Contains(string(data[:min(len(data), 200)]), "Cargo") || strings.HasPrefix(source, "map[editable:") || strings.HasPrefix(source, "map[virtual:")
		if !isOwn {
			pins = append(pins, pin{p.Name, p.Version})
		}
	}
	return pins, err
}

func composerLock(data []byte) (pins []pin, err error) {
	var lock struct {
		Packages []npmEntry `json:"packages"`
		Dev      []npmEntry `json:"packages-dev"`
	}
	err = json.Unmarshal(data, &lock)
	for _, p := range append(lock.Packages, lock.Dev...) {
		pins = append(pins, pin{p.Name, p.Version})
	}
	return pins, err
}
