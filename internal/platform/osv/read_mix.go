package osv

import (
	"regexp"
	"strings"
)

// readMixProject reads the names that are spelled out in a program, as in `{:name, "~> 1.0"}`.
func readMixProject(d document) (contents, error) {
	c := contents{needsLock: true}
	c.isMember = len(d.matches(`lockfile:\s*"\.\./`)) > 0 // of an umbrella project

	d.data = regexp.MustCompile(`(?m)(^|\s)#.*`).ReplaceAll(d.data, nil)
	for _, match := range d.matches(`\{\s*:(\w+),\s*"([~>=<\d][^"]*)"`) {
		c.askVariant(match[1], exactSemver(match[2]), match[2])
	}
	for _, match := range d.matches(`\{\s*:(\w+),\s*(?:git|github|path):|\bhex:\s*:(\w+)`) {
		c.mentions = append(c.mentions, match[1]+match[2])
	}
	return c, nil
}

// readMixLock reads lines like `"alias": {:hex, :name, "1.0", …},`. What comes from git has no version.
func readMixLock(d document) (contents, error) {
	entry := regexp.MustCompile(`^(?:%\{)?\s*"(\w+)"(?::| =>) \{:(?:hex, :"?(\w+)"?, "([^"]+)")?`)

	var c contents
	for i, line := range strings.Split(string(d.data), "\n") {
		match := entry.FindStringSubmatch(line)
		switch {
		case strings.Trim(line, "%{} ") == "":
		case match == nil:
			return c, badLine(i)
		case match[2] == "":
			c.add(match[1], "")
		default:
			c.aliases = append(c.aliases, match[1])
			c.add(match[2], match[3])
		}
	}
	return c, nil
}
