//go:build cgo

package symbols

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
)

const (
	maxParseTime = 5 * time.Second
	maxDepth     = 40  // of the nodes that are visited
	maxName      = 200 // bytes
)

func parseWithTreeSitter(name, language string, source []byte) (File, error) {
	tree, err := parseTree(name, language, source)
	if err != nil {
		return File{}, err
	}
	defer tree.Close()

	root := tree.RootNode()
	w := walker{source: source, File: File{Partial: root.HasError()}}
	w.visitChildren(root, "", 0)
	return w.File, nil
}

// parseTree returns a tree, which the caller closes.
func parseTree(name, language string, source []byte) (*sitter.Tree, error) {
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(grammarOf(name, language))
	parser.SetOperationLimit(int(maxParseTime.Microseconds())) // a time, whatever its name says

	tree, err := parser.ParseCtx(context.Background(), nil, source)
	if err != nil {
		return nil, errors.New("parsing it took too long")
	}
	if language == "c" && strings.HasSuffix(name, ".h") && tree.RootNode().HasError() { // which may as well be C++
		tree.Close()
		return parseTree(name, "c++", source)
	}
	return tree, nil
}

// walker visits declarations only. A query would find them too, but compiling one takes longer than most files.
//
// Its methods pass on "in", the full name of what a node is inside. They also pass on the node's type, since each
// question to a node is a call into C.
type walker struct {
	File
	source []byte
	nodes  []*sitter.Node // that of each symbol
}

func (w *walker) visitChildren(n *sitter.Node, in string, depth int) {
	if depth >= maxDepth {
		return
	}

	cursor := sitter.NewTreeCursor(n)
	defer cursor.Close()

	for more := cursor.GoToFirstChild(); more; more = cursor.GoToNextSibling() {
		child := cursor.CurrentNode()
		if !child.IsNamed() {
			continue
		}

		childType := child.Type()
		if childType == "file_scoped_namespace_declaration" { // C#'s, which holds all that follows it
			in = w.field(child, "name")
		}
		w.visit(child, childType, in, depth+1)
	}
}

func (w *walker) visit(n *sitter.Node, nodeType, in string, depth int) {
	if w.readImport(n, nodeType) {
		w.others = append(w.others, Member{Kind: Import, Key: in, From: int(n.StartByte()), To: int(n.EndByte())})
		return
	}
	kind := kindOf(nodeType)
	if kind == "" && isLeaf(nodeType) && !wrapsMethod(n, nodeType) {
		return
	}
	if nodeType == "impl_item" { // Rust's, whose functions are in its type
		w.visitImpl(n, depth)
		return
	}

	s := w.definedBy(n, nodeType, kind, in)
	if s.Name == "" {
		w.visitChildren(n, in, depth)
		return
	}
	w.define(n, nodeType, s, depth)
}

func (w *walker) visitImpl(n *sitter.Node, depth int) {
	in, _, _ := strings.Cut(w.field(n, "type"), "<")
	first := len(w.Symbols)
	w.visitChildren(n, in, depth)

	block := strings.TrimSpace("impl " + w.field(n, "trait") + " " + w.field(n, "type"))
	for i := first; i < len(w.Symbols); i++ {
		w.Symbols[i].block = block
	}
	w.others = append(w.others, Member{Kind: Group, From: startWithDecorators(n), To: int(n.EndByte())})
}

// wrapsMethod recognises Ruby's "private def …", whose method is an argument.
func wrapsMethod(n *sitter.Node, nodeType string) bool {
	return nodeType == "argument_list" && n.NamedChildCount() == 1 && n.NamedChild(0).Type() == "method"
}

// definedBy returns the name and kind of what a node defines. Without a name, it defines nothing.
func (w *walker) definedBy(n *sitter.Node, nodeType, kind, in string) Symbol {
	if nodeType == "assignment_expression" || nodeType == "pair" {
		owner, name := w.assignedFunction(n)
		return Symbol{Name: name, Kind: kindFunction, In: cmp.Or(owner, in)}
	}
	if kind == "" {
		return Symbol{}
	}

	onlyNamesType := strings.HasSuffix(nodeType, "_specifier") && n.ChildByFieldName("body") == nil // struct t *p
	if onlyNamesType {
		return Symbol{}
	}
	return Symbol{Name: w.nameOf(n), Kind: kind, In: in}
}

// define adds a symbol, and then its members.
func (w *walker) define(n *sitter.Node, nodeType string, s Symbol, depth int) {
	value := n.ChildByFieldName("value")
	valueType := ""
	if value != nil {
		valueType = value.Type()
		if w.readImport(value, valueType) { // as in const a = require('a')
			return
		}
	}

	if s.Kind == kindVariable && strings.Contains(valueType, "function") {
		s.Kind = kindFunction
	}
	if at := strings.LastIndex(s.Name, "::"); at >= 0 { // C++ defines a member outside its class
		s.In = qualify(s.In, strings.ReplaceAll(s.Name[:at], "::", "."))
		s.Name = s.Name[at+len("::"):]
	}
	s.Line = int(n.StartPoint().Row) + 1
	s.From = startWithDecorators(n)
	s.To = int(n.EndByte())
	w.Symbols = append(w.Symbols, s)
	w.nodes = append(w.nodes, n)

	switch {
	case hasMembers(s.Kind) && nodeType != "type_definition":
		w.visitChildren(n, s.Full(), depth)
	case valueType == "object":
		w.visitChildren(value, s.Full(), depth)
	}
}

// startWithDecorators returns the offset of a node's first decorator or attribute, or else its own.
func startWithDecorators(n *sitter.Node) int {
	start := n.StartByte()
	for before := n.PrevNamedSibling(); before != nil; before = before.PrevNamedSibling() {
		beforeType := before.Type()
		if strings.Contains(beforeType, "comment") {
			continue
		}
		if beforeType != "decorator" && beforeType != "attribute_item" {
			break
		}
		start = before.StartByte()
	}
	return int(start)
}

// assignedFunction names a function that JavaScript puts into an object: exports.run = …, or {run: …}.
func (w *walker) assignedFunction(n *sitter.Node) (owner, name string) {
	value := cmp.Or(n.ChildByFieldName("right"), n.ChildByFieldName("value"))
	if value == nil {
		return "", ""
	}

	valueType := value.Type()
	isFunction := strings.Contains(valueType, "function") && !strings.Contains(valueType, "call")
	target := w.field(n, "left", "key")
	isPlainName := !strings.ContainsAny(target, "[(\"' $\n")
	if !isFunction || !isPlainName {
		return "", ""
	}

	parts := slices.DeleteFunc(strings.Split(target, "."), func(part string) bool {
		return part == "module" || part == "exports" || part == "prototype"
	})
	if len(parts) == 0 { // module.exports = function run() {}
		return "", w.field(value, "name")
	}
	last := len(parts) - 1
	return strings.Join(parts[:last], "."), parts[last]
}

// nameOf returns the name that a definition gives. A pattern or a member's assignment gives none.
func (w *walker) nameOf(n *sitter.Node) string {
	n = innermostDeclarator(n)
	nodeType := n.Type()
	name := w.spelledName(n, nodeType)

	isPattern := strings.ContainsAny(name, "{[(,\"' \t\n")
	assignsMember := nodeType == "assignment" && strings.Contains(name, ".")
	if len(name) > maxName || isPattern || assignsMember {
		return ""
	}
	return strings.ReplaceAll(name, `\`, ".") // PHP's namespaces
}

// innermostDeclarator follows C's declarators inwards, as from *run(void) to run.
func innermostDeclarator(n *sitter.Node) *sitter.Node {
	for {
		inner := n.ChildByFieldName("declarator")
		if inner == nil {
			return n
		}

		n = inner
		if n.Type() == "reference_declarator" && n.NamedChildCount() > 0 {
			n = n.NamedChild(0)
		}
	}
}

func (w *walker) spelledName(n *sitter.Node, nodeType string) string {
	if strings.HasSuffix(nodeType, "identifier") || strings.HasSuffix(nodeType, "_name") {
		return n.Content(w.source)
	}

	name := w.field(n, "name", "left", "property")
	startsWithName := nodeType == "const_element" || nodeType == "variable_declarator"
	if name == "" && startsWithName && n.NamedChildCount() > 0 {
		return w.child(n, 0)
	}
	return name
}

// field returns the text of the first of some fields that a node has, or "".
func (w *walker) field(n *sitter.Node, names ...string) string {
	for _, name := range names {
		if child := n.ChildByFieldName(name); child != nil {
			return child.Content(w.source)
		}
	}
	return ""
}

// child returns the text of one of a node's named children.
func (w *walker) child(n *sitter.Node, i int) string { return n.NamedChild(i).Content(w.source) }
