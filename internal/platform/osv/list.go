package osv

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Listing is what one file says of a project's dependencies.
type Listing struct {
	File     string
	Packages []Package // in order
	Err      error     // why the file could not be read in full
	Unlocked []string  // what a manifest asks for that no lock file pins
	Stale    []string  // what a manifest asks for that its lock files pin only at other versions
}

// List returns what some files pin, and the files that those include, in the order of their paths. It passes over a
// file that is gone or not known. Of a manifest, it lists only the exact versions.
func List(read ReadFunc, files []string) []Listing {
	p := newProject(read)
	for _, file := range files {
		p.list(p.open(file))
	}
	return p.listings()
}

// project reads each of a project's files once.
type project struct {
	read   ReadFunc
	opened map[string]*parsed // nil for a file that is gone
	listed map[string]*parsed
}

func newProject(read ReadFunc) *project {
	return &project{read: read, opened: map[string]*parsed{}, listed: map[string]*parsed{}}
}

// parsed is a file that has been read.
type parsed struct {
	format
	contents

	path       string
	packages   []Package // one for each pin, until a survey takes out those that a lock file has
	included   []*parsed
	err        error
	includeErr error
	unlocked   []string
	stale      []string
}

// open returns nil for a file that is gone or not known.
func (p *project) open(file string) *parsed {
	f, isKnown := formatOf(file)
	if !isKnown {
		return nil
	}
	return p.openAs(file, f)
}

func (p *project) openAs(file string, as format) *parsed {
	if f, isOpen := p.opened[file]; isOpen {
		return f
	}

	data, err := p.read.text(file)
	if errors.Is(err, fs.ErrNotExist) {
		p.opened[file] = nil
		return nil
	}

	f := &parsed{format: as, path: file, err: err}
	p.opened[file] = f // before its includes, which may lead back to it
	if err != nil {
		return f
	}

	f.contents, f.err = as.read(document{path: file, data: data, project: p.read})
	for _, pinned := range f.pins {
		f.packages = append(f.packages, pinned.in(f.ecosystem))
	}
	for _, inc := range f.includes {
		if err := p.openInclude(f, inc); err != nil && f.includeErr == nil {
			f.includeErr = err
		}
	}
	return f
}

func (p *project) openInclude(f *parsed, inc include) error {
	file := path.Join(path.Dir(f.path), inc.path)
	if path.IsAbs(inc.path) || strings.Contains(inc.path, ":") || !fs.ValidPath(file) {
		return errors.New("it includes a file from outside the repository")
	}

	as, isKnown := formatOf(file)
	if !isKnown {
		as = inc.format
	}
	included := p.openAs(file, as)
	if included == nil {
		return fmt.Errorf("it includes %s, which does not exist", file)
	}
	f.included = append(f.included, included)
	return nil
}

// withIncluded returns the file, and all that it includes at any depth.
func (f *parsed) withIncluded() []*parsed {
	all := []*parsed{f}
	for i := 0; i < len(all); i++ {
		for _, included := range all[i].included {
			if !slices.Contains(all, included) {
				all = append(all, included)
			}
		}
	}
	return all
}

// list makes a file, which may be nil, a part of the result.
func (p *project) list(f *parsed) {
	if f == nil {
		return
	}
	for _, each := range f.withIncluded() {
		p.listed[each.path] = each
	}
}

func (p *project) listings() []Listing {
	var listings []Listing
	for _, file := range slices.Sorted(maps.Keys(p.listed)) {
		f := p.listed[file]
		listing := Listing{File: file, Packages: f.toLookUp(), Err: f.err, Unlocked: f.unlocked, Stale: f.stale}
		if listing.Err == nil {
			listing.Err = f.includeErr
		}
		listings = append(listings, listing)
	}
	return listings
}

// toLookUp returns the file's packages in order, without those whose versions it leaves to another file.
func (f *parsed) toLookUp() []Package {
	pinnedByIncluded := f.pinnedByIncluded()
	packages := slices.DeleteFunc(slices.Clone(f.packages), func(p Package) bool {
		return p.Version == "" && (f.role == manifest || pinnedByIncluded[p.Name])
	})
	slices.SortFunc(packages, func(a, b Package) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return slices.Compact(packages)
}

// pinnedByIncluded returns the names that the file's includes pin, at a version that the file allows.
func (f *parsed) pinnedByIncluded() map[string]bool {
	versions := map[string][]string{}
	for _, included := range f.withIncluded()[1:] {
		for _, p := range included.packages {
			if p.Version != "" {
				versions[p.Name] = append(versions[p.Name], p.Version)
			}
		}
	}

	isPinned := map[string]bool{}
	for name := range versions {
		isPinned[name] = true
	}
	for _, unmet := range f.unmetPins(func(p Package) []string { return versions[p.Name] }) {
		isPinned[unmet.in(f.ecosystem).Name] = false
	}
	return isPinned
}

// unmetPins returns what the file asks for, of which another pins some versions but none that it allows.
func (f *parsed) unmetPins(versionsOf func(Package) []string) []pin {
	var unmet []pin
	isMet := map[string]bool{}
	for _, asked := range f.pins {
		p := asked.in(f.ecosystem)
		versions := versionsOf(p)
		isAllowed := func(version string) bool { return allows(f.ecosystem, asked.condition, version) }
		if len(versions) == 0 || slices.ContainsFunc(versions, isAllowed) {
			isMet[p.Name] = true
			continue
		}
		unmet = append(unmet, asked)
	}
	return slices.DeleteFunc(unmet, func(p pin) bool { return p.isVariant && isMet[p.in(f.ecosystem).Name] })
}
