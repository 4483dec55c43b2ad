package osv

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Survey is List for the wanted ones among all of a project's files. It also holds each manifest against its lock
// files, and lists those with it.
func Survey(read ReadFunc, files []string, isWanted func(file string) bool) []Listing {
	s := survey{
		project:   newProject(read),
		locks:     map[place][]string{},
		manifests: map[string][]string{},
		ownNames:  map[string]map[string]bool{},
		indexes:   map[*parsed]lockIndex{},
	}

	var wanted []string
	for _, file := range files {
		f, isKnown := formatOf(file)
		if !isKnown {
			continue
		}
		s.note(file, f)
		if isWanted(file) {
			wanted = append(wanted, file)
		}
	}

	for _, file := range wanted {
		s.list(s.open(file))
	}
	for _, f := range s.listedManifests() {
		s.holdAgainstLocks(f)
	}
	for file, isLibrary := range s.goLibraries(files) {
		if f := s.listed[file]; f != nil && isLibrary {
			f.packages = slices.DeleteFunc(f.packages, Package.IsToolchain)
		}
	}
	return s.listings()
}

type survey struct {
	*project

	locks     map[place][]string
	manifests map[string][]string        // by ecosystem
	ownNames  map[string]map[string]bool // by ecosystem, once they are needed
	indexes   map[*parsed]lockIndex
}

// place is where the files of one package manager are.
type place struct{ ecosystem, folder string }

func (s survey) note(file string, f format) {
	if f.role == manifest {
		s.manifests[f.ecosystem] = append(s.manifests[f.ecosystem], file)
		return
	}

	here := place{ecosystem: f.ecosystem, folder: path.Dir(file)}
	s.locks[here] = append(s.locks[here], file)
	if path.Base(here.folder) == requirementsFolder { // its files belong to the project around it
		around := place{ecosystem: f.ecosystem, folder: path.Dir(here.folder)}
		s.locks[around] = append(s.locks[around], file)
	}
}

func (s survey) listedManifests() []*parsed {
	var manifests []*parsed
	for _, f := range s.listed {
		if f.role == manifest {
			manifests = append(manifests, f)
		}
	}
	return manifests
}

// holdAgainstLocks notes what no lock file pins as a manifest asks, and leaves it only the packages that none lists.
func (s survey) holdAgainstLocks(m *parsed) {
	locks := s.locksOf(m)
	for _, l := range locks {
		s.list(l)
	}

	for _, unmet := range m.unmetPins(func(p Package) []string { return s.versionsFor(m, locks, p) }) {
		m.stale = append(m.stale, unmet.name+" "+strings.TrimSpace(unmet.condition))
	}
	slices.Sort(m.stale)
	m.stale = slices.Compact(m.stale)

	var left []Package
	for _, p := range m.packages {
		isNamed, isPinned := s.findIn(locks, p)
		switch {
		case !isNamed && len(locks) > 0 && s.isOwn(p): // not every lock file lists the members of its workspace
		case !isNamed:
			m.unlocked = append(m.unlocked, p.Name)
			left = append(left, p)
		case !isPinned && s.isLeftBehind(m, locks, p): // the next install follows the manifest
			left = append(left, p)
		}
	}
	m.packages = left

	slices.Sort(m.unlocked)
	m.unlocked = slices.Compact(m.unlocked)
	if m.needsLock && len(locks) == 0 && len(m.unlocked) == 0 {
		m.unlocked = []string{"its packages"}
	}
}

// isLeftBehind reports whether a manifest's version, which its lock files lack, is still what would be installed.
func (s survey) isLeftBehind(m *parsed, locks []*parsed, p Package) bool {
	if p.Ecosystem == maven { // its version is only a minimum
		meetsIt := func(version string) bool { return allows(maven, p.Version, version) }
		return !slices.ContainsFunc(s.versionsFor(m, locks, p), meetsIt)
	}
	return !isOverridden(locks, p)
}

func isOverridden(locks []*parsed, p Package) bool {
	isItsName := func(name string) bool { return foldName(p.Ecosystem, name) == foldName(p.Ecosystem, p.Name) }
	return slices.ContainsFunc(locks, func(l *parsed) bool { return slices.ContainsFunc(l.overridden, isItsName) })
}

// versionsFor returns the versions of a package that lock files give a manifest, or none if it has no say in them.
func (s survey) versionsFor(m *parsed, locks []*parsed, p Package) []string {
	if isOverridden(locks, p) {
		return nil
	}

	var versions []string
	for _, l := range locks {
		given := l.directVersions(m, p.Name)
		if given == nil {
			given = s.indexOf(l)[foldName(p.Ecosystem, p.Name)]
		}
		versions = append(versions, given...)
	}
	return versions
}

// directVersions returns what a lock file installs under a name in a manifest's folder and in those above it.
func (f *parsed) directVersions(m *parsed, name string) []string {
	var versions []string
	for file := strings.TrimPrefix(m.path, path.Dir(f.path)+"/"); file != "."; file = path.Dir(file) {
		versions = append(versions, f.direct[usage{folder: path.Dir(file), name: name}]...)
	}
	return versions
}

// locksOf returns the lock files beside a manifest, or else those of the nearest workspace that it is a member of.
func (s survey) locksOf(m *parsed) []*parsed {
	home := path.Dir(m.path)
	for folder := home; ; folder = path.Dir(folder) {
		var locks []*parsed
		for _, file := range s.locks[place{ecosystem: m.ecosystem, folder: folder}] {
			if l := s.open(file); l != nil {
				locks = append(locks, l.withIncluded()...)
			}
		}
		locks = slices.DeleteFunc(locks, func(l *parsed) bool { return l.role == manifest })

		covers := func(l *parsed) bool { return l.role == lock && (folder == home || l.hasMember(m)) }
		if slices.ContainsFunc(locks, covers) {
			return locks
		}
		if folder == "." {
			return nil
		}
	}
}

// hasMember reports whether a lock file pins the packages of a manifest in a folder below its own.
func (f *parsed) hasMember(m *parsed) bool {
	isItsName := func(name string) bool { return foldName(f.ecosystem, name) == foldName(f.ecosystem, m.name) }
	if m.isMember || m.name != "" && slices.ContainsFunc(f.own, isItsName) {
		return true
	}

	folder := strings.TrimPrefix(path.Dir(m.path), path.Dir(f.path)+"/")
	isMember := false
	for _, member := range f.members {
		pattern, isTakenOut := strings.CutPrefix(member, "!")
		if pattern == folder || doublestar.MatchUnvalidated(path.Clean(pattern), folder) {
			isMember = !isTakenOut
		}
	}
	return isMember
}

// lockIndex has the versions of each folded name in a lock file. An alias has none.
type lockIndex map[string][]string

// findIn reports whether some lock files know a package's name, and whether they also have its version.
func (s survey) findIn(locks []*parsed, p Package) (isNamed, isPinned bool) {
	for _, l := range locks {
		versions, isThere := s.indexOf(l)[foldName(p.Ecosystem, p.Name)]
		if isThere {
			isNamed = true
		}
		if slices.ContainsFunc(versions, p.hasVersion) {
			isPinned = true
		}
	}
	return isNamed, isPinned
}

func (s survey) indexOf(l *parsed) lockIndex {
	if index, isMade := s.indexes[l]; isMade {
		return index
	}

	index := lockIndex{}
	for _, name := range slices.Concat(l.own, l.aliases) {
		index[foldName(l.ecosystem, name)] = nil
	}
	for _, p := range l.packages {
		name := foldName(l.ecosystem, p.Name)
		index[name] = append(index[name], p.Version)
	}
	for _, request := range l.requests {
		name := foldName(l.ecosystem, request.name)
		index[name] = append(index[name], request.version)
	}
	s.indexes[l] = index
	return index
}

// isOwn reports whether one of the project's manifests defines a package.
func (s survey) isOwn(p Package) bool {
	names, isRead := s.ownNames[p.Ecosystem]
	if !isRead {
		names = map[string]bool{}
		for _, file := range s.manifests[p.Ecosystem] {
			if m := s.open(file); m != nil {
				names[foldName(p.Ecosystem, m.name)] = true
			}
		}
		s.ownNames[p.Ecosystem] = names
	}
	return names[foldName(p.Ecosystem, p.Name)]
}
