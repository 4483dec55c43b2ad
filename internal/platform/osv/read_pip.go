package osv

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// requirementsFolder is where Python's projects keep several files of requirements.
const requirementsFolder = "requirements"

// MayBeIncluded reports whether a file has a name that suits one of pip's, which any of those may include.
func MayBeIncluded(file string) bool {
	return slices.Contains([]string{".txt", ".in", ".pip"}, path.Ext(file))
}

// pipFormat goes by custom, since pip prescribes no names.
func pipFormat(file string) format {
	name := path.Base(file)
	if !MayBeIncluded(file) && path.Ext(name) != ".lock" {
		return format{}
	}

	f := requirementsFormat(name)
	isInFolder := slices.Contains(strings.Split(path.Dir(file), "/"), requirementsFolder)
	switch {
	case strings.HasPrefix(name, "requirements"):
		return f
	case strings.HasPrefix(name, "constraints"):
		return format{pypi, supplement, unlessProse(readConstraints)}
	case strings.Contains(name, "requirements"), isInFolder:
		f.read = unlessProse(readRequirements)
		return f
	default:
		return format{}
	}
}

func requirementsFormat(file string) format {
	if path.Ext(file) == ".in" { // pip-compile makes a lock file from it
		return format{pypi, manifest, readRequirements}
	}
	return format{pypi, lock, readRequirements}
}

// unlessProse passes over a file such as system-requirements.txt, which has lines that pip would refuse and none that
// names a version or includes a file.
func unlessProse(read func(document) (contents, error)) func(document) (contents, error) {
	return func(d document) (contents, error) {
		c, err := read(d)
		if err != nil && len(c.includes) == 0 && len(d.matches(`(?m)^\s*[\w.\[\],-]+ *[=<>~!]= *\d`)) == 0 {
			return contents{}, nil
		}
		return c, err
	}
}

// readConstraints leaves out the ranges, since a constraint installs nothing by itself.
func readConstraints(d document) (contents, error) {
	c, err := readRequirements(d)
	c.pins = slices.DeleteFunc(c.pins, func(p pin) bool { return p.version == "" })
	return c, err
}

func readRequirements(d document) (contents, error) {
	comment := regexp.MustCompile(`(^|\s)#.*`)

	var c contents
	var firstErr error
	begun := ""
	for i, line := range strings.Split(string(d.data)+"\n", "\n") {
		line = strings.TrimRight(comment.ReplaceAllString(line, ""), " \t")
		if start, goesOn := strings.CutSuffix(line, `\`); goesOn {
			begun += start
			continue
		}

		isUnderstood := c.addPipLine(strings.TrimSpace(begun+line), i)
		if !isUnderstood && firstErr == nil {
			firstErr = badLine(i)
		}
		begun = ""
	}
	return c, firstErr
}

var pipOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(--[a-z-]+|-[a-zA-Z])[\s=]*(.*)`)
})

// addPipLine reports whether it understood the line.
func (c *contents) addPipLine(line string, index int) bool {
	option := pipOption().FindStringSubmatch(line)
	if option == nil {
		return line == "" || c.addLocation(line, index) || c.addRequirement(line)
	}

	argument := strings.Trim(option[2], `"'`)
	switch option[1] {
	case "-r", "--requirement":
		c.includes = append(c.includes, include{path: argument, format: requirementsFormat(argument)})
	case "-c", "--constraint":
		c.includes = append(c.includes, include{path: argument, format: format{pypi, supplement, readConstraints}})
	case "-e", "--editable":
		return c.addLocation(argument, index) || !strings.Contains(argument, "@") // a plain name is a folder too
	}
	return true
}

// addLocation takes in an address, an archive or a folder, and reports whether the line is one. The first two pin no
// version, and go by their line since an address may hold a credential. A folder has a manifest of its own.
func (c *contents) addLocation(line string, index int) bool {
	location, _, _ := strings.Cut(line, " ")
	location, _, _ = strings.Cut(location, ";")
	name, _, isNamed := strings.Cut(location, "@")
	if isNamed && !strings.ContainsAny(name, ":/") { // as in name@ADDRESS
		return false
	}

	if _, egg, hasEgg := strings.Cut(location, "#egg="); hasEgg {
		egg, _, _ = strings.Cut(egg, "&")
		c.mentions = append(c.mentions, egg)
	}

	isRemote := strings.Contains(location, "://") && !strings.HasPrefix(location, "file:")
	isArchive := slices.Contains([]string{".whl", ".zip", ".gz", ".tgz", ".bz2"}, path.Ext(location))
	if isRemote || isArchive {
		c.add(fmt.Sprintf("the package on line %d", index+1), "")
		return true
	}
	return strings.HasPrefix(location, ".") || strings.ContainsAny(location, `/\`)
}

var requirement = sync.OnceValue(func() *regexp.Regexp {
	const (
		name       = `^([A-Za-z0-9][\w.-]*)\s*`
		extras     = `(?:\[[^\]]*\])?\s*`
		conditions = `\(?\s*((?:[=<>~!]=*\s*[\w.!+*${}-]+[\s,]*)*)\)?\s*`
		rest       = `(?:$|;|--|@)` // a marker, an option or an address
	)
	return regexp.MustCompile(name + extras + conditions + rest)
})

// addRequirement takes in one like `name[extra] == 1.0 ; marker`, and reports whether the text is one.
func (c *contents) addRequirement(text string) bool {
	match := requirement().FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return false
	}

	ask := c.ask
	if strings.Contains(text, ";") { // it has a marker
		ask = c.askVariant
	}
	ask(match[1], exactPython(match[2]), match[2])
	return true
}

// exactPython returns the version that conditions like ">=1,==1.2" allow, if that is only one.
func exactPython(conditions string) string {
	for condition := range strings.SplitSeq(conditions, ",") {
		version, isExact := strings.CutPrefix(strings.TrimSpace(condition), "==")
		if isExact && !strings.Contains(version, "*") {
			return strings.TrimLeft(version, "= \t")
		}
	}
	return ""
}
