package codemap

import (
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// resolver says which files an import means. It goes by paths alone, and knows no build's settings.
type resolver struct {
	byEnd   map[string][]string // files, by every ending of their path without its extension
	byDir   map[string][]string
	modules map[string]string // Go's, by folder
	repo    git.Repo
}

func newResolver(repo git.Repo, files []string) resolver {
	r := resolver{map[string][]string{}, map[string][]string{}, map[string]string{}, repo}
	for _, file := range files {
		r.byDir[path.Dir(file)] = append(r.byDir[path.Dir(file)], file)
		name := strings.TrimSuffix(file, path.Ext(file))
		if slices.Contains([]string{"index", "__init__", "mod"}, path.Base(name)) {
			name = path.Dir(name)
		}
		for end, more := "/"+name, true; more; _, end, more = strings.Cut(end, "/") {
			r.byEnd[end] = append(r.byEnd[end], file)
		}
	}
	return r
}

func (r resolver) resolve(from, spelled string) []string {
	language, dir := symbols.Language(from), path.Dir(from)
	if language == "go" {
		return r.goPackage(dir, spelled)
	}
	if symbols.Language(spelled) != "" && !slices.Contains([]string{"python", "java", "c#"}, language) {
		spelled = strings.TrimSuffix(spelled, path.Ext(spelled))
	}
	switch language {
	case "python":
		rest := strings.TrimLeft(spelled, ".")
		if dots := len(spelled) - len(rest); dots > 0 {
			return r.alike(from, "/"+path.Join(dir, strings.Repeat("../", dots-1), strings.ReplaceAll(rest, ".", "/")))
		}
		return r.alike(from, strings.ReplaceAll(spelled, ".", "/"))
	case "rust", "java", "c#", "php":
		parts := strings.FieldsFunc(spelled, func(c rune) bool { return strings.ContainsRune(`.:\/`, c) })
		for len(parts) > 1 && slices.Contains([]string{"crate", "self", "super"}, parts[0]) {
			parts = parts[1:]
		}
		// Its end may be a member of the file, and its start a name that no folder has.
		for _, cut := range [][2]int{{0, 0}, {0, 1}, {1, 0}} {
			if len(parts) > cut[0]+cut[1] {
				if files := r.alike(from, path.Join(parts[cut[0]:len(parts)-cut[1]]...)); len(files) > 0 {
					return files
				}
			}
		}
		return r.namespace(path.Join(parts...))
	}
	if files := r.alike(from, "/"+path.Join(dir, spelled)); len(files) > 0 || strings.HasPrefix(spelled, ".") {
		return files
	}
	if rest, aliased := strings.CutPrefix(strings.Replace(spelled, "~/", "@/", 1), "@/"); aliased || language != "javascript" && language != "typescript" {
		return r.alike(from, rest)
	}
	return nil // a package
}

// alike returns the files with a path's ending in a language that from can import. Of several, it takes those nearest to it.
func (r resolver) alike(from, end string) (files []string) {
	family := strings.NewReplacer("typescript", "javascript", "c++", "c")
	best := -1
	for _, file := range r.byEnd[end] {
		shared := 0
		for shared < min(len(file), len(from)) && file[shared] == from[shared] {
			shared++
		}
		if shared = strings.Count(file[:shared], "/"); file == from || family.Replace(symbols.Language(file)) != family.Replace(symbols.Language(from)) || shared < best {
			continue
		} else if shared > best {
			best, files = shared, nil
		}
		files = append(files, file)
	}
	return files
}

func (r resolver) namespace(end string) (files []string) {
	for dir, inside := range r.byDir {
		if strings.Contains(end, "/") && strings.HasSuffix("/"+strings.ReplaceAll(dir, ".", "/"), "/"+end) {
			files = append(files, inside...)
		}
	}
	return files
}

func (r resolver) goPackage(dir, spelled string) []string {
	for ; ; dir = path.Dir(dir) {
		module, known := r.modules[dir]
		if !known {
			data, _ := os.ReadFile(r.repo.Path(dir + "/go.mod")) // most folders have none
			module = modfile.ModulePath(data)
			r.modules[dir] = module
		}
		if rest, inside := strings.CutPrefix(spelled+"/", module+"/"); module != "" && inside || module == "std" {
			return slices.DeleteFunc(slices.Clone(r.byDir[path.Join(dir, rest)]), func(file string) bool { return path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") })
		} else if module != "" || dir == "." {
			return nil
		}
	}
}
