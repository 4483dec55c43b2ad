// Package symbols finds what a source file defines and imports. Go is read by Go's own
// parser, in every build. The other languages are read by tree-sitter, which needs cgo.
package symbols

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"
)

// MaxFile is the size past which a file is taken to be generated.
const MaxFile = 2 << 20

// Symbol is one definition.
type Symbol struct {
	Name     string
	Kind     string
	In       string // the type, class or module around it
	Line     int
	From, To int // its bytes
}

// Full returns the name with what it is in.
func (s Symbol) Full() string { return strings.TrimPrefix(s.In+"."+s.Name, ".") }

// Is reports whether a name, which may say what the symbol is in, means it.
func (s Symbol) Is(name string) bool {
	name = strings.ReplaceAll(name, "::", ".")
	return name == s.Name || strings.HasSuffix("."+s.Full(), "."+name)
}

// File is what was found in one file.
type File struct {
	Symbols []Symbol
	Imports []string // as the source spells them
	Partial bool     // it has syntax that the parser does not know, so some may be missing
}

var byExtension = map[string]string{
	".go": "go", ".py": "python", ".pyi": "python", ".js": "javascript", ".jsx": "javascript", ".mjs": "javascript", ".cjs": "javascript",
	".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescript", ".rs": "rust", ".java": "java", ".c": "c", ".h": "c",
	".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".hh": "c++", ".hpp": "c++", ".hxx": "c++", ".cs": "c#", ".rb": "ruby", ".rake": "ruby", ".php": "php",
}

// Language names a file's language, or returns "".
func Language(name string) string { return byExtension[strings.ToLower(path.Ext(name))] }

// IsVendored reports whether a file is a copy of another project's.
func IsVendored(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(dir string) bool { return dir == "vendor" || dir == "node_modules" || dir == "third_party" })
}

// CanParse reports whether this build reads a language.
func CanParse(language string) bool { return language == "go" || language != "" && hasTreeSitter }

// Parse reads a file. The offsets of its symbols are into source.
func Parse(name string, source []byte) (File, error) {
	switch language := Language(name); {
	case language == "":
		return File{}, errors.New("it is in no language that Belay reads")
	case len(source) > MaxFile:
		return File{}, errors.New("it is larger than the limit of 2 MiB")
	case bytes.IndexByte(source, 0) >= 0:
		return File{}, errors.New("it is not UTF-8 text")
	case language == "go":
		return parseGo(source), nil
	default:
		return parseOther(name, language, source)
	}
}
