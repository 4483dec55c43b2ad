//go:build cgo

package symbols

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

func outlineWithTreeSitter(name, language string, source []byte) (Outline, error) {
	tree, err := parseTree(name, language, source)
	if err != nil {
		return Outline{}, err
	}
	defer tree.Close()

	w := walker{source: source}
	w.visitChildren(tree.RootNode(), "", 0)

	o := Outline{faults: faultsIn(tree.RootNode(), source, 0)}
	for i, s := range w.Symbols {
		if s.Kind == kindVariable && isInStatement(w.nodes[i]) {
			continue
		}
		n := withItsType(w.nodes[i])
		end := signatureEnd(w.nodes[i])
		signature := signatureReader{source: source, own: w.nodes[i], end: end}
		signature.read(n, 0)
		o.Definitions = append(o.Definitions, newDefinition(s, signature.words, source[end:max(end, n.EndByte())]))
	}
	return o, nil
}

func children(n *sitter.Node) (all []*sitter.Node) {
	cursor := sitter.NewTreeCursor(n)
	defer cursor.Close()
	for more := cursor.GoToFirstChild(); more; more = cursor.GoToNextSibling() {
		all = append(all, cursor.CurrentNode())
	}
	return all
}

// faultsIn describes the places under a node that do not parse, by their text, which an edit elsewhere leaves alone.
func faultsIn(n *sitter.Node, source []byte, depth int) (faults []string) {
	switch {
	case n.IsMissing():
		before := source[:n.StartByte()]
		return []string{n.Type() + " after " + string(before[bytes.LastIndexByte(before, '\n')+1:])}
	case !n.HasError():
		return nil
	case !n.IsError() && depth < maxDepth:
		for _, child := range children(n) {
			faults = append(faults, faultsIn(child, source, depth+1)...)
		}
	}
	if len(faults) == 0 {
		return []string{n.Content(source)}
	}
	return faults
}

// isInStatement recognises a variable of a script's own loops and branches.
func isInStatement(n *sitter.Node) bool {
	statements := []string{"for_statement", "for_in_statement", "while_statement", "if_statement", "with_statement"}
	for around := n.Parent(); around != nil; around = around.Parent() {
		if slices.Contains(statements, around.Type()) {
			return true
		}
	}
	return false
}

// withItsType returns the declaration around a declarator, which has its type and its modifiers.
func withItsType(n *sitter.Node) *sitter.Node {
	for strings.HasSuffix(n.Type(), "_declarator") && n.Parent() != nil {
		n = n.Parent()
	}
	return n
}

// signatureEnd returns the offset at which a definition's body or value begins.
func signatureEnd(n *sitter.Node) uint32 {
	isAlias := strings.HasPrefix(n.Type(), "type_") || n.Type() == "alias_declaration"
	value := cmp.Or(n.ChildByFieldName("value"), n.ChildByFieldName("right"))
	switch {
	case value != nil && (strings.Contains(value.Type(), "function") || value.Type() == "lambda"):
		n = value
	case isAlias && (value == nil || value.Type() != "object_type"):
		return n.EndByte()
	case value != nil:
		return value.StartByte()
	}

	if end := bodyStart(n); end != 0 {
		return end
	}
	return n.EndByte()
}

// bodyStart returns the offset of what follows a signature, or 0. Not every grammar calls that a body.
func bodyStart(n *sitter.Node) uint32 {
	starts := []string{
		"=", "end", "macro_rule", "accessor_list", "arrow_expression_clause", "equals_value_clause",
		"field_initializer_list", "constructor_initializer",
	}
	body := n.ChildByFieldName("body")
	for _, child := range children(n) {
		if body != nil && child.Equal(body) || slices.Contains(starts, child.Type()) {
			return child.StartByte()
		}
	}
	return 0
}

// signatureReader collects the words of one definition.
type signatureReader struct {
	source []byte
	own    *sitter.Node
	end    uint32

	words []word
	last  uint32 // the end of the last word
}

func (r *signatureReader) read(n *sitter.Node, depth int) {
	nodeType := n.Type()
	isBefore := n.EndByte() <= r.own.StartByte()
	switch {
	case n.StartByte() >= r.end, n.StartByte() == n.EndByte(), isNoPartOfSignature(nodeType):
		return
	case isBefore && (nodeType == "," || strings.HasSuffix(nodeType, "_declarator")): // as in int a, b
		return
	case nodeType == "=" && strings.TrimSpace(string(r.source[n.EndByte():max(r.end, n.EndByte())])) == "":
		return
	case nodeType == "property_initializer", nodeType == "=" && n.Parent().Type() == "property_element":
		r.end = n.StartByte()
		return
	}

	if n.ChildCount() == 0 || nodeType == "string" || nodeType == "string_literal" || depth == maxDepth {
		isIdle := nodeType == "var" || nodeType == "let" ||
			nodeType == "const" && n.Parent().Type() == "lexical_declaration"
		r.words = append(r.words, word{n.Content(r.source), n.StartByte() > r.last, isIdle})
		r.last = n.EndByte()
		return
	}
	for _, child := range children(n) {
		r.read(child, depth+1)
	}
}

func isNoPartOfSignature(nodeType string) bool {
	others := []string{
		"decorator", "annotation", "marker_annotation", "attribute_list", "line_continuation",
		"field_declaration_list", "enumerator_list", // of a struct or an enum in a typedef
	}
	return strings.Contains(nodeType, "comment") || slices.Contains(others, nodeType)
}

// usesWithTreeSitter leaves out the names that the file itself binds, as parameters and variables.
func usesWithTreeSitter(name, language string, source []byte, isWanted map[string]bool) (uses []Use, err error) {
	tree, err := parseTree(name, language, source)
	if err != nil {
		return nil, err
	}
	defer tree.Close()

	isBound := map[string]bool{}
	row := 0
	for line := range strings.Lines(string(source)) {
		for column, word := range Words(line) {
			if !isWanted[word] {
				continue
			}
			from := sitter.Point{Row: uint32(row), Column: uint32(column)}
			to := sitter.Point{Row: uint32(row), Column: uint32(column + len(word))}
			n := tree.RootNode().NamedDescendantForPointRange(from, to)
			switch {
			case !isName(n) || n.Content(source) != word || isLabel(n):
			case binds(n):
				isBound[word] = true
			default:
				uses = append(uses, Use{word, qualifierAtEnd(line[:column]), row + 1})
			}
		}
		row++
	}
	return slices.DeleteFunc(uses, func(u Use) bool { return u.Qualifier == "" && isBound[u.Name] }), nil
}

func isName(n *sitter.Node) bool {
	if n == nil || n.Parent() == nil {
		return false
	}
	nodeType := n.Type()
	isPHPName := nodeType == "name" && n.Parent().Type() != "variable_name"
	return strings.Contains(nodeType, "identifier") || nodeType == "constant" || isPHPName
}

func isField(n *sitter.Node, fields ...string) bool {
	return slices.ContainsFunc(fields, func(field string) bool {
		child := n.Parent().ChildByFieldName(field)
		return child != nil && child.Equal(n)
	})
}

// isLabel recognises the name of an argument, and a key.
func isLabel(n *sitter.Node) bool {
	around := n.Parent().Type()
	return around == "keyword_argument" && isField(n, "name") || around == "pair" && n.Type() == "property_identifier"
}

// binds reports whether a name is that of a parameter, a variable or a definition which begins there.
func binds(n *sitter.Node) bool {
	around := n.Parent().Type()
	if strings.Contains(around, "parameter") {
		return n.Type() != "type_identifier" && !isField(n, "type", "value", "right", "default_value")
	}
	isBinder := kindOf(around) != "" || strings.HasPrefix(around, "for_") || strings.HasSuffix(around, "declaration")
	onlyNamesType := strings.HasSuffix(around, "_specifier")
	return isBinder && !onlyNamesType && isField(n, "name", "left", "pattern", "declarator")
}

// qualifierAtEnd returns the Qualifier of the name that follows some text.
func qualifierAtEnd(before string) string {
	if strings.HasSuffix(before, "..") { // a spread or a range
		return ""
	}
	for _, sign := range []string{".", "::", "->"} {
		rest, isQualified := strings.CutSuffix(before, sign)
		if isQualified {
			return cmp.Or(rest[len(strings.TrimRightFunc(rest, isWordPart)):], anyValue)
		}
	}
	return ""
}
