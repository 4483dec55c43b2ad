package osv

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Naming is the packages that one file names, at whatever version.
type Naming struct {
	File      string
	Ecosystem string
	Names     []string // in order
	IsLock    bool
	Err       error // why the file does not parse
}

// Names returns what some files name, and the files that those include, in the order of their paths. It passes over a
// file that is gone or not known.
func Names(read ReadFunc, files []string) []Naming {
	p := newProject(read)
	for _, file := range files {
		p.list(p.open(file))
	}

	var namings []Naming
	for _, file := range slices.Sorted(maps.Keys(p.listed)) {
		namings = append(namings, p.listed[file].naming())
	}
	return namings
}

func (f *parsed) naming() Naming {
	names := slices.Clone(f.mentions)
	for _, p := range f.packages {
		if !p.IsToolchain() {
			names = append(names, p.Name)
		}
		if p.Ecosystem == swift { // people know it by the end of its address
			names = append(names, path.Base(p.Name))
		}
	}
	slices.Sort(names)

	n := Naming{File: f.path, Ecosystem: f.ecosystem, Names: slices.Compact(names), IsLock: f.role == lock}
	if !errors.Is(f.err, errNoReader) && !errors.Is(f.err, errComputed) { // their words stand in for the names
		n.Err = f.err
	}
	return n
}

// words returns all that might be a package's name, in a file that cannot be understood.
func (d document) words() []string {
	uncommented := regexp.MustCompile(`(?m)(^|\s)(#|//).*`).ReplaceAllString(string(d.data), "")

	var words []string
	for _, word := range regexp.MustCompile(`@?\w[\w./-]*`).FindAllString(uncommented, -1) {
		first, _, _ := strings.Cut(word, "/") // as in zlib/1.3
		words = append(words, word, first)
	}
	return words
}
