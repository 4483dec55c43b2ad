package osv

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// swiftName returns a repository's address as advisories spell it, such as github.com/apple/swift-nio.
func swiftName(address string) string {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	if _, rest, hasUser := strings.Cut(address, "@"); hasUser {
		address = strings.Replace(rest, ":", "/", 1)
	}
	return strings.TrimSuffix(strings.TrimSuffix(address, "/"), ".git")
}

// readSwiftPackage reads the addresses that are spelled out in a program. One without dependencies gets no lock file.
func readSwiftPackage(d document) (contents, error) {
	c := contents{needsLock: len(d.matches(`\.package\s*\(`)) > 0}
	for _, match := range d.matches(`(?m)^[^/\n]*\.package\s*\([^)]*?url:\s*"([^"]+)"([^)]*)`) {
		condition := swiftCondition(match[2])
		c.askVariant(swiftName(match[1]), exactSemver(condition), condition)
	}
	return c, nil
}

// swiftCondition spells the arguments after an address, such as `from: "1.2.0"`, with operators.
func swiftCondition(arguments string) string {
	match := regexp.MustCompile(`"((\d+)\.[^"]+)"(?:\s*\.\.([.<])\s*"([^"]+)")?`).FindStringSubmatch(arguments)
	if match == nil {
		return ""
	}

	low, major, rangeEnd, high := match[1], match[2], match[3], match[4]
	switch {
	case rangeEnd == "<":
		return ">=" + low + " <" + high
	case rangeEnd == ".":
		return ">=" + low + " <=" + high
	case strings.Contains(arguments, "upToNextMinor"):
		return "~" + low
	case strings.Contains(arguments, "from"):
		return ">=" + low + " " + major + ".*"
	case strings.Contains(arguments, "exact"):
		return low
	default: // a branch or a revision
		return ""
	}
}

type swiftPin struct {
	Identity, Location string
	RepositoryURL      string // in the format's version 1
	State              struct{ Version string }
}

func readSwiftResolved(d document) (contents, error) {
	var file struct {
		Pins   []swiftPin
		Object struct{ Pins []swiftPin } // in version 1
	}
	err := json.Unmarshal(d.data, &file)

	var c contents
	for _, p := range slices.Concat(file.Pins, file.Object.Pins) {
		address := cmp.Or(p.Location, p.RepositoryURL)
		if address == "" { // it is from a registry, and advisories know only addresses
			c.add(p.Identity, "")
			continue
		}
		c.add(swiftName(address), p.State.Version)
	}
	return c, err
}
