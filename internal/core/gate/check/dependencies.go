package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"

	"github.com/belay-dev/belay/internal/platform/osv"
)

// readerOf returns what lists the packages that a file declares, or nil if the
// file is no manifest that Belay knows.
func readerOf(file string) func([]byte) ([]string, error) {
	switch name := path.Base(file); {
	case name == "go.mod":
		return goModules
	case name == "package.json", name == "composer.json":
		return jsonPackages
	case name == "Cargo.toml", name == "pyproject.toml":
		return tomlPackages
	case name == "Gemfile":
		return matches(`(?m)^\s*gem\s*\(?\s*["']([^"']+)`)
	case (strings.Contains(name, "requirements") || path.Base(path.Dir(file)) == "requirements" && !strings.HasPrefix(file, "doc")) &&
		(path.Ext(name) == ".txt" || path.Ext(name) == ".in"):
		return matches(`(?m)^\s*([A-Za-z0-9][\w.-]*)`)
	}
	return nil
}

// DeclaresDependencies reports whether a file is a package manager's manifest.
func DeclaresDependencies(file string) bool { return readerOf(file) != nil }

func (t *trial) dependencyDeny() error {
	var alternatives []string
	for _, name := range t.Names {
		alternatives = append(alternatives, strings.ReplaceAll(regexp.QuoteMeta(foldPackage(name)), `\*`, ".*"))
	}
	denied, err := regexp.Compile(`^(?:` + strings.Join(alternatives, "|") + `)(?:/v\d+)?$`) // a Go module's later versions too
	if err != nil {
		return err
	}
	for _, s := range t.written(t.Check, t.Paths...) {
		read := readerOf(s.Path)
		if read == nil && slices.Contains(t.Paths, s.Path) {
			return fmt.Errorf("%s is no manifest that Belay can read", s.Path)
		} else if read == nil {
			continue
		}
		had, _ := read(plain(s.Before)) // if the old one is broken, every package is new
		has, err := read(plain(s.After))
		if err != nil {
			t.object(s.Path, 0, "cannot be read, so it cannot be checked: %v", err)
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(has))) {
			if denied.MatchString(foldPackage(name)) && !slices.Contains(had, name) {
				t.object(s.Path, 0, "adds the dependency %s, which is denied", name)
			}
		}
	}
	return nil
}

// noVulnerable judges only the versions that a change brings in, so that a new advisory does not block unrelated work.
func (t *trial) noVulnerable() error {
	for _, s := range t.written(t.Check, t.Paths...) {
		if !osv.IsLock(s.Path) {
			continue
		}
		had, _ := osv.Read(s.Path, s.Before.Data) // if the old one is broken, every package is new
		has, err := osv.Read(s.Path, s.After.Data)
		if err != nil {
			return fmt.Errorf("%s cannot be read: %w", s.Path, err)
		}
		has = slices.DeleteFunc(has, func(p osv.Package) bool { return slices.Contains(had, p) })
		report, err := t.Look(has)
		if err != nil {
			return err
		}
		for _, f := range report.Findings {
			if !slices.ContainsFunc(append(f.Aliases, f.ID), func(id string) bool { return slices.Contains(t.Names, id) }) {
				t.object(s.Path, 0, "%s", f)
			}
		}
		if i := slices.IndexFunc(has, func(p osv.Package) bool { return report.Unknown[p] != "" }); i >= 0 {
			return fmt.Errorf("nothing is known of %s in %s: %s", has[i], s.Path, report.Unknown[has[i]])
		}
	}
	return nil
}

// foldPackage ignores what Python's and Rust's registries ignore in a name.
func foldPackage(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

func matches(expr string) func([]byte) ([]string, error) {
	return func(data []byte) (names []string, _ error) {
		for _, match := range regexp.MustCompile(expr).FindAllSubmatch(data, -1) {
			names = append(names, string(match[1]))
		}
		return names, nil
	}
}

func goModules(data []byte) (names []string, err error) {
	file, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, err
	}
	for _, r := range file.Require {
		names = append(names, r.Mod.Path)
	}
	for _, r := range file.Replace {
		names = append(names, r.New.Path)
	}
	return names, nil
}

func jsonPackages(data []byte) (names []string, err error) {
	var manifest map[string]json.RawMessage
	if err := json.Unmarshal(data, &manifest); err != nil {
		return nil, err
	}
	for _, section := range []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "require", "require-dev"} {
		var versions map[string]string
		if raw := manifest[section]; raw != nil {
			if err := json.Unmarshal(raw, &versions); err != nil {
				return nil, fmt.Errorf("%s: %w", section, err)
			}
		}
		for name, version := range versions {
			names = append(names, name)
			if alias, ok := strings.CutPrefix(version, "npm:"); ok && alias != "" {
				rest, _, _ := strings.Cut(alias[1:], "@") // a scope starts with @ too
				names = append(names, alias[:1]+rest)
			}
		}
	}
	return names, nil
}

// tomlPackages gathers from every table or list of dependencies, since Cargo
// and Python's tools each nest theirs in their own way.
func tomlPackages(data []byte) (names []string, err error) {
	var walk func(value any, inside bool)
	walk = func(value any, inside bool) {
		switch v := value.(type) {
		case []any:
			for _, item := range v {
				if requirement, ok := item.(string); ok && inside {
					end := strings.IndexAny(requirement+" ", " <>=!~[;@(")
					names = append(names, requirement[:end])
				}
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				_, isGroup := v[key].([]any)
				if !inside || isGroup {
					walk(v[key], inside || strings.HasSuffix(key, "dependencies") || key == "dependency-groups" || key == "requires")
					continue
				}
				names = append(names, key)
				details, _ := v[key].(map[string]any)
				if renamed, ok := details["package"].(string); ok {
					names = append(names, renamed)
				}
			}
		}
	}
	var manifest any
	err = toml.Unmarshal(data, &manifest)
	walk(manifest, false)
	return names, err
}
