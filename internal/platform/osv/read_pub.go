package osv

import "go.yaml.in/yaml/v3"

func readPubspec(d document) (contents, error) {
	var file struct {
		Name, Resolution string
		Dependencies     map[string]any
		Dev              map[string]any `yaml:"dev_dependencies"`
		Overrides        map[string]any `yaml:"dependency_overrides"`
	}
	err := yaml.Unmarshal(d.data, &file)

	c := contents{name: file.Name, isMember: file.Resolution == "workspace"}
	for _, section := range []map[string]any{file.Dependencies, file.Dev} {
		for name, value := range section {
			condition := conditionOf(value)
			if override, isOverridden := file.Overrides[name]; isOverridden {
				condition = conditionOf(override)
			}
			c.ask(name, exactSemver(condition), condition)
		}
	}
	for name := range file.Overrides {
		c.mentions = append(c.mentions, name)
	}
	return c, err
}

func readPubspecLock(d document) (contents, error) {
	var file struct {
		Packages map[string]struct{ Dependency, Source, Version string }
	}
	err := yaml.Unmarshal(d.data, &file)

	var c contents
	for name, entry := range file.Packages {
		if entry.Source == "path" || entry.Source == "sdk" {
			c.own = append(c.own, name)
			continue
		}
		c.add(name, entry.Version)
		if entry.Dependency == "direct overridden" {
			c.overridden = append(c.overridden, name)
		}
	}
	return c, err
}
