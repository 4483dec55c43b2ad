package symbols

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

func parseGo(source []byte) (f File) {
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution|parser.AllErrors)
	if f.Partial = err != nil; tree == nil {
		return f
	}
	add := func(name *ast.Ident, kind, in string, from, to token.Pos) {
		if at := files.File(name.Pos()); at != nil && name.Name != "_" {
			line := at.PositionFor(name.Pos(), false).Line
			f.Symbols = append(f.Symbols, Symbol{name.Name, kind, in, line, at.Offset(from), max(at.Offset(to), at.Offset(from))})
		}
	}
	for _, decl := range tree.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Recv != nil && len(d.Recv.List) > 0 {
				add(d.Name, "method", firstName(d.Recv.List[0].Type), d.Pos(), d.End())
			} else {
				add(d.Name, "function", "", d.Pos(), d.End())
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.ImportSpec:
					f.Imports = append(f.Imports, strings.Trim(s.Path.Value, "\"`"))
				case *ast.TypeSpec:
					add(s.Name, "type", "", s.Pos(), s.End())
					if face, ok := s.Type.(*ast.InterfaceType); ok {
						for _, method := range face.Methods.List {
							for _, name := range method.Names {
								add(name, "declaration", s.Name.Name, method.Pos(), method.End())
							}
						}
					}
				case *ast.ValueSpec:
					kind, from := "variable", s.Pos()
					if d.Tok == token.CONST {
						if kind = "constant"; countsOn(s) {
							from = d.Pos()
						}
					}
					for _, name := range s.Names {
						add(name, kind, "", from, s.End())
					}
				}
			}
		}
	}
	return f
}

// countsOn reports whether a constant's value follows from those above it.
func countsOn(s *ast.ValueSpec) bool {
	for node := range ast.Preorder(s) {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == "iota" {
			return true
		}
	}
	return len(s.Values) == 0
}

func firstName(expr ast.Expr) (name string) {
	for node := range ast.Preorder(expr) {
		if ident, ok := node.(*ast.Ident); ok {
			return ident.Name
		}
	}
	return ""
}
