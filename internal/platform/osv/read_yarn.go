package osv

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"
)

func readYarnLock(d document) (contents, error) {
	if len(d.matches(`(?m)^"?__metadata"?:`)) > 0 {
		return readModernYarnLock(d)
	}

	c, err := readClassicYarnLock(d)
	c.members = yarnWorkspaces(d)
	c.overridden = npmOverrides(d)
	return c, err
}

// readModernYarnLock reads the YAML that Yarn writes since its version 2.
func readModernYarnLock(d document) (contents, error) {
	var entries map[string]struct{ Version, Resolution string }
	err := yaml.Unmarshal(d.data, &entries)
	delete(entries, "__metadata")

	c := contents{overridden: npmOverrides(d)}
	for descriptors, entry := range entries {
		first := c.addYarnAliases(descriptors)
		name, source := splitNPM(entry.Resolution)
		if name == "" {
			name, source = unalias(splitNPM(first))
		}

		if folder, isMember := strings.CutPrefix(source, "workspace:"); isMember {
			c.members = append(c.members, folder)
		}
		if !isFolderSpec(source) {
			c.add(name, entry.Version)
		}
	}
	return c, err
}

// readClassicYarnLock reads entries that begin like `"name@^1.0", "name@^1.1":`, and have their fields indented. One
// without a version stays unpinned.
func readClassicYarnLock(d document) (contents, error) {
	var c contents
	var firstErr error
	hasBegun := false
	awaitsVersion := false

	for i, line := range strings.Split(string(d.data), "\n") {
		fields := strings.Fields(line)
		switch {
		case len(fields) == 0 || strings.HasPrefix(fields[0], "#"):

		case line[0] != ' ' && strings.HasSuffix(strings.TrimSpace(line), ":"):
			first := c.addYarnAliases(strings.TrimRight(line, ": "))
			name, spec := unalias(splitNPM(first))
			hasBegun = true
			awaitsVersion = !isFolderSpec(spec)
			if awaitsVersion {
				c.add(name, "")
			}

		case line[0] == ' ' && hasBegun:
			isVersionField := strings.Trim(fields[0], `":`) == "version" && !strings.HasPrefix(line, "    ")
			if awaitsVersion && isVersionField && len(fields) == 2 {
				c.pins[len(c.pins)-1].version = strings.Trim(fields[1], `"`)
				awaitsVersion = false
			}

		case firstErr == nil:
			firstErr = badLine(i)
		}
	}
	return c, firstErr
}

// addYarnAliases notes the names in an entry's heading, and returns its first descriptor.
func (c *contents) addYarnAliases(heading string) string {
	descriptors := strings.Split(strings.ReplaceAll(heading, `"`, ""), ", ")
	for _, descriptor := range descriptors {
		alias, _ := splitNPM(descriptor)
		c.aliases = append(c.aliases, alias)
	}
	return descriptors[0]
}

// yarnWorkspaces returns the members that the package.json beside a classic lock file names, since the lock file does
// not. If that cannot be read it has none, and is reported by itself.
func yarnWorkspaces(d document) []string {
	data, err := d.beside("package.json")
	if err != nil {
		return nil
	}

	var short struct{ Workspaces []string }
	if json.Unmarshal(data, &short) == nil {
		return short.Workspaces
	}

	var long struct{ Workspaces struct{ Packages []string } }
	if json.Unmarshal(data, &long) == nil {
		return long.Workspaces.Packages
	}
	return nil
}
