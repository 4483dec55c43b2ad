package osv

import (
	"cmp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// gradleCatalog names the libraries that builds refer to, as in `api(libs.commons.text)`.
type gradleCatalog struct {
	Versions  map[string]any
	Libraries map[string]any
	Bundles   map[string][]string
}

// fromGradleCatalog returns the libraries that a build takes from its catalog. If that cannot be read there are none,
// which leaves them to the lock file.
func fromGradleCatalog(d document) []pin {
	references := d.matches(gradleCall + `libs\.([\w.]+)`)
	if len(references) == 0 {
		return nil
	}
	var catalog gradleCatalog
	if err := toml.Unmarshal(d.nearest("gradle/libs.versions.toml"), &catalog); err != nil {
		return nil
	}

	accessor := strings.NewReplacer("-", ".", "_", ".").Replace
	byAccessor := map[string][]pin{}
	for alias, value := range catalog.Libraries {
		byAccessor[accessor(alias)] = []pin{catalog.library(value)}
	}
	for bundle, aliases := range catalog.Bundles {
		key := "bundles." + accessor(bundle)
		for _, alias := range aliases {
			byAccessor[key] = append(byAccessor[key], byAccessor[accessor(alias)]...)
		}
	}

	var pins []pin
	for _, reference := range references {
		pins = append(pins, byAccessor[reference[1]]...)
	}
	return pins
}

// library reads an entry, which is "group:name:1.0" or a table with those parts.
func (g gradleCatalog) library(value any) pin {
	if coordinates, isShort := value.(string); isShort {
		group, rest, _ := strings.Cut(coordinates, ":")
		name, condition, _ := strings.Cut(rest, ":")
		return pin{name: group + ":" + name, condition: condition}
	}

	details, _ := value.(map[string]any)
	module, _ := details["module"].(string)
	group, _ := details["group"].(string)
	name, _ := details["name"].(string)

	version := details["version"]
	richVersion, _ := version.(map[string]any)
	if shared, isShared := richVersion["ref"].(string); isShared {
		version = g.Versions[shared]
	}
	condition, _ := version.(string)
	return pin{name: cmp.Or(module, group+":"+name), condition: condition}
}
