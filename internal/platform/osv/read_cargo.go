package osv

import (
	"strings"

	"github.com/pelletier/go-toml/v2"
)

type cargoTables struct {
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

func readCargoToml(d document) (contents, error) {
	var file struct {
		cargoTables

		Package struct{ Name string }
		Target  map[string]cargoTables
	}
	err := toml.Unmarshal(d.data, &file)

	c := contents{name: file.Package.Name}
	file.addTo(&c)
	for _, target := range file.Target {
		target.addTo(&c)
	}
	return c, err
}

func (t cargoTables) addTo(c *contents) {
	for _, table := range []map[string]any{t.Dependencies, t.Dev, t.Build} {
		for name, value := range table {
			c.addCrate(name, value)
		}
	}
}

// addCrate takes in a dependency whose value is its condition, or a table with that.
func (c *contents) addCrate(name string, value any) {
	condition, _ := value.(string)
	details, hasDetails := value.(map[string]any)
	if hasDetails {
		condition, _ = details["version"].(string)
	}
	if renamed, isRenamed := details["package"].(string); isRenamed {
		name = renamed
	}

	switch {
	case details["path"] != nil: // it has a manifest of its own
	case details["workspace"] != nil: // the workspace may rename it
		c.needsLock = true
	case strings.HasPrefix(condition, "="):
		c.add(name, exactSemver(condition))
	default:
		c.add(name, "")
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
