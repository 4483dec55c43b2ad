package osv

import (
	"cmp"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type cargoTables struct {
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

type cargoManifest struct {
	cargoTables

	Package   struct{ Name string }
	Target    map[string]cargoTables
	Workspace *cargoTables
}

func readCargoToml(d document) (contents, error) {
	var file cargoManifest
	err := toml.Unmarshal(d.data, &file)

	c := contents{name: file.Package.Name}
	shared := sharedCrates(d)
	file.addTo(&c, shared)
	for _, target := range file.Target {
		target.addTo(&c, shared)
	}
	if file.Workspace != nil {
		for alias, value := range file.Workspace.Dependencies { // its members may use none of them
			c.mentions = append(c.mentions, alias, crateName(alias, value))
		}
	}
	return c, err
}

// sharedCrates returns the dependencies that the workspace around a manifest offers its members.
func sharedCrates(d document) map[string]any {
	for folder := path.Dir(d.path); ; folder = path.Dir(folder) {
		var file cargoManifest
		data, err := d.project.text(path.Join(folder, "Cargo.toml"))
		if err == nil && toml.Unmarshal(data, &file) == nil && file.Workspace != nil {
			return file.Workspace.Dependencies
		}
		if folder == "." {
			return nil
		}
	}
}

func (t cargoTables) addTo(c *contents, shared map[string]any) {
	for _, table := range []map[string]any{t.Dependencies, t.Dev, t.Build} {
		for alias, value := range table {
			details, _ := value.(map[string]any)
			if details["workspace"] != nil && shared[alias] != nil {
				value = shared[alias]
			}
			c.addCrate(alias, value)
		}
	}
}

func crateName(alias string, value any) string {
	details, _ := value.(map[string]any)
	renamed, _ := details["package"].(string)
	return cmp.Or(renamed, alias)
}

// addCrate takes in a dependency whose value is its condition, or a table with that.
func (c *contents) addCrate(alias string, value any) {
	name := crateName(alias, value)
	condition := conditionOf(value)
	details, _ := value.(map[string]any)

	c.mentions = append(c.mentions, alias)
	switch {
	case details["path"] != nil: // it has a manifest of its own
	case details["workspace"] != nil: // of a workspace that was not found
		c.needsLock = true
	case strings.HasPrefix(condition, "="):
		c.ask(name, exactSemver(condition), condition)
	default:
		c.ask(name, "", condition)
	}
}

func readCargoLock(d document) (contents, error) {
	var file struct {
		Package []struct{ Name, Version, Source string }
	}
	err := toml.Unmarshal(d.data, &file)

	var c contents
	for _, entry := range file.Package {
		if entry.Source == "" {
			c.own = append(c.own, entry.Name)
			continue
		}
		c.add(entry.Name, entry.Version)
	}
	return c, err
}
