package symbols

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
)

// anyValue is the qualifier of a member of something that has no plain name.
const anyValue = "?"

// Use is a name in code, and not in a comment or a string.
type Use struct {
	Name      string
	Qualifier string // the name before its dot, if it has one
	Line      int
}

// Origin is where a name was defined.
type Origin struct{ Path, In, Name string }

// UsesOf finds the places where a file may mean some definitions. It knows no types, and goes by what the file imports.
func UsesOf(name string, source []byte, origins []Origin) (map[Origin][]Use, error) {
	language, err := languageOf(name, source)
	if err != nil {
		return nil, err
	}
	byName := map[string][]Origin{}
	isWanted := map[string]bool{}
	for _, o := range origins {
		if AreKin(name, o.Path) {
			byName[o.Name] = append(byName[o.Name], o)
			isWanted[o.Name] = true
		}
	}

	var all []Use
	if language == "go" {
		all = usesInGo(source, isWanted)
	} else {
		all, err = usesWithTreeSitter(name, language, source, isWanted)
	}

	u := newUser(name, string(source))
	found := map[Origin][]Use{}
	for _, use := range all {
		for _, o := range byName[use.Name] {
			if u.mayMean(use, o) {
				found[o] = append(found[o], use)
			}
		}
	}
	return found, err
}

// AreKin reports whether code in one file can name what another defines.
func AreKin(a, b string) bool {
	family := strings.NewReplacer("c++", "c", "typescript", "javascript")
	return Language(a) != "" && family.Replace(Language(a)) == family.Replace(Language(b))
}

// SharesNames reports whether the files of a folder are one scope in a file's language.
func SharesNames(name string) bool {
	return slices.Contains([]string{"go", "java", "c#"}, Language(name))
}

// user is a file that uses names.
type user struct {
	path    string
	words   map[string]bool
	imports [][]string // the words of each line that may import something
}

func newUser(name, source string) user {
	u := user{path: name, words: map[string]bool{}}
	for line := range strings.Lines(source) {
		var words []string
		for _, word := range Words(line) {
			u.words[word] = true
			words = append(words, word)
		}
		isImport := func(word string) bool { return word == "import" || word == "require" || word == "use" }
		isInGoBlock := Language(name) == "go" && strings.HasSuffix(strings.TrimSpace(line), `"`)
		if isInGoBlock || slices.ContainsFunc(words, isImport) {
			u.imports = append(u.imports, words)
		}
	}
	return u
}

func (u user) mayMean(use Use, o Origin) bool {
	language := Language(u.path)
	isBeside := path.Dir(u.path) == path.Dir(o.Path)
	modules := modulesOf(o.Path)
	isImported := slices.ContainsFunc(modules, func(module string) bool { return u.words[module] })
	hasModules := slices.Contains([]string{"go", "python", "javascript", "typescript", "rust"}, language)

	switch {
	case o.In != "" && use.Qualifier == "" && hasModules && language != "rust":
		return false
	case o.In != "":
		return isBeside || isImported || u.words[o.In[strings.LastIndexByte(o.In, '.')+1:]]
	case use.Qualifier != "":
		return u.namesModule(use.Qualifier, modules)
	case language == "go":
		return isBeside
	}
	return u.path == o.Path || isImported || !hasModules || language == "rust"
}

// namesModule reports whether a qualifier is a module's name, or another that the file has given it.
func (u user) namesModule(qualifier string, modules []string) bool {
	if slices.Contains(modules, qualifier) || qualifier == "crate" || qualifier == "super" {
		return true
	}
	isModule := func(word string) bool { return slices.Contains(modules, word) }
	return slices.ContainsFunc(u.imports, func(words []string) bool {
		return slices.Contains(words, qualifier) && slices.ContainsFunc(words, isModule)
	})
}

// modulesOf returns the words by which others may import a file: the last of its folder's name, and of its own.
func modulesOf(file string) (modules []string) {
	names := []string{path.Base(path.Dir(file))}
	if Language(file) != "go" || path.Dir(file) == "." {
		stem, _, _ := strings.Cut(path.Base(file), ".")
		names = append(names, stem)
	}
	for _, name := range names {
		if last := name[len(strings.TrimRightFunc(name, isWordPart)):]; last != "" {
			modules = append(modules, last)
		}
	}
	return modules
}

func isWordPart(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// Words yields what may be names in a text, each with its offset.
func Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; ; {
			rest := strings.TrimLeftFunc(text[at:], func(r rune) bool { return !isWordPart(r) })
			word := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isWordPart))]
			at = len(text) - len(rest)
			if word == "" || !yield(at, word) {
				return
			}
			at += len(word)
		}
	}
}
