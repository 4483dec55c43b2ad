package osv

import (
	"cmp"
	"encoding/json"
	"strings"
)

type nugetReference struct {
	Name      string `xml:"Include,attr"`
	Attribute string `xml:"Version,attr"`
	Element   string `xml:"Version"`
	Override  string `xml:"VersionOverride,attr"`
}

func (r nugetReference) condition() string {
	return strings.TrimSpace(cmp.Or(r.Override, r.Attribute, r.Element))
}

// readDotnetProject always asks for a lock file, since the files that a project imports may add packages.
func readDotnetProject(d document) (contents, error) {
	var file struct {
		References []nugetReference `xml:"ItemGroup>PackageReference"`
	}
	err := d.decodeXML(&file)

	c := contents{needsLock: true}
	central := centralVersions(d)
	for _, r := range file.References {
		if r.Name != "" { // or else it alters one that is imported
			condition := cmp.Or(r.condition(), central[foldName(nuget, r.Name)])
			c.askVariant(r.Name, strings.Trim(condition, "[] "), condition)
		}
	}
	return c, err
}

// centralVersions returns the conditions that the projects below a folder share, by their folded names.
func centralVersions(d document) map[string]string {
	var file struct {
		Versions []nugetReference `xml:"ItemGroup>PackageVersion"`
	}
	central := document{data: d.nearest("Directory.Packages.props")}
	if err := central.decodeXML(&file); err != nil { // most projects have none
		return nil
	}

	conditions := map[string]string{}
	for _, r := range file.Versions {
		conditions[foldName(nuget, r.Name)] = r.condition()
	}
	return conditions
}

func readNuGetLock(d document) (contents, error) {
	var file struct {
		Dependencies map[string]map[string]struct{ Type, Requested, Resolved string } // by framework, then by name
	}
	err := json.Unmarshal(d.data, &file)

	var c contents
	for _, entries := range file.Dependencies {
		for name, entry := range entries {
			if entry.Type != "Project" {
				c.add(name, entry.Resolved)
			}
			if lowest, isOpen := strings.CutSuffix(entry.Requested, ", )"); isOpen { // NuGet takes the next that exists
				c.requests = append(c.requests, pin{name: name, version: strings.TrimPrefix(lowest, "[")})
			}
		}
	}
	return c, err
}

func readPackagesConfig(d document) (contents, error) {
	var file struct {
		Packages []struct {
			Name    string `xml:"id,attr"`
			Version string `xml:"version,attr"`
		} `xml:"package"`
	}
	err := d.decodeXML(&file)

	var c contents
	for _, p := range file.Packages {
		c.add(p.Name, p.Version)
	}
	return c, err
}
