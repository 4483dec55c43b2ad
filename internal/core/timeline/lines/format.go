package lines

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
)

// SameButForFormat reports whether two versions of a file differ only in what formatters change.
func SameButForFormat(name string, a, b []byte) bool {
	if IsBinary(a) || IsBinary(b) {
		return false
	}
	aImports, aRest := essence(name, a)
	bImports, bRest := essence(name, b)
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(line string) bool { return !slices.Contains(all, line) })
	}
	return aRest == bRest && (within(aImports, bImports) || within(bImports, aImports))
}

// essence returns a file's imports and the rest, without spacing, quotes, separators and idle brackets.
func essence(name string, data []byte) (imports []string, rest string) {
	var (
		kept    []byte
		inBlock bool  // of Go's imports
		open    int   // brackets, inside which indentation means nothing
		indents []int // of the enclosing lines
		ext     = strings.ToLower(path.Ext(name))
		idle    = "'\",;\uFEFF"
	)
	prose := isProse(name)
	if prose {
		idle += `*_-+\`
	}

	for line := range bytes.Lines(data) {
		bare := strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || strings.ContainsRune(idle, r) {
				return -1
			}
			return r
		}, string(line))
		first, _, _ := strings.Cut(string(bytes.TrimSpace(line)), " ")
		if inBlock = bare == "import(" || inBlock && first != ")"; bare == "" || bare == "import(" {
			continue
		}
		if !prose && ext != ".txt" && isImport(ext, first, bare, inBlock) {
			imports = append(imports, strings.TrimPrefix(bare, "import"))
			continue
		}
		if open <= 0 && slices.Contains([]string{".py", ".yaml", ".yml"}, ext) {
			width := len(line) - len(bytes.TrimLeft(line, " \t"))
			indents = append(slices.DeleteFunc(indents, func(w int) bool { return w >= width }), width)
			kept = append(kept, strings.Repeat("\t", len(indents))...)
		}
		open += bracketBalance(bare)
		kept = append(kept, bare...)
	}
	return imports, withoutIdleBrackets(kept)
}

func isProse(name string) bool {
	ext := path.Ext(name)
	return strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".mdx") || strings.EqualFold(ext, ".markdown")
}

// isImport reports whether a line, given as its first word and without its spacing, is one that a tool may add on save.
func isImport(ext, first, bare string, inBlock bool) bool {
	switch {
	case inBlock, first == "import":
		return !strings.HasPrefix(strings.TrimPrefix(bare, "import"), "_") &&
			!strings.HasPrefix(bare, "/") // a blank import or a comment is someone's own
	case first == "from":
		return strings.Contains(bare, "import")
	case first == "use":
		return ext == ".rs" || ext == ".php"
	case first == "using":
		return ext == ".cs" && !strings.ContainsAny(bare, "=(")
	default:
		return first == "#include"
	}
}

// withoutIdleBrackets keeps only the round brackets that bind against an operator.
func withoutIdleBrackets(code []byte) string {
	isOperator := func(i int) bool { return i >= 0 && i < len(code) && strings.IndexByte("*/%+-!&|", code[i]) >= 0 }
	var b strings.Builder
	for i, c := range code {
		if (c != '(' || isOperator(i-1)) && (c != ')' || isOperator(i+1)) {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// bracketBalance returns how many more brackets a line opens than it closes.
func bracketBalance(line string) int {
	opened := strings.Count(line, "(") + strings.Count(line, "[") + strings.Count(line, "{")
	closed := strings.Count(line, ")") + strings.Count(line, "]") + strings.Count(line, "}")
	return opened - closed
}
