package osv

import (
	"path"
	"slices"
	"strings"
)

// GoLibraries returns those go.mod files, among all of a project's files, whose modules are built only as a part of
// another, which names their folder in a `replace`. That other one chooses the toolchain.
func GoLibraries(read ReadFunc, files []string) map[string]bool {
	return newProject(read).goLibraries(files)
}

func (p *project) goLibraries(files []string) map[string]bool {
	users := map[string][]string{} // by the go.mod that they use
	for _, file := range files {
		if formatByName(file).ecosystem != golang {
			continue
		}
		f := p.open(file)
		if f == nil {
			continue
		}

		for _, folder := range f.replacements {
			used := path.Join(path.Dir(file), folder)
			if !isBelow(file, used) { // examples and tools use the module around them, which stands by itself
				usedFile := path.Join(used, "go.mod")
				users[usedFile] = append(users[usedFile], file)
			}
		}
	}

	libraries := map[string]bool{}
	standsAlone := func(file string) bool { return len(users[file]) == 0 }
	for library, its := range users {
		folder := path.Dir(library)
		isItsProgram := func(file string) bool { return path.Base(file) == "main.go" && isBelow(file, folder) }
		libraries[library] = slices.ContainsFunc(its, standsAlone) && !slices.ContainsFunc(files, isItsProgram)
	}
	return libraries
}

func isBelow(file, folder string) bool { return folder == "." || strings.HasPrefix(file, folder+"/") }
