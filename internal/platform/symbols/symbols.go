// Package symbols finds what a source file defines and imports. Go is read by Go's own parser, in every build. The
// other languages are read by tree-sitter, which needs cgo.
package symbols

import (
	"bytes"
	"errors"
	"path"
	"strings"
)

// MaxFile is the size past which a file is taken to be generated.
const MaxFile = 2 << 20

// The kinds of symbol.
const (
	kindFunction    = "function"
	kindMethod      = "method"
	kindClass       = "class"
	kindInterface   = "interface"
	kindType        = "type"
	kindModule      = "module"
	kindConstant    = "constant"
	kindMacro       = "macro"
	kindVariable    = "variable"
	kindDeclaration = "declaration" // of a function whose body is elsewhere
)

// Symbol is one definition.
type Symbol struct {
	Name     string
	Kind     string
	In       string // the type, class or module around it
	Line     int
	From, To int // its bytes

	block string // the first line of the Rust impl that has it
}

// Full returns the name with what it is in.
func (s Symbol) Full() string { return qualify(s.In, s.Name) }

func qualify(in, name string) string { return strings.TrimPrefix(in+"."+name, ".") }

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

	others []Member // that are no symbols
}

// Language names a file's language, or returns "".
func Language(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".go":
		return "go"
	case ".py", ".pyi":
		return "python"
	case ".js", ".jsx", ".mjs", ".cjs":
		return "javascript"
	case ".ts", ".mts", ".cts", ".tsx":
		return "typescript"
	case ".rs":
		return "rust"
	case ".java":
		return "java"
	case ".c", ".h":
		return "c"
	case ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx":
		return "c++"
	case ".cs":
		return "c#"
	case ".rb", ".rake":
		return "ruby"
	case ".php":
		return "php"
	default:
		return ""
	}
}

// IsVendored reports whether a file is a copy of another project's.
func IsVendored(name string) bool {
	for folder := range strings.SplitSeq(name, "/") {
		if folder == "vendor" || folder == "node_modules" || folder == "third_party" {
			return true
		}
	}
	return false
}

// CanParse reports whether this build reads a language.
func CanParse(language string) bool {
	if language == "" {
		return false
	}
	return language == "go" || hasTreeSitter
}

// Parse reads a file. The offsets of its symbols are into source.
func Parse(name string, source []byte) (File, error) {
	language, err := languageOf(name, source)
	if err != nil {
		return File{}, err
	}
	if language == "go" {
		return parseGo(source), nil
	}
	return parseWithTreeSitter(name, language, source)
}

// languageOf returns the language of a file that can be parsed.
func languageOf(name string, source []byte) (string, error) {
	language := Language(name)
	switch {
	case language == "":
		return "", errors.New("it is in no language that Belay reads")
	case len(source) > MaxFile:
		return "", errors.New("it is larger than the limit of 2 MiB")
	case bytes.IndexByte(source, 0) >= 0:
		return "", errors.New("it is not UTF-8 text")
	}
	return language, nil
}
