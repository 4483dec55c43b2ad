package osv

import (
	"cmp"
	"encoding/json"
	"strings"
)

// readDotnetProject always asks for a lock file, since the files that a project imports may add packages.
func readDotnetProject(d document) (contents, error) {
	var file struct {
		References []struct {
			Name      string `xml:"Include,attr"`
			Attribute string `xml:"Version,attr"`
			Element   string `xml:"Version"`
		} `xml:"ItemGroup>PackageReference"`
	}
	err := d.decodeXML(&file)

	c := contents{needsLock: true}
	for _, r := range file.References {
		if r.Name != "" { // or else it alters one that is imported
			c.add(r.Name, strings.Trim(cmp.Or(r.Attribute, r.Element), "[] \n\t"))
		}
	}
	return c, err
}

func readNuGetLock(d document) (contents, error) {
	var file struct {
		Dependencies map[string]map[string]struct{ Type, Resolved string } // by framework, and then by name
	}
	err := json.Unmarshal(d.data, &file)

	var c contents
	for _, entries := range file.Dependencies {
		for name, entry := range entries {
			if entry.Type != "Project" {
				c.add(name, entry.Resolved)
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
