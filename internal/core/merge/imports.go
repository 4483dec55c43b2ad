package merge

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"
)

// binding is one thing that an import brings in.
type binding struct {
	name    string // "" if it gives none, as with a header or a wildcard
	meaning string
}

func isWord(token string) bool {
	r, _ := utf8.DecodeRuneInString(token)
	return r == '_' || unicode.IsLetter(r)
}

// bindings reads one import.
func bindings(language, statement string) []binding {
	switch language {
	case "go":
		return []binding{goBinding(statement)}
	case "c", "c++", "c#", "ruby":
		return []binding{{meaning: squeezed(statement)}}
	}

	origin, list := splitImport(language, wordsOf(statement))
	found := listed(origin, list)
	for i, b := range found {
		isSubmodule := language == "python" && !strings.HasPrefix(origin, "from") && strings.Contains(b.meaning, ".")
		if isSubmodule && !strings.Contains(b.meaning, " as ") {
			found[i].name = ""
		}
	}
	return found
}

func goBinding(spec string) binding {
	words := strings.Fields(spec)
	imported := strings.Trim(words[len(words)-1], "\"`")
	switch {
	case words[0] == "_", words[0] == ".":
		return binding{meaning: squeezed(spec)}
	case len(words) > 1:
		return binding{words[0], imported}
	}
	unversioned, _, _ := module.SplitPathVersion(imported) // or else all of it
	return binding{path.Base(unversioned), imported}
}

// wordsOf returns a statement's tokens, without its comments and the signs that only break its lines or end it.
func wordsOf(statement string) (words []string) {
	for line := range strings.Lines(statement) {
		line, _, _ = strings.Cut(line, " //")
		line, _, _ = strings.Cut(line, " #")
		words = append(words, keysOf(tokenize(strings.TrimSuffix(strings.TrimSpace(line), `\`)))...)
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == ";" })
}

// splitImport parts where an import takes from, with its keywords, from the list of what it takes.
func splitImport(language string, words []string) (origin string, list []string) {
	start := 1 + slices.IndexFunc(words, func(word string) bool { return word == "import" || word == "use" })
	end := len(words)
	if language == "javascript" || language == "typescript" {
		end = slices.Index(words, "from")
		if start == 0 || end < start { // it only runs a module, or passes its names on
			return strings.Join(words, " "), []string{"*"}
		}
	}
	return strings.Join(slices.Concat(words[:start], words[end:]), " "), words[start:end]
}

// listed reads a list such as a::{b, c as d}, in which what stands before a bracket holds for all inside it.
func listed(origin string, list []string) (found []binding) {
	prefixes := [][]string{nil}
	var item []string
	for _, word := range append(slices.Clone(list), ",") {
		prefix := prefixes[len(prefixes)-1]
		switch word {
		case "{", "(":
			prefixes = append(prefixes, slices.Concat(prefix, item))
		case ",", "}", ")":
			if len(item) > 0 {
				whole := slices.Concat(prefix, item)
				found = append(found, binding{nameIn(whole), origin + " " + strings.Join(whole, " ")})
			}
			if word != "," && len(prefixes) > 1 {
				prefixes = prefixes[:len(prefixes)-1]
			}
		default:
			item = append(item, word)
			continue
		}
		item = nil
	}
	return found
}

// nameIn returns the name that an item of an import gives.
func nameIn(item []string) string {
	last := item[len(item)-1]
	if last == "self" && len(item) > 2 { // Rust's a::{self}
		last = item[len(item)-3]
	}
	if !isWord(last) || last == "_" {
		return ""
	}
	return last
}
