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
	add := func(name *ast.Ident, kind, in string, whole ast.Node) {
		if at := files.File(name.Pos()); at != nil && name.Name != "_" {
			line := at.PositionFor(name.Pos(), false).Line
			f.Symbols = append(f.Symbols, Symbol{name.Name, kind, in, line, at.Offset(whole.Pos()), max(at.Offset(whole.End()), at.Offset(whole.Pos()))})
		}
	}
	for _, decl := range tree.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			if d.Recv != nil && len(d.Recv.List) > 0 {
				add(d.Name, "method", firstName(d.Recv.List[0].Type), d)
			} else {
				add(d.Name, "function", "", d)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.ImportSpec:
					f.Imports = append(f.Imports, strings.Trim(s.Path.Value, "\"`"))
				case *ast.TypeSpec:
					add(s.Name, "type", "", s)
				case *ast.ValueSpec:
					for _, name := range s.Names {
						add(name, map[bool]string{true: "constant", false: "variable"}[d.Tok == token.CONST], "", s)
					}
				}
			}
		}
	}
	return f
}

func firstName(expr ast.Expr) (name string) {
	for node := range ast.Preorder(expr) {
		if ident, ok := node.(*ast.Ident); ok {
			return ident.Name
		}
	}
	return ""
}
