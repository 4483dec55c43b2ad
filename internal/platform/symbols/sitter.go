//go:build cgo

package symbols

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

func parseOther(name, language string, source []byte) (File, error) {
	f, err := parseWith(grammarOf(name, language), source)
	if f.Partial && strings.HasSuffix(name, ".h") { // which may as well be C++
		return parseWith(grammarOf("", "c++"), source)
	}
	return f, err
}

func parseWith(grammar *sitter.Language, source []byte) (File, error) {
	const patience = 5_000_000 // microseconds
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(grammar)
	parser.SetOperationLimit(patience)
	tree, err := parser.ParseCtx(context.Background(), nil, source)
	if err != nil {
		return File{}, errors.New("parsing it took too long")
	}
	defer tree.Close()
	w := walker{source: source, File: File{Partial: tree.RootNode().HasError()}}
	w.children(tree.RootNode(), "", 0)
	return w.File, nil
}

// walker visits declarations only. A query would find them too, but compiling one takes longer than most files.
type walker struct {
	File
	source []byte
}

func (w *walker) children(n *sitter.Node, in string, depth int) {
	const deepest = 40
	cursor := sitter.NewTreeCursor(n)
	defer cursor.Close()
	for more := depth < deepest && cursor.GoToFirstChild(); more; more = cursor.GoToNextSibling() {
		if child := cursor.CurrentNode(); child.IsNamed() {
			if child.Type() == "file_scoped_namespace_declaration" {
				in = w.text(child, "name")
			}
			w.visit(child, in, depth+1)
		}
	}
}

func (w *walker) text(n *sitter.Node, fields ...string) string {
	for _, field := range fields {
		if child := n.ChildByFieldName(field); child != nil {
			return child.Content(w.source)
		}
	}
	return ""
}

func (w *walker) visit(n *sitter.Node, in string, depth int) {
	node := n.Type()
	kind := kindOf(node)
	isWrapped := node == "argument_list" && n.NamedChildCount() == 1 && n.NamedChild(0).Type() == "method" // private def …
	if w.imports(n, node) || kind == "" && isLeaf(node) && !isWrapped {
		return
	}
	if node == "impl_item" {
		in, _, _ = strings.Cut(w.text(n, "type"), "<")
	}
	isMention := strings.HasSuffix(node, "_specifier") && n.ChildByFieldName("body") == nil
	name := ""
	if kind != "" && !isMention {
		name = w.nameOf(n)
	} else if owner, member := w.assigned(n, node); member != "" {
		in, name, kind = cmp.Or(owner, in), member, "function"
	}
	if name == "" {
		w.children(n, in, depth)
		return
	}
	s := Symbol{Name: name, Kind: kind, In: in, Line: int(n.StartPoint().Row) + 1, From: int(n.StartByte()), To: int(n.EndByte())}
	if i := strings.LastIndex(name, "::"); i >= 0 {
		s.In, s.Name = strings.TrimPrefix(in+"."+strings.ReplaceAll(name[:i], "::", "."), "."), name[i+len("::"):]
	}
	for before := n.PrevNamedSibling(); before != nil; before = before.PrevNamedSibling() {
		if mark := before.Type(); mark == "decorator" || mark == "attribute_item" {
			s.From = int(before.StartByte())
		} else if !strings.Contains(mark, "comment") {
			break
		}
	}
	value := n.ChildByFieldName("value")
	if kind == "variable" && value != nil && strings.Contains(value.Type(), "function") {
		s.Kind = "function"
	}
	if value != nil && w.imports(value, value.Type()) {
		return
	}
	if w.Symbols = append(w.Symbols, s); slices.Contains([]string{"class", "interface", "type", "module"}, kind) && node != "type_definition" {
		w.children(n, s.Full(), depth)
	} else if value != nil && value.Type() == "object" {
		w.children(value, s.Full(), depth)
	}
}

// assigned names a function that JavaScript puts into an object: exports.run = …, or {run: …}.
func (w *walker) assigned(n *sitter.Node, node string) (owner, name string) {
	if node != "assignment_expression" && node != "pair" {
		return "", ""
	}
	value, target := cmp.Or(n.ChildByFieldName("right"), n.ChildByFieldName("value")), w.text(n, "left", "key")
	if value == nil || !strings.Contains(value.Type(), "function") || strings.Contains(value.Type(), "call") || strings.ContainsAny(target, "[(\"' $\n") {
		return "", ""
	}
	parts := slices.DeleteFunc(strings.Split(target, "."), func(part string) bool { return part == "module" || part == "exports" || part == "prototype" })
	if len(parts) == 0 {
		return "", w.text(value, "name")
	}
	return strings.Join(parts[:len(parts)-1], "."), parts[len(parts)-1]
}

// nameOf follows C's declarators inwards. A pattern or a member's assignment has no name.
func (w *walker) nameOf(n *sitter.Node) string {
	for inner := n.ChildByFieldName("declarator"); inner != nil; inner = n.ChildByFieldName("declarator") {
		if n = inner; n.Type() == "reference_declarator" && n.NamedChildCount() > 0 {
			n = n.NamedChild(0)
		}
	}
	name := w.text(n, "name", "left", "property")
	if node := n.Type(); strings.HasSuffix(node, "identifier") || strings.HasSuffix(node, "_name") {
		name = n.Content(w.source)
	} else if name == "" && (node == "const_element" || node == "variable_declarator") && n.NamedChildCount() > 0 {
		name = n.NamedChild(0).Content(w.source)
	}
	if len(name) > 200 || strings.ContainsAny(name, "{[(,\"' \t\n") || n.Type() == "assignment" && strings.Contains(name, ".") {
		return ""
	}
	return strings.ReplaceAll(name, `\`, ".")
}

// imports notes what a node imports, and reports whether it is such a node.
func (w *walker) imports(n *sitter.Node, node string) bool {
	add := func(spelled string) bool {
		if spelled = strings.Trim(spelled, "\"'`<>(); \t\r\n"); spelled != "" && len(spelled) < 300 && !strings.ContainsAny(spelled, "\n\t") {
			w.Imports = append(w.Imports, spelled)
		}
		return true
	}
	last := func() string { return n.NamedChild(int(n.NamedChildCount()) - 1).Content(w.source) }
	switch node {
	case "import_statement", "import_from_statement":
		if source := w.text(n, "source"); source != "" {
			return add(source)
		}
		module := w.text(n, "module_name")
		for i := range int(n.NamedChildCount()) {
			if name, _, _ := strings.Cut(n.NamedChild(i).Content(w.source), " "); module == "" || i == 0 {
				add(name)
			} else { // what is imported may itself be a module
				add(strings.TrimSuffix(module, ".") + "." + name)
			}
		}
		return true
	case "export_statement":
		return w.text(n, "source") != "" && add(w.text(n, "source"))
	case "preproc_include":
		return add(w.text(n, "path"))
	case "use_declaration":
		path, _, _ := strings.Cut(w.text(n, "argument"), "::{")
		path, _, _ = strings.Cut(path, " ")
		return add(path)
	case "mod_item":
		return n.ChildByFieldName("body") == nil && add("self::"+w.text(n, "name"))
	case "import_declaration", "namespace_use_clause":
		return n.NamedChildCount() > 0 && add(n.NamedChild(0).Content(w.source))
	case "using_directive", "require_expression", "require_once_expression", "include_expression", "include_once_expression":
		return n.NamedChildCount() > 0 && add(last()[strings.LastIndexAny(last(), " ")+1:])
	case "call", "call_expression":
		switch w.text(n, "function", "method") {
		case "require", "import":
			return add(w.text(n, "arguments"))
		case "require_relative":
			return add("./" + strings.Trim(w.text(n, "arguments"), "\"'() "))
		}
	}
	return false
}
