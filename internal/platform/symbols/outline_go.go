package symbols

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// goOutliner collects the definitions of one Go file.
type goOutliner struct {
	Outline
	file   *token.File
	source []byte
}

func outlineGo(source []byte) Outline {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution|parser.AllErrors)
	o := goOutliner{file: positions.File(tree.FileStart), source: source}
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		for _, fault := range faults {
			o.faults = append(o.faults, fault.Error())
		}
	}

	for _, decl := range tree.Decls {
		switch d := decl.(type) {
		case *ast.FuncDecl:
			o.addFunction(d)
		case *ast.GenDecl:
			o.addGroup(d)
		}
	}
	o.Definitions = slices.DeleteFunc(o.Definitions, func(d Definition) bool { return d.Name == "_" })
	return o.Outline
}

func (o *goOutliner) addFunction(d *ast.FuncDecl) {
	s := Symbol{Kind: kindFunction}
	receiver := ""
	if d.Recv != nil && len(d.Recv.List) > 0 {
		of := d.Recv.List[0].Type
		s = Symbol{Kind: kindMethod, In: firstName(of)}
		receiver = "(" + o.text(of.Pos(), of.End()) + ") "
	}
	if receiver == "" && d.Name.Name == "init" { // nothing can call it
		return
	}

	head := "func " + receiver + d.Name.Name
	o.add(s, d.Name, head+o.text(d.Name.End(), d.Type.End()), o.text(d.Type.End(), d.End()))
	o.reshape(head, d.Type)
}

// reshape spells out the last definition's parameters, since "a, b int" and "a int, b int" are the same.
func (o *goOutliner) reshape(head string, f *ast.FuncType) {
	parts := []string{head}
	for _, list := range []*ast.FieldList{f.TypeParams, f.Params, f.Results} {
		parts = append(parts, "|")
		if list == nil {
			continue
		}
		for _, field := range list.List {
			of := o.text(field.Type.Pos(), field.Type.End())
			if len(field.Names) == 0 {
				parts = append(parts, of)
			}
			for _, name := range field.Names {
				if list != f.Results { // their names are the body's business
					parts = append(parts, name.Name)
				}
				parts = append(parts, of)
			}
		}
	}

	shape := newDefinition(Symbol{}, goWords(strings.Join(parts, " ")), nil).shape
	o.Definitions[len(o.Definitions)-1].shape = strings.TrimRight(shape, "| ")
}

func (o *goOutliner) addGroup(group *ast.GenDecl) {
	kind := kindVariable
	if group.Tok == token.CONST {
		kind = kindConstant
	}

	of := "" // the type, which a constant without a value takes from the one above
	for _, spec := range group.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			o.addType(s)
		case *ast.ValueSpec:
			rest := s.Names[len(s.Names)-1].End()
			if s.Type != nil {
				of = o.text(s.Type.Pos(), s.Type.End())
			} else if len(s.Values) > 0 {
				of = ""
			}
			for _, name := range s.Names {
				o.add(Symbol{Kind: kind}, name, group.Tok.String()+" "+name.Name+" "+of, o.text(rest, s.End()))
			}
		}
	}
}

func (o *goOutliner) addType(s *ast.TypeSpec) {
	end := s.End()
	var methods []*ast.Field
	switch t := s.Type.(type) {
	case *ast.StructType:
		end = t.Fields.Opening
	case *ast.InterfaceType:
		end = t.Methods.Opening
		methods = t.Methods.List
	}
	o.add(Symbol{Kind: kindType}, s.Name, "type "+o.text(s.Pos(), end), o.text(end, s.End()))

	for _, method := range methods {
		f, isFunction := method.Type.(*ast.FuncType)
		if isFunction && len(method.Names) > 0 {
			name := method.Names[0]
			o.add(Symbol{Kind: kindDeclaration, In: s.Name.Name}, name, o.text(method.Pos(), method.End()), "")
			o.reshape(name.Name, f)
		}
	}
}

func (o *goOutliner) add(s Symbol, name *ast.Ident, signature, body string) {
	s.Name = name.Name
	s.Line = o.file.PositionFor(name.Pos(), false).Line
	o.Definitions = append(o.Definitions, newDefinition(s, goWords(signature), []byte(body)))
}

// text returns a part of the source. A broken declaration may have no end.
func (o *goOutliner) text(from, to token.Pos) string {
	start := o.file.Offset(from)
	return string(o.source[start:max(o.file.Offset(to), start)])
}

func goWords(source string) (words []word) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, 0)

	for end := 0; ; {
		at, kind, text := s.Scan()
		if kind == token.EOF {
			return words
		}
		if text == "" || kind == token.SEMICOLON {
			text = kind.String()
		}
		words = append(words, word{text: text, isSpaced: file.Offset(at) > end})
		end = file.Offset(at) + len(text)
	}
}

// usesInGo leaves out the names that the file itself declares, as parameters and variables.
func usesInGo(source []byte, isWanted map[string]bool) (uses []Use) {
	positions := token.NewFileSet()
	tree, _ := parser.ParseFile(positions, "", source, parser.AllErrors) // what does parse still counts

	qualifiers := map[*ast.Ident]string{}
	isLabel := map[ast.Expr]bool{} // it may name a field, or declares a method
	for node := range ast.Preorder(tree) {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			qualifiers[n.Sel] = anyValue
			if x, isName := n.X.(*ast.Ident); isName && x.Obj == nil {
				qualifiers[n.Sel] = x.Name
			}
		case *ast.CompositeLit:
			_, isMap := n.Type.(*ast.MapType)
			for _, element := range n.Elts {
				if pair, isPair := element.(*ast.KeyValueExpr); isPair && !isMap {
					isLabel[pair.Key] = true
				}
			}
		case *ast.FuncDecl:
			isLabel[n.Name] = true
		case *ast.Ident:
			if isWanted[n.Name] && n.Obj == nil && !isLabel[n] && n != tree.Name {
				uses = append(uses, Use{n.Name, qualifiers[n], positions.PositionFor(n.Pos(), false).Line})
			}
		}
	}
	return uses
}
