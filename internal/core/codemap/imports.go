package codemap

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// resolver says which files an import means. It goes by paths alone, and knows no build's settings.
type resolver struct {
	repo git.Repo
	// byEnding has each file under every ending of its path without the extension: "/a/b", "a/b" and "b". The one with
	// the leading slash matches only from the worktree's root.
	byEnding  map[string][]string
	byFolder  map[string][]string
	goModules map[string]string // the module that each folder's go.mod names, once it has been looked for
}

func newResolver(repo git.Repo, files []string) resolver {
	r := resolver{
		repo:      repo,
		byEnding:  map[string][]string{},
		byFolder:  map[string][]string{},
		goModules: map[string]string{},
	}

	for _, file := range files {
		folder := path.Dir(file)
		r.byFolder[folder] = append(r.byFolder[folder], file)

		ending := "/" + importPathOf(file)
		for {
			r.byEnding[ending] = append(r.byEnding[ending], file)
			_, shorter, ok := strings.Cut(ending, "/")
			if !ok {
				break
			}
			ending = shorter
		}
	}
	return r
}

// importPathOf returns a file's path as an import has it: without the extension, or as its folder if it stands for
// that.
func importPathOf(file string) string {
	name := strings.TrimSuffix(file, path.Ext(file))
	switch path.Base(name) {
	case "index", "__init__", "mod":
		return path.Dir(name)
	default:
		return name
	}
}

// resolve returns the files that an import means, as it is spelled in the file from.
func (r resolver) resolve(from, spelled string) []string {
	language := symbols.Language(from)
	switch language {
	case "go":
		return r.resolveGo(from, spelled)
	case "python":
		return r.resolvePython(from, spelled)
	case "java", "c#":
		return r.resolveQualified(from, spelled)
	case "rust", "php":
		return r.resolveQualified(from, withoutSourceExtension(spelled))
	default:
		return r.resolvePath(from, withoutSourceExtension(spelled))
	}
}

func withoutSourceExtension(spelled string) string {
	if symbols.Language(spelled) == "" {
		return spelled
	}
	return strings.TrimSuffix(spelled, path.Ext(spelled))
}

// resolvePython takes a dotted name. One leading dot means the file's own folder, and each further one the folder
// above.
func (r resolver) resolvePython(from, spelled string) []string {
	name := strings.TrimLeft(spelled, ".")
	dots := len(spelled) - len(name)
	name = strings.ReplaceAll(name, ".", "/")
	if dots == 0 {
		return r.nearest(from, name)
	}

	up := strings.Repeat("../", dots-1)
	return r.nearest(from, "/"+path.Join(path.Dir(from), up, name))
}

// resolveQualified takes a name such as a::b::C or a.b.C.
func (r resolver) resolveQualified(from, spelled string) []string {
	parts := importWords(spelled)
	for len(parts) > 1 && slices.Contains([]string{"crate", "self", "super"}, parts[0]) {
		parts = parts[1:]
	}
	if len(parts) == 0 {
		return nil
	}

	tries := [][]string{parts}
	if len(parts) > 1 {
		withoutLast := parts[:len(parts)-1] // which may be a member of the file
		withoutFirst := parts[1:]           // which may be a name that no folder has
		tries = append(tries, withoutLast, withoutFirst)
	}
	for _, try := range tries {
		if files := r.nearest(from, path.Join(try...)); len(files) > 0 {
			return files
		}
	}
	return r.inNamespace(path.Join(parts...))
}

// importWords splits an import at what any language puts between its parts.
func importWords(spelled string) []string {
	return strings.FieldsFunc(spelled, func(r rune) bool { return strings.ContainsRune(`.:\/`, r) })
}

// resolvePath takes an import that is spelled as a path, as in JavaScript or C.
func (r resolver) resolvePath(from, spelled string) []string {
	beside := r.nearest(from, "/"+path.Join(path.Dir(from), spelled))
	if len(beside) > 0 || strings.HasPrefix(spelled, ".") {
		return beside
	}

	for _, rootAlias := range []string{"@/", "~/"} {
		if rest, ok := strings.CutPrefix(spelled, rootAlias); ok {
			return r.nearest(from, rest)
		}
	}
	if languageFamily(from) == "javascript" {
		return nil // it names an installed package
	}
	return r.nearest(from, spelled)
}

// nearest returns the files with an ending that the file from can import. Of several, it takes those that have the
// most folders in common with it.
func (r resolver) nearest(from, ending string) []string {
	var files []string
	mostShared := 0
	for _, file := range r.byEnding[ending] {
		if file == from || languageFamily(file) != languageFamily(from) {
			continue
		}

		shared := sharedFolders(file, from)
		if shared > mostShared {
			mostShared = shared
			files = nil
		}
		if shared == mostShared {
			files = append(files, file)
		}
	}
	return files
}

// languageFamily is the same for files that can import each other.
func languageFamily(file string) string {
	language := symbols.Language(file)
	switch language {
	case "typescript":
		return "javascript"
	case "c++":
		return "c"
	default:
		return language
	}
}

// sharedFolders counts the folders that two paths both start with.
func sharedFolders(a, b string) int {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return strings.Count(a[:length], "/")
}

// inNamespace returns the files of the folders whose paths end like a namespace of several parts. A dot in a folder's
// name counts as a slash.
func (r resolver) inNamespace(namespace string) []string {
	if !strings.Contains(namespace, "/") {
		return nil
	}

	var files []string
	for folder, inside := range r.byFolder {
		if strings.HasSuffix("/"+strings.ReplaceAll(folder, ".", "/"), "/"+namespace) {
			files = append(files, inside...)
		}
	}
	return files
}

// resolveGo returns a package's files without its tests, if it is in the same module.
func (r resolver) resolveGo(from, spelled string) []string {
	root, module := r.goModuleOf(path.Dir(from))
	if module == "" {
		return nil
	}

	// The standard library's imports do not start with its module's name.
	folder, inModule := strings.CutPrefix(spelled+"/", module+"/")
	if !inModule && module != "std" {
		return nil
	}

	var files []string
	for _, file := range r.byFolder[path.Join(root, folder)] {
		if path.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go") {
			files = append(files, file)
		}
	}
	return files
}

// goModuleOf returns the folder and the name of the module that a folder belongs to. The name is "" if there is none.
func (r resolver) goModuleOf(folder string) (root, module string) {
	module, known := r.goModules[folder]
	if !known {
		data, _ := fsx.ReadFile(r.repo.Path(folder+"/go.mod"), schema.MaxText) // most folders have none
		module = modfile.ModulePath(data)
		r.goModules[folder] = module
	}

	if module != "" || folder == "." {
		return folder, module
	}
	return r.goModuleOf(path.Dir(folder))
}
