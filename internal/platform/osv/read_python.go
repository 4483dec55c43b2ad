package osv

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// pythonEntry is a package in the lock file of Poetry, uv or PDM, or in a pylock.toml.
type pythonEntry struct {
	Name, Version string
	Source        map[string]any
	Path          string
	Directory     any
}

// isOwn reports whether the entry is a folder of the project's.
func (e pythonEntry) isOwn() bool {
	byUV := e.Source["editable"] != nil || e.Source["virtual"] != nil || e.Source["directory"] != nil
	byPoetry := e.Source["type"] == "directory"
	byPDM := isFolderSpec(e.Path) && !strings.HasSuffix(e.Path, ".whl")
	return byUV || byPoetry || byPDM || e.Directory != nil
}

func readPythonLock(d document) (contents, error) {
	var file struct {
		Package, Packages []pythonEntry
		Manifest          struct{ Overrides []struct{ Name string } } // uv's
	}
	err := toml.Unmarshal(d.data, &file)

	c := contents{overridden: pdmOverrides(d)}
	for _, override := range file.Manifest.Overrides {
		c.overridden = append(c.overridden, override.Name)
	}
	for _, entry := range slices.Concat(file.Package, file.Packages) {
		if entry.isOwn() {
			c.own = append(c.own, entry.Name)
			continue
		}
		c.add(entry.Name, entry.Version)
	}
	return c, err
}

// pdmOverrides returns the packages whose versions the pyproject.toml beside a lock file forces, since PDM's lock file
// does not say. If that cannot be read there are none, and it is reported by itself.
func pdmOverrides(d document) []string {
	data, err := d.beside("pyproject.toml")
	if err != nil {
		return nil
	}

	var file pyproject
	if err := toml.Unmarshal(data, &file); err != nil {
		return nil
	}
	return slices.Collect(maps.Keys(file.Tool.PDM.Resolution.Overrides))
}

func readPipfileLock(d document) (contents, error) {
	var categories map[string]json.RawMessage
	if err := json.Unmarshal(d.data, &categories); err != nil {
		return contents{}, err
	}
	delete(categories, "_meta")

	var c contents
	for _, category := range categories {
		var entries map[string]struct{ Version, Path string }
		if err := json.Unmarshal(category, &entries); err != nil {
			return contents{}, err
		}

		for name, entry := range entries {
			if entry.Version == "" && entry.Path != "" {
				c.own = append(c.own, name)
				continue
			}
			c.add(name, exactPython(entry.Version))
		}
	}
	return c, nil
}

func readPipfile(d document) (contents, error) {
	var sections map[string]any
	err := toml.Unmarshal(d.data, &sections)

	var c contents
	for name, section := range sections {
		packages, _ := section.(map[string]any)
		if !slices.Contains([]string{"requires", "scripts", "pipenv"}, name) { // any other table is a category
			c.addPythonTable(packages)
		}
	}
	return c, err
}

// addPythonTable takes in a table of Poetry's or Pipenv's. Each name has its conditions, or a table with them.
func (c *contents) addPythonTable(table map[string]any) {
	for name, value := range table {
		details, _ := value.(map[string]any)
		variants, hasVariants := value.([]any)
		switch {
		case name == "python":
		case details["path"] != nil:
			c.mentions = append(c.mentions, name)
		case hasVariants:
			for _, variant := range variants {
				c.askVariant(name, exactInTable(variant), conditionOf(variant))
			}
		default:
			c.ask(name, exactInTable(value), conditionOf(value))
		}
	}
}

// exactInTable is exactPython for a table's value, in which a plain version is exact too.
func exactInTable(value any) string {
	conditions := conditionOf(value)
	if isVersion(conditions) {
		return conditions
	}
	return exactPython(conditions)
}

type pyproject struct {
	Project struct {
		Name         string
		Dynamic      []string
		Dependencies []any
		Optional     map[string][]any `toml:"optional-dependencies"`
	}
	Build  struct{ Requires []string } `toml:"build-system"`
	Groups map[string][]any            `toml:"dependency-groups"`
	Tool   struct {
		Poetry struct {
			Name         string
			Dependencies map[string]any
			Dev          map[string]any `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies map[string]any }
		}
		UV struct {
			Dev []any `toml:"dev-dependencies"`
		}
		PDM struct {
			Dev        map[string][]any `toml:"dev-dependencies"`
			Resolution struct{ Overrides map[string]any }
		}
		Hatch struct {
			Envs map[string]struct {
				Dependencies []any
				Extra        []any `toml:"extra-dependencies"`
			}
		}
		Flit struct{ Metadata struct{ Requires []any } }
	}
}

// requirements returns the items of all its lists. One that is no text includes another list.
func (p pyproject) requirements() []any {
	all := slices.Concat(p.Project.Dependencies, p.Tool.UV.Dev, p.Tool.Flit.Metadata.Requires)
	for _, groups := range []map[string][]any{p.Project.Optional, p.Groups, p.Tool.PDM.Dev} {
		for _, group := range groups {
			all = append(all, group...)
		}
	}
	for _, env := range p.Tool.Hatch.Envs {
		all = append(all, env.Dependencies...)
		all = append(all, env.Extra...)
	}
	return all
}

func readPyproject(d document) (contents, error) {
	var file pyproject
	if err := toml.Unmarshal(d.data, &file); err != nil {
		return contents{}, err
	}

	poetry := file.Tool.Poetry
	c := contents{name: poetry.Name}
	if file.Project.Name != "" {
		c.name = file.Project.Name
	}
	c.needsLock = slices.Contains(file.Project.Dynamic, "dependencies") ||
		slices.Contains(file.Project.Dynamic, "optional-dependencies")

	c.addPythonTable(poetry.Dependencies)
	c.addPythonTable(poetry.Dev)
	for _, group := range poetry.Group {
		c.addPythonTable(group.Dependencies)
	}

	var forBuild contents // no lock file has these
	for _, text := range file.Build.Requires {
		forBuild.addRequirement(text)
	}
	for _, p := range forBuild.pins {
		c.mentions = append(c.mentions, p.name)
	}

	var err error
	for _, item := range file.requirements() {
		text, isText := item.(string)
		if isText && !strings.HasPrefix(text, "-e ") && !c.addRequirement(text) {
			err = errors.New("one of its requirements is not understood")
		}
	}
	return c, err
}

// readSetupPy reads what is spelled out in a program: the list install_requires, and any text with a version.
func readSetupPy(d document) (contents, error) {
	const (
		quoted      = `"[^"\n]*"|'[^'\n]*'`
		literalList = `install_requires["']?\s*[=:]\s*[\[(]((?:` + quoted + `|#.*|[\s,])*)[\])]\s*[,)}\n]`
		withVersion = `["']([A-Za-z][\w.-]*(?:\[[\w, -]*\])? *[=<>~!]=? *\d[^"'\n]*)`
	)

	c := contents{needsLock: true}
	for _, match := range d.matches(withVersion) {
		c.addRequirement(match[1])
	}

	lists := d.matches(literalList)
	for _, list := range lists {
		for _, item := range regexp.MustCompile(quoted+`|#.*`).FindAllString(list[1], -1) {
			c.addRequirement(strings.Trim(item, `"'`))
		}
	}

	isComputed := len(lists) == 0 && len(d.matches(`install_requires`)) > 0
	if isComputed {
		c.mentions = d.words()
	}
	for _, match := range d.matches(`[\[,]\s*["']([A-Za-z][\w.-]*)["']`) { // such as an extra without a version
		c.mentions = append(c.mentions, match[1])
	}

	readsFile := len(d.matches(`requirements[\w./-]*\.(txt|in)`)) > 0
	if isComputed && !readsFile {
		return c, errComputed
	}
	return c, nil
}

var errComputed = errors.New("its install_requires is computed, so only running it would tell")

func readSetupCfg(d document) (contents, error) {
	var c contents
	var section, key string
	for i, line := range strings.Split(string(d.data), "\n") {
		value, _, _ := strings.Cut(strings.TrimSpace(line), "#")
		switch {
		case value == "" || value[0] == ';':
			continue
		case line[0] == '[':
			section = strings.Trim(value, "[] ")
			continue
		case line[0] != ' ' && line[0] != '\t': // or else the last key's value goes on
			key, value, _ = strings.Cut(value, "=")
		}

		isInstalled := section == "options" && strings.TrimSpace(key) == "install_requires"
		value = strings.TrimSpace(value)
		switch {
		case value == "" || !isInstalled && section != "options.extras_require":
		case strings.HasPrefix(value, "file:"), strings.HasPrefix(value, "%("):
			c.needsLock = true
		case !c.addRequirement(value):
			return c, badLine(i)
		}
	}
	return c, nil
}
