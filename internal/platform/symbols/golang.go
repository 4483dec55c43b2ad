package symbols

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// goReader collects the declarations of one Go file.
type goReader struct {
	File
	positions *token.FileSet
}

func parseGo(source []byte) File {
	r := goReader{positions: token.NewFileSet()}
	tree, err := parser.ParseFile(r.positions, "", source, parser.SkipObjectResolution|parser.AllErrors)
	r.Partial = err != nil
	if tree == nil {
		return r.File
	}

	for _, decl := range tree.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			r.addFunction(d)
		case *ast.GenDecl:
			r.addGroup(d)
		}
	}
	return r.File
}

func (r *goReader) addFunction(d *ast.FuncDecl) {
	if d.Recv == nil || len(d.Recv.List) == 0 {
		r.add(d.Name, kindFunction, "", d.Pos(), d.End())
		return
	}

	receiver := firstName(d.Recv.List[0].Type)
	r.add(d.Name, kindMethod, receiver, d.Pos(), d.End())
}

// addGroup reads one declaration of imports, types, constants or variables.
func (r *goReader) addGroup(group *ast.GenDecl) {
	if group.Lparen.IsValid() {
		r.addBrackets(group)
	}

	for _, spec := range group.Specs {
		switch s := spec.(type) {
		case *ast.ImportSpec:
			r.addOther(Member{Kind: Import}, s.Pos(), s.Path.End())
			r.Imports = append(r.Imports, strings.Trim(s.Path.Value, "\"`"))
		case *ast.TypeSpec:
			r.addType(s)
		case *ast.ValueSpec:
			r.addValues(group, s)
		}
	}
}

// addBrackets notes a group as such. One whose constants count is a single declaration.
func (r *goReader) addBrackets(group *ast.GenDecl) {
	m := Member{Kind: Group}
	for _, spec := range group.Specs {
		if s, isValue := spec.(*ast.ValueSpec); isValue && group.Tok == token.CONST && dependsOnPosition(s) {
			m = Member{Kind: Declaration, Key: "the constants from " + s.Names[0].Name}
			break
		}
	}
	r.addOther(m, group.Pos(), group.End())
}

func (r *goReader) addOther(m Member, from, to token.Pos) {
	if file := r.positions.File(from); file != nil {
		m.From = file.Offset(from)
		m.To = max(file.Offset(to), m.From)
		r.others = append(r.others, m)
	}
}

func (r *goReader) addType(s *ast.TypeSpec) {
	r.add(s.Name, kindType, "", s.Pos(), s.End())

	iface, isInterface := s.Type.(*ast.InterfaceType)
	if !isInterface {
		return
	}
	for _, method := range iface.Methods.List {
		for _, name := range method.Names {
			r.add(name, kindDeclaration, s.Name.Name, method.Pos(), method.End())
		}
	}
}

func (r *goReader) addValues(group *ast.GenDecl, s *ast.ValueSpec) {
	kind := kindVariable
	from := s.Pos()
	if group.Tok == token.CONST {
		kind = kindConstant
		if dependsOnPosition(s) {
			from = group.Pos()
		}
	}

	for _, name := range s.Names {
		r.add(name, kind, "", from, s.End())
	}
}

func (r *goReader) add(name *ast.Ident, kind, in string, from, to token.Pos) {
	file := r.positions.File(name.Pos())
	if file == nil || name.Name == "_" {
		return
	}

	start := file.Offset(from)
	r.Symbols = append(r.Symbols, Symbol{
		Name: name.Name,
		Kind: kind,
		In:   in,
		Line: file.PositionFor(name.Pos(), false).Line,
		From: start,
		To:   max(file.Offset(to), start), // a broken declaration may have no end
	})
}

// dependsOnPosition reports whether a constant's value follows from those above it.
func dependsOnPosition(s *ast.ValueSpec) bool {
	for node := range ast.Preorder(s) {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == "iota" {
			return true
		}
	}
	return len(s.Values) == 0
}

// firstName returns T for a receiver such as *T[K].
func firstName(expr ast.Expr) string {
	for node := range ast.Preorder(expr) {
		if ident, ok := node.(*ast.Ident); ok {
			return ident.Name
		}
	}
	return ""
}
