package osv

import (
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// standardLibrary is the name under which advisories list Go's own packages.
const standardLibrary = "stdlib"

func readGoMod(d document) (contents, error) {
	file, err := modfile.Parse("go.mod", d.data, nil)
	if err != nil {
		return contents{}, err
	}

	var c contents
	c.add(standardLibrary, toolchainVersion(file.Go, file.Toolchain))

	required := map[string]string{}
	for _, r := range file.Require {
		raise(required, r.Mod.Path, r.Mod.Version)
	}
	if semver.Compare("v"+toolchainVersion(file.Go, nil), "v1.17.0") < 0 { // it may leave out the indirect ones
		err = addSummed(d, required)
	}

	for name, version := range required {
		used := replaced(module.Version{Path: name, Version: version}, file.Replace)
		c.mentions = append(c.mentions, name)
		c.addModule(used)
	}
	for _, r := range file.Replace {
		c.mentions = append(c.mentions, r.New.Path)
	}
	return c, err
}

// readGoWork lists what a workspace puts in the place of its modules' own choices.
func readGoWork(d document) (contents, error) {
	file, err := modfile.ParseWork("go.work", d.data, nil)
	if err != nil {
		return contents{}, err
	}

	var c contents
	c.add(standardLibrary, toolchainVersion(file.Go, file.Toolchain))
	for _, r := range file.Replace {
		c.addModule(r.New)
	}
	return c, nil
}

// addModule takes in a module, which is a folder of the project's own if it has no version.
func (c *contents) addModule(m module.Version) {
	if m.Version == "" {
		c.replacements = append(c.replacements, m.Path)
		return
	}
	c.add(m.Path, m.Version)
}

// raise keeps the highest version of a module, as Go does.
func raise(versions map[string]string, name, version string) {
	if semver.Compare(version, versions[name]) > 0 {
		versions[name] = version
	}
}

// addSummed adds the other modules whose code go.sum vouches for.
func addSummed(d document, required map[string]string) error {
	sums, err := d.beside("go.sum")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}

	summed := map[string]string{}
	for line := range strings.Lines(string(sums)) {
		fields := strings.Fields(line)
		if len(fields) == 3 && !strings.HasSuffix(fields[1], "/go.mod") && required[fields[0]] == "" {
			raise(summed, fields[0], fields[1])
		}
	}
	maps.Copy(required, summed)
	return nil
}

// replaced returns what is built in a module's place. A replacement of its version wins over one of all versions.
func replaced(required module.Version, replacements []*modfile.Replace) module.Version {
	used := required
	for _, r := range replacements {
		if r.Old == required {
			return r.New
		}
		if r.Old.Path == required.Path && r.Old.Version == "" {
			used = r.New
		}
	}
	return used
}

// toolchainVersion returns the oldest Go that a file lets itself be built with. Either line may be nil.
func toolchainVersion(language *modfile.Go, toolchain *modfile.Toolchain) string {
	version := "1.16.0" // what Go assumes
	if language != nil {
		version = goSemver(language.Version)
	}
	if toolchain == nil {
		return version
	}

	preferred := goSemver(strings.TrimPrefix(toolchain.Name, "go"))
	if semver.Compare("v"+preferred, "v"+version) > 0 {
		return preferred
	}
	return version
}

// goSemver spells a release as advisories do: 1.21 is 1.21.0, and 1.21rc2 is 1.21.0-rc.2.
func goSemver(release string) string {
	match := regexp.MustCompile(`^(\d+\.\d+)(\.\d+)?(?:([a-z]+)(\d+))?`).FindStringSubmatch(release)
	switch {
	case match == nil:
		return ""
	case match[2] != "":
		return match[1] + match[2]
	case match[3] != "":
		return match[1] + ".0-" + match[3] + "." + match[4]
	default:
		return match[1] + ".0"
	}
}
