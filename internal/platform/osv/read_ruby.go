package osv

import (
	"path"
	"regexp"
	"strings"
)

// readGemfile reads the names that are spelled out in a Gemfile or a gemspec, which are programs.
func readGemfile(d document) (contents, error) {
	c := contents{needsLock: true}
	if name, isGemspec := strings.CutSuffix(path.Base(d.path), ".gemspec"); isGemspec {
		c.name = name
	}

	const (
		call       = `(?m)^\s*(?:gem|\w+\.add_(runtime_|development_)?dependency)[\s(]+`
		name       = `["']([\w.-]+)["'](?:\.freeze)?`
		conditions = `((?:\s*,\s*\[?["'][^"'\n]*["'](?:\.freeze)?)*)`
	)
	punctuation := strings.NewReplacer(`"`, "", `'`, "", "[", "", ".freeze", "")

	for _, match := range d.matches(call + name + conditions) {
		if match[1] == "development_" { // a project that uses the gem does not lock these
			c.mentions = append(c.mentions, match[2])
			continue
		}
		condition := strings.Trim(punctuation.Replace(match[3]), ", \t\n")
		condition = strings.Join(strings.Fields(condition), " ")
		c.askVariant(match[2], strings.TrimLeft(condition, "= "), condition)
	}
	return c, nil
}

func readGemfileLock(d document) (contents, error) {
	heading := regexp.MustCompile(`^[A-Z][A-Z ]*$`)
	spec := regexp.MustCompile(`^ {4}(\S+) \(([^-)]+)`) // as in name (1.0-platform); lines further in are conditions

	var c contents
	var firstErr error
	section := ""
	for i, line := range strings.Split(string(d.data), "\n") {
		fields := strings.Fields(line)
		match := spec.FindStringSubmatch(line)
		isBrokenSpec := match == nil && len(line)-len(strings.TrimLeft(line, " ")) == 4
		switch {
		case len(fields) == 0:
		case heading.MatchString(line):
			section = line
		case line[0] != ' ' || section == "" || isBrokenSpec:
			if firstErr == nil {
				firstErr = badLine(i)
			}
		case section == "DEPENDENCIES": // with those for other platforms, which are not installed
			c.aliases = append(c.aliases, strings.TrimSuffix(fields[0], "!"))
		case match != nil && section == "PATH":
			c.own = append(c.own, match[1])
		case match != nil:
			c.add(match[1], match[2])
		}
	}
	return c, firstErr
}
