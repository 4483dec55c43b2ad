package check

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
)

// packageReader lists the packages that a package manager's file declares.
type packageReader func(data []byte) ([]string, error)

// DeclaresDependencies reports whether a file is one in which a package manager's dependencies are declared.
func DeclaresDependencies(file string) bool {
	_, known := packageReaderFor(file)
	return known
}

func packageReaderFor(file string) (packageReader, bool) {
	switch path.Base(file) {
	case "go.mod":
		return goModules, true
	case "package.json", "composer.json":
		return jsonPackages, true
	case "Cargo.toml", "pyproject.toml":
		return tomlPackages, true
	case "Gemfile":
		return gems, true
	}

	if isPipRequirements(file) {
		return pipPackages, true
	}
	return nil, false
}

func isPipRequirements(file string) bool {
	ext := path.Ext(file)
	if ext != ".txt" && ext != ".in" {
		return false
	}

	// Among the docs, a folder of that name holds prose.
	isInFolder := path.Base(path.Dir(file)) == "requirements" && !strings.HasPrefix(file, "doc")
	return isInFolder || strings.Contains(path.Base(file), "requirements")
}

func gems(data []byte) ([]string, error) {
	return captures(`(?m)^\s*gem\s*\(?\s*["']([^"']+)`, data), nil
}

func pipPackages(data []byte) ([]string, error) {
	return captures(`(?m)^\s*([A-Za-z0-9][\w.-]*)`, data), nil
}

// captures returns the first group of each match.
func captures(expr string, data []byte) []string {
	var names []string
	for _, match := range regexp.MustCompile(expr).FindAllSubmatch(data, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

func goModules(data []byte) ([]string, error) {
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}

	var names []string
	for _, r := range file.Require {
		names = append(names, r.Mod.Path)
	}
	for _, r := range file.Replace {
		names = append(names, r.New.Path)
	}
	return names, nil
}

// jsonPackages reads npm's and Composer's files.
func jsonPackages(data []byte) ([]string, error) {
	var document map[string]json.RawMessage
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, err
	}

	sections := []string{
		"dependencies", "devDependencies", "peerDependencies", "optionalDependencies",
		"require", "require-dev",
	}
	var names []string
	for _, section := range sections {
		raw, ok := document[section]
		if !ok {
			continue
		}

		var versions map[string]string
		if err := json.Unmarshal(raw, &versions); err != nil {
			return nil, fmt.Errorf("%s: %w", section, err)
		}
		for name, version := range versions {
			names = append(names, name)
			if aliased, ok := aliasedPackage(version); ok {
				names = append(names, aliased)
			}
		}
	}
	return names, nil
}

// aliasedPackage returns the package that a version like "npm:left-pad@1" installs under another name.
func aliasedPackage(version string) (string, bool) {
	spec, ok := strings.CutPrefix(version, "npm:")
	if !ok || spec == "" {
		return "", false
	}

	name, _, _ := strings.Cut(spec[1:], "@") // a scope starts with @ too, so the first byte is passed over
	return spec[:1] + name, true
}

// tomlPackages gathers from every table or list of dependencies, since Cargo and Python's tools each nest theirs in
// their own way.
func tomlPackages(data []byte) ([]string, error) {
	var document map[string]any
	if err := toml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	return findTOMLDependencies(document), nil
}

// findTOMLDependencies searches a table, and those inside it, for keys that hold dependencies.
func findTOMLDependencies(table map[string]any) []string {
	var names []string
	for key, value := range table {
		holdsDependencies := strings.HasSuffix(key, "dependencies") || key == "dependency-groups" || key == "requires"
		inner, isTable := value.(map[string]any)
		switch {
		case holdsDependencies && isTable:
			names = append(names, dependencyTable(inner)...)
		case holdsDependencies:
			list, _ := value.([]any)
			names = append(names, requirementList(list)...)
		case isTable:
			names = append(names, findTOMLDependencies(inner)...)
		}
	}
	return names
}

// dependencyTable reads a table whose keys are packages, or else named groups of requirements.
func dependencyTable(table map[string]any) []string {
	var names []string
	for key, value := range table {
		if group, ok := value.([]any); ok {
			names = append(names, requirementList(group)...)
			continue
		}

		names = append(names, key)
		details, _ := value.(map[string]any)
		if renamed, ok := details["package"].(string); ok {
			names = append(names, renamed)
		}
	}
	return names
}

// requirementList reads a list of Python's requirements, such as "left-pad[extra]>=1".
func requirementList(list []any) []string {
	var names []string
	for _, item := range list {
		requirement, ok := item.(string)
		if !ok {
			continue
		}

		end := strings.IndexAny(requirement, " <>=!~[;@(")
		if end < 0 {
			end = len(requirement)
		}
		names = append(names, requirement[:end])
	}
	return names
}
