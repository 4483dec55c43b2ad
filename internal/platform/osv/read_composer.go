package osv

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// composerLinks maps names to conditions. PHP writes an empty one as a list.
type composerLinks map[string]string

// UnmarshalJSON implements json.Unmarshaler.
func (l *composerLinks) UnmarshalJSON(data []byte) error {
	if string(data) == "[]" {
		return nil
	}
	return json.Unmarshal(data, (*map[string]string)(l))
}

func readComposerJSON(d document) (contents, error) {
	var file struct {
		Name    string
		Require composerLinks
		Dev     composerLinks `json:"require-dev"`
	}
	err := json.Unmarshal(d.data, &file)

	c := contents{name: file.Name}
	for _, links := range []composerLinks{file.Require, file.Dev} {
		for name, condition := range links {
			c.mentions = append(c.mentions, name)
			if strings.Contains(name, "/") { // or else it is PHP, or an extension
				c.ask(name, exactSemver(condition), condition)
			}
		}
	}
	return c, err
}

type composerEntry struct {
	Name, Version    string
	Dist             struct{ Type string }
	Replace, Provide composerLinks
}

func readComposerLock(d document) (contents, error) {
	var file struct {
		Packages []composerEntry
		Dev      []composerEntry `json:"packages-dev"`
	}
	err := json.Unmarshal(d.data, &file)

	var c contents
	for _, entry := range slices.Concat(file.Packages, file.Dev) {
		c.aliases = slices.AppendSeq(c.aliases, maps.Keys(entry.Replace))
		c.aliases = slices.AppendSeq(c.aliases, maps.Keys(entry.Provide))
		if entry.Dist.Type == "path" {
			c.own = append(c.own, entry.Name)
			continue
		}
		c.add(entry.Name, entry.Version)
	}
	return c, err
}
