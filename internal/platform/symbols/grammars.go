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

func grammarOf(name, language string) *sitter.Language {
	if strings.HasSuffix(strings.ToLower(name), ".tsx") {
		return tsx.GetLanguage()
	}
	return map[string]func() *sitter.Language{
		"python": python.GetLanguage, "javascript": javascript.GetLanguage, "typescript": typescript.GetLanguage, "rust": rust.GetLanguage,
		"java": java.GetLanguage, "c": c.GetLanguage, "c++": cpp.GetLanguage, "c#": csharp.GetLanguage, "ruby": ruby.GetLanguage, "php": php.GetLanguage,
	}[language]()
}

// kindOf says what a node defines. The grammars share their names of nodes, and never in two senses.
func kindOf(node string) string {
	switch node {
	case "function_definition", "function_declaration", "generator_function_declaration", "function_item", "function_signature_item", "function_signature":
		return "function"
	case "method_definition", "method_declaration", "method_signature", "abstract_method_signature", "constructor_declaration", "method", "singleton_method":
		return "method"
	case "class_definition", "class_declaration", "abstract_class_declaration", "class_specifier", "class", "record_declaration":
		return "class"
	case "interface_declaration", "trait_item", "trait_declaration", "annotation_type_declaration":
		return "interface"
	case "struct_item", "struct_specifier", "struct_declaration", "union_item", "union_specifier", "enum_item", "enum_specifier", "enum_declaration",
		"type_item", "type_alias_declaration", "type_definition", "alias_declaration", "delegate_declaration":
		return "type"
	case "module", "mod_item", "internal_module", "namespace_definition", "namespace_declaration":
		return "module"
	case "const_item", "static_item", "const_element":
		return "constant"
	case "preproc_def", "preproc_function_def", "macro_definition":
		return "macro"
	case "variable_declarator", "assignment", "property_declaration", "public_field_definition", "field_definition", "init_declarator":
		return "variable"
	case "function_declarator":
		return "declaration"
	default:
		return ""
	}
}

// isLeaf says that a node holds nothing that the rest of a program can name.
func isLeaf(node string) bool {
	for _, part := range []string{"comment", "string", "array", "literal", "parameter", "argument", "lambda", "arrow_function", "function_expression", "initializer_list", "identifier"} {
		if strings.Contains(node, part) {
			return true
		}
	}
	return false
}
