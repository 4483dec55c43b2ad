package osv

import (
	"encoding/xml"
	"strings"
)

type mavenArtifact struct {
	Group    string `xml:"groupId"`
	Artifact string `xml:"artifactId"`
	Version  string `xml:"version"`
}

// readPOM reads the direct dependencies. Only a registry could tell what those need in turn.
func readPOM(d document) (contents, error) {
	var file struct {
		Parent     *mavenArtifact  `xml:"parent"`
		Direct     []mavenArtifact `xml:"dependencies>dependency"`
		ByProfile  []mavenArtifact `xml:"profiles>profile>dependencies>dependency"`
		Managed    []mavenArtifact `xml:"dependencyManagement>dependencies>dependency"`
		Plugins    []mavenArtifact `xml:"build>plugins>plugin"`
		Properties struct {
			All []struct {
				XMLName xml.Name
				Value   string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"properties"`
	}
	err := d.decodeXML(&file)

	var replacements []string
	for _, property := range file.Properties.All {
		replacements = append(replacements, "${"+property.XMLName.Local+"}", property.Value)
	}
	properties := strings.NewReplacer(replacements...)
	expand := func(s string) string { return strings.TrimSpace(properties.Replace(s)) }

	c := contents{needsLock: file.Parent != nil}
	for _, a := range append(file.Direct, file.ByProfile...) {
		c.add(expand(a.Group)+":"+expand(a.Artifact), strings.Trim(expand(a.Version), "[]"))
	}
	for _, a := range append(file.Managed, file.Plugins...) {
		c.mentions = append(c.mentions, expand(a.Group)+":"+expand(a.Artifact))
	}
	return c, err
}

// gradleCall matches the start of a line that declares a dependency.
const gradleCall = `(?m)^(?:[^/\n]*\{)?\s*\w+[\s(]+(?:\w+\()?`

// readGradleBuild reads the dependencies that are spelled out in a program, as in `api("group:name:1.0")`.
func readGradleBuild(d document) (contents, error) {
	const (
		short = gradleCall + `["']([\w.-]+):([\w.-]+)(?::([^"':@]+)|["'])`
		long  = gradleCall + `group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["']` +
			`(?:,\s*version\s*[:=]\s*["']([^"']+))?`
	)

	asked := fromGradleCatalog(d)
	for _, match := range append(d.matches(short), d.matches(long)...) {
		if !strings.Contains(match[0], "exclude") {
			asked = append(asked, pin{name: match[1] + ":" + match[2], condition: match[3]})
		}
	}

	c := contents{needsLock: true}
	mayLower := len(d.matches(`\b(force|strictly|useVersion|enforcedPlatform)\b`)) > 0
	for _, p := range asked {
		version, isStrict := strings.CutSuffix(p.condition, "!!")
		switch {
		case p.condition == "": // a platform gives the version
			c.mentions = append(c.mentions, p.name)
		case mayLower:
			c.add(p.name, version)
		case isStrict && isVersion(version):
			c.askVariant(p.name, version, "="+version)
		default:
			c.askVariant(p.name, version, version)
		}
	}
	return c, nil
}

// readGradleLock reads lines like `group:name:1.0=configurations`.
func readGradleLock(d document) (contents, error) {
	var c contents
	for i, line := range strings.Split(string(d.data), "\n") {
		coordinates, _, _ := strings.Cut(strings.TrimSpace(line), "=")
		if coordinates == "" || coordinates == "empty" || coordinates[0] == '#' {
			continue
		}

		parts := strings.Split(coordinates, ":")
		if len(parts) != 3 {
			return c, badLine(i)
		}
		c.add(parts[0]+":"+parts[1], parts[2])
	}
	return c, nil
}
