package osv

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/belay-dev/belay/internal/platform/text"
)

// ReadFunc returns a file of a project, by its path from the root. If there is none, the error is fs.ErrNotExist.
type ReadFunc func(file string) ([]byte, error)

// text returns a file as UTF-8 with plain line breaks.
func (read ReadFunc) text(file string) ([]byte, error) {
	data, err := read(file)
	if err != nil {
		return nil, err
	}
	data = bytes.ReplaceAll(text.Decode(data), []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), nil // pip takes that for one too
}

// document is a file that a reader is given.
type document struct {
	path    string
	data    []byte
	project ReadFunc
}

// beside returns another file of the document's folder.
func (d document) beside(name string) ([]byte, error) {
	return d.project.text(path.Join(path.Dir(d.path), name))
}

// nearest returns the file of a name in the document's folder, or else the nearest one above it, or nil.
func (d document) nearest(name string) []byte {
	for folder := path.Dir(d.path); ; folder = path.Dir(folder) {
		data, err := d.project.text(path.Join(folder, name))
		if err == nil || folder == "." {
			return data
		}
	}
}

// matches returns the groups of each match of an expression, after the whole match.
func (d document) matches(expression string) [][]string {
	return regexp.MustCompile(expression).FindAllStringSubmatch(string(d.data), -1)
}

func (d document) decodeXML(into any) error {
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(d.data, nil)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	return decoder.Decode(into)
}

// contents is what a reader finds in a file. With an error, it is what could still be read.
type contents struct {
	pins     []pin
	includes []include
	mentions []string // packages that it names without asking for them here

	// Of a manifest:
	name      string // of its own package
	needsLock bool   // even with no pins, since it may ask for more than can be seen
	isMember  bool   // it says that a lock file above it pins its packages

	// Of a lock file:
	own          []string           // the project's own packages, whose manifests it covers
	members      []string           // patterns of the folders whose manifests it covers; one that starts with ! takes some out
	aliases      []string           // other names under which a manifest may ask for what it pins
	overridden   []string           // packages that it pins whatever a manifest asks for
	requests     []pin              // versions that a manifest asked for, and for which it pins others
	replacements []string           // folders that a Go module builds in the place of other modules
	direct       map[usage][]string // the versions that a manifest gets, where other packages get others
}

// pin is a package as a file spells it. Its version is "" unless the file names exactly one.
type pin struct {
	name, version string
	condition     string // the versions that a manifest allows
	isVariant     bool   // it holds only on some systems, and another pin of its name may hold on the rest
}

// usage is a package in the folder of a manifest, from the folder of its lock file.
type usage struct{ folder, name string }

// addDirect notes a version that a folder's own code gets.
func (c *contents) addDirect(folder, name, version string) {
	if c.direct == nil {
		c.direct = map[usage][]string{}
	}
	key := usage{folder: path.Clean(folder), name: name}
	c.direct[key] = append(c.direct[key], version)
}

// include is a file that another one draws in.
type include struct {
	path   string // from the folder of that other one
	format format
}

func (c *contents) add(name, version string) {
	c.pins = append(c.pins, pin{name: name, version: version})
}

// ask takes in what a manifest asks for. The version is "" unless the condition allows only one.
func (c *contents) ask(name, version, condition string) {
	c.pins = append(c.pins, pin{name: name, version: version, condition: condition})
}

// askVariant is ask for a package that a manifest may ask for several times, of which only one has to hold.
func (c *contents) askVariant(name, version, condition string) {
	c.pins = append(c.pins, pin{name: name, version: version, condition: condition, isVariant: true})
}

// in returns the package as its ecosystem's advisories spell it.
func (p pin) in(ecosystem string) Package {
	version := strings.TrimPrefix(p.version, "v")
	if !isVersion(version) {
		version = ""
	}

	name := p.name
	if ecosystem == pypi {
		name = pythonName(name)
	}
	return Package{Ecosystem: ecosystem, Name: name, Version: version}
}

// isVersion tells a version from a branch, an address, a range or a variable. An endpoint knows nothing against those,
// which would pass for clean.
func isVersion(s string) bool {
	startsWithDigit := s != "" && '0' <= s[0] && s[0] <= '9'
	isOpen := strings.HasSuffix(s, "+") || strings.HasSuffix(s, ".x") || strings.HasSuffix(s, ".x-dev")
	return startsWithDigit && !isOpen && !strings.ContainsAny(s, " *,|<>$/:#")
}

// badLine does not quote the line, which may hold a credential.
func badLine(index int) error { return fmt.Errorf("line %d is not understood", index+1) }
