//go:build cgo

package symbols

import (
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

const hasTreeSitter = true

// grammarOf knows every language of Language but Go.
func grammarOf(name, language string) *sitter.Language {
	switch language {
	case "python":
		return python.GetLanguage()
	case "javascript":
		return javascript.GetLanguage()
	case "typescript":
		if strings.HasSuffix(strings.ToLower(name), ".tsx") {
			return tsx.GetLanguage()
		}
		return typescript.GetLanguage()
	case "rust":
		return rust.GetLanguage()
	case "java":
		return java.GetLanguage()
	case "c":
		return c.GetLanguage()
	case "c++":
		return cpp.GetLanguage()
	case "c#":
		return csharp.GetLanguage()
	case "ruby":
		return ruby.GetLanguage()
	case "php":
		return php.GetLanguage()
	default:
		panic("there is no grammar for " + language)
	}
}

// kindOf says what a type of node defines, or returns "". The grammars share their names of nodes, and never in two
// senses.
func kindOf(nodeType string) string {
	switch nodeType {
	case "function_definition", "function_declaration", "generator_function_declaration", "function_item",
		"function_signature_item", "function_signature":
		return kindFunction
	case "method_definition", "method_declaration", "method_signature", "abstract_method_signature",
		"constructor_declaration", "method", "singleton_method":
		return kindMethod
	case "class_definition", "class_declaration", "abstract_class_declaration", "class_specifier", "class",
		"record_declaration":
		return kindClass
	case "interface_declaration", "trait_item", "trait_declaration", "annotation_type_declaration":
		return kindInterface
	case "struct_item", "struct_specifier", "struct_declaration", "union_item", "union_specifier",
		"enum_item", "enum_specifier", "enum_declaration",
		"type_item", "type_alias_declaration", "type_definition", "alias_declaration", "delegate_declaration":
		return kindType
	case "module", "mod_item", "internal_module", "namespace_definition", "namespace_declaration":
		return kindModule
	case "const_item", "static_item", "const_element":
		return kindConstant
	case "preproc_def", "preproc_function_def", "macro_definition":
		return kindMacro
	case "variable_declarator", "assignment", "property_declaration", "public_field_definition", "field_definition",
		"init_declarator":
		return kindVariable
	case "function_declarator":
		return kindDeclaration
	default:
		return ""
	}
}

// hasMembers reports whether the definitions inside one of this kind can be named from outside.
func hasMembers(kind string) bool {
	return kind == kindClass || kind == kindInterface || kind == kindType || kind == kindModule
}

// isLeaf reports whether a type of node holds nothing that the rest of a program can name.
func isLeaf(nodeType string) bool {
	for _, part := range []string{
		"comment", "string", "array", "literal", "parameter", "argument",
		"lambda", "arrow_function", "function_expression", "initializer_list", "identifier",
	} {
		if strings.Contains(nodeType, part) {
			return true
		}
	}
	return false
}
