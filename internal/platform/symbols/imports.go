//go:build cgo

package symbols

import (
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// readImport notes what a node imports, and reports whether it is such a node.
func (w *walker) readImport(n *sitter.Node, nodeType string) bool {
	if nodeType == "import_statement" || nodeType == "import_from_statement" {
		w.readImportStatement(n)
		return true
	}

	spelled, isImport := w.importedBy(n, nodeType)
	if isImport {
		w.addImport(spelled)
	}
	return isImport
}

// readImportStatement reads JavaScript's, which has one source, or Python's, which may name several modules.
func (w *walker) readImportStatement(n *sitter.Node) {
	if source := w.field(n, "source"); source != "" {
		w.addImport(source)
		return
	}

	from := w.field(n, "module_name")
	for i := range int(n.NamedChildCount()) {
		name, _, _ := strings.Cut(w.child(n, i), " ") // without "as …"
		if from != "" && i > 0 {
			name = strings.TrimSuffix(from, ".") + "." + name // what is imported may itself be a module
		}
		w.addImport(name)
	}
}

// importedBy recognises the nodes that import one thing.
func (w *walker) importedBy(n *sitter.Node, nodeType string) (string, bool) {
	switch nodeType {
	case "export_statement": // JavaScript's export … from
		source := w.field(n, "source")
		return source, source != ""

	case "preproc_include": // C and C++
		return w.field(n, "path"), true

	case "use_declaration": // Rust
		path, _, _ := strings.Cut(w.field(n, "argument"), "::{")
		path, _, _ = strings.Cut(path, " ")
		return path, true

	case "mod_item": // Rust's mod without a body, which is in another file
		if n.ChildByFieldName("body") != nil {
			return "", false
		}
		return "self::" + w.field(n, "name"), true

	case "import_declaration", "namespace_use_clause": // Java and PHP
		if n.NamedChildCount() == 0 {
			return "", false
		}
		return w.child(n, 0), true

	case "using_directive", // C#, and then PHP
		"require_expression", "require_once_expression", "include_expression", "include_once_expression":
		count := int(n.NamedChildCount())
		if count == 0 {
			return "", false
		}
		return lastWord(w.child(n, count-1)), true

	case "call", "call_expression":
		return w.importedByCall(n)

	default:
		return "", false
	}
}

// importedByCall recognises the functions with which JavaScript and Ruby import.
func (w *walker) importedByCall(n *sitter.Node) (string, bool) {
	switch w.field(n, "function", "method") {
	case "require", "import":
		return w.field(n, "arguments"), true
	case "require_relative":
		return "./" + strings.Trim(w.field(n, "arguments"), "\"'() "), true
	default:
		return "", false
	}
}

func lastWord(text string) string {
	space := strings.LastIndex(text, " ")
	if space < 0 {
		return text
	}
	return text[space+1:]
}

// addImport passes over what is too long or too tangled to be a name.
func (w *walker) addImport(spelled string) {
	const tooLong = 300

	name := strings.Trim(spelled, "\"'`<>(); \t\r\n")
	if name == "" || len(name) >= tooLong || strings.ContainsAny(name, "\n\t") {
		return
	}
	w.Imports = append(w.Imports, name)
}
