package osv

import (
	"bytes"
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

// pin is a package as a lock file spells it.
type pin struct{ name, version string }

// lockFormat is one sort of lock file.
type lockFormat struct {
	ecosystem string
	read      func(data []byte) ([]pin, error)
}

func formatOf(file string) (lockFormat, bool) {
	name := path.Base(file)
	switch name {
	case "go.mod":
		return lockFormat{ecosystem: golang, read: readGoMod}, true
	case "package-lock.json", "npm-shrinkwrap.json":
		return lockFormat{ecosystem: npm, read: readNPMLock}, true
	case "pnpm-lock.yaml":
		return lockFormat{ecosystem: npm, read: readPNPMLock}, true
	case "yarn.lock":
		return lockFormat{ecosystem: npm, read: readYarnLock}, true
	case "Cargo.lock":
		return lockFormat{ecosystem: crates, read: readTOMLLock}, true
	case "poetry.lock", "uv.lock", "pdm.lock":
		return lockFormat{ecosystem: pypi, read: readTOMLLock}, true
	case "Gemfile.lock":
		return lockFormat{ecosystem: rubygems, read: readGemfileLock}, true
	case "composer.lock":
		return lockFormat{ecosystem: packagist, read: readComposerLock}, true
	}

	if strings.HasPrefix(name, "requirements") && path.Ext(name) == ".txt" {
		return lockFormat{ecosystem: pypi, read: readRequirements}, true
	}
	return lockFormat{}, false
}

// Locks returns the names of the files that pin what a manifest declares. It is empty for a manifest whose lock Belay
// cannot read, and nil for a file that is no manifest, or pins by itself.
func Locks(file string) []string {
	switch path.Base(file) {
	case "package.json":
		return []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"}
	case "Cargo.toml":
		return []string{"Cargo.lock"}
	case "pyproject.toml":
		return []string{"poetry.lock", "uv.lock", "pdm.lock", "requirements.txt"}
	case "Gemfile":
		return []string{"Gemfile.lock"}
	case "composer.json":
		return []string{"composer.lock"}
	case "Pipfile", "pom.xml", "build.gradle", "build.gradle.kts", "packages.lock.json", "pubspec.yaml", "mix.exs",
		"Package.swift":
		return []string{}
	default:
		return nil
	}
}

// IsLock reports whether Read knows a file.
func IsLock(file string) bool {
	_, isLock := formatOf(file)
	return isLock
}

// Read returns the packages that a lock file pins, in order. With an error, it returns those that it could still read.
func Read(file string, data []byte) ([]Package, error) {
	format, isLock := formatOf(file)
	if !isLock {
		return nil, fmt.Errorf("%s is no lock file that Belay reads", file)
	}

	pins, err := format.read(bytes.ReplaceAll(text.Decode(data), []byte("\r\n"), []byte("\n")))

	var packages []Package
	for _, p := range pins {
		if format.ecosystem == pypi {
			p.name = pythonName(p.name)
		}
		version := strings.TrimPrefix(p.version, "v")
		packages = append(packages, Package{Ecosystem: format.ecosystem, Name: p.name, Version: version})
	}

	slices.SortFunc(packages, func(a, b Package) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return slices.Compact(packages), err
}

func readGoMod(data []byte) ([]pin, error) {
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}

	var pins []pin
	for _, required := range file.Require {
		used := required.Mod
		for _, replacement := range file.Replace {
			old := replacement.Old
			coversVersion := old.Version == "" || old.Version == required.Mod.Version
			if old.Path == required.Mod.Path && coversVersion {
				used = replacement.New
			}
		}
		if used.Version != "" { // or else it is a folder of the project's own
			pins = append(pins, pin{name: used.Path, version: used.Version})
		}
	}
	return pins, nil
}

// npmEntry is a package in the lock files of npm and of Composer.
type npmEntry struct {
	Name, Version string
	Link          bool // to a folder of the project's own
}

// npmTree is how npm's lock file held packages before its version 2.
type npmTree struct {
	Version      string
	Dependencies map[string]npmTree
}

func (t npmTree) pins() []pin {
	var pins []pin
	for name, dependency := range t.Dependencies {
		pins = append(pins, pin{name: name, version: dependency.Version})
		pins = append(pins, dependency.pins()...)
	}
	return pins
}

func readNPMLock(data []byte) ([]pin, error) {
	const modules = "node_modules/"

	var lock struct {
		Packages     map[string]npmEntry // by folder
		Dependencies map[string]npmTree
	}
	err := json.Unmarshal(data, &lock)
	if err != nil || lock.Packages == nil {
		return npmTree{Dependencies: lock.Dependencies}.pins(), err
	}

	var pins []pin
	for folder, entry := range lock.Packages {
		at := strings.LastIndex(folder, modules)
		if at < 0 || entry.Link {
			continue
		}
		name := cmp.Or(entry.Name, folder[at+len(modules):]) // only an alias has its name in the entry
		pins = append(pins, pin{name: name, version: entry.Version})
	}
	return pins, nil
}

func readPNPMLock(data []byte) ([]pin, error) {
	var lock struct{ Packages map[string]yaml.Node }
	if err := yaml.Unmarshal(data, &lock); err != nil {
		return nil, err
	}

	// A key is like @scope/name@1.0.0(peer@2.0.0) or, in older files, /name/1.0.0_peer.
	nameAndVersion := regexp.MustCompile(`^/?((?:@[^/]+/)?[^@/]+)[@/](\d[^(_]*)`)

	var pins []pin
	for key := range lock.Packages {
		match := nameAndVersion.FindStringSubmatch(key)
		if match == nil { // such as an address, which pins no version
			pins = append(pins, pin{name: key})
			continue
		}
		pins = append(pins, pin{name: match[1], version: match[2]})
	}
	return pins, nil
}

// readYarnLock reads a line like `"name@^1.0":`, perhaps behind an alias, and the version on the next.
func readYarnLock(data []byte) ([]pin, error) {
	return pinsMatching(data, `(?m)^"?(?:[^\s"]+?@npm:)??(@?[^\s"@]+)@.*:\n\s+version:? "?(\d[^"\s]*)`), nil
}

// readRequirements reads lines like `name[extra] == 1.0`. Any other condition pins no version.
func readRequirements(data []byte) ([]pin, error) {
	const (
		name    = `(?m)^[ \t]*([A-Za-z0-9][\w.-]*)`
		extras  = `(?:\[.*?\])?`
		version = `(?:[ \t]*===?[ \t]*([\w.!+-]+)(?:[\s;\\]|$))?`
	)
	return pinsMatching(data, name+extras+version), nil
}

// readGemfileLock reads lines like `name (1.0-platform)`. Those that are indented further are only conditions.
func readGemfileLock(data []byte) ([]pin, error) {
	return pinsMatching(data, `(?m)^ {4}(\S+) \(([^-)]+)`), nil
}

// pinsMatching takes an expression whose two groups are the name and the version.
func pinsMatching(data []byte, expression string) []pin {
	var pins []pin
	for _, match := range regexp.MustCompile(expression).FindAllStringSubmatch(string(data), -1) {
		pins = append(pins, pin{name: match[1], version: match[2]})
	}
	return pins
}

// tomlEntry is a package in the lock files of Cargo and of Python's tools.
type tomlEntry struct {
	Name, Version string
	Source        any // text for Cargo, and a table for Python's tools
	Files         any
}

// isOwn reports whether the entry is a part of the project itself.
func (e tomlEntry) isOwn(byCargo bool) bool {
	if e.Source == nil {
		return byCargo && e.Files == nil
	}

	source, _ := e.Source.(map[string]any)
	return source["editable"] != nil || source["virtual"] != nil
}

func readTOMLLock(data []byte) ([]pin, error) {
	const headerSize = 200 // in which a comment names the tool

	var lock struct{ Package []tomlEntry }
	err := toml.Unmarshal(data, &lock)
	byCargo := bytes.Contains(data[:min(len(data), headerSize)], []byte("Cargo"))

	var pins []pin
	for _, entry := range lock.Package {
		if !entry.isOwn(byCargo) {
			pins = append(pins, pin{name: entry.Name, version: entry.Version})
		}
	}
	return pins, err
}

func readComposerLock(data []byte) ([]pin, error) {
	var lock struct {
		Packages []npmEntry `json:"packages"`
		Dev      []npmEntry `json:"packages-dev"`
	}
	err := json.Unmarshal(data, &lock)

	var pins []pin
	for _, entry := range slices.Concat(lock.Packages, lock.Dev) {
		pins = append(pins, pin{name: entry.Name, version: entry.Version})
	}
	return pins, err
}
