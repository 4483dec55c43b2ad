package osv

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"
)

// splitNPM parts "@scope/name@1.0" at the @ that ends the name.
func splitNPM(s string) (name, spec string) {
	if s == "" {
		return "", ""
	}
	name, spec, _ = strings.Cut(s[1:], "@")
	return s[:1] + name, spec
}

// unalias returns what is installed for a name whose spec may be like "npm:other@1.0".
func unalias(name, spec string) (realName, realSpec string) {
	target, isAlias := strings.CutPrefix(spec, "npm:")
	if !isAlias {
		return name, spec
	}

	realName, realSpec = splitNPM(target)
	isRange := realSpec == "" && (target == "" || strings.ContainsAny(target[:1], "0123456789^~<>=*"))
	if isRange { // as in npm:^1.0
		return name, target
	}
	return realName, realSpec
}

// isFolderSpec reports whether a spec names a folder of the project's own.
func isFolderSpec(spec string) bool {
	protocol, _, _ := strings.Cut(spec, ":")
	isLocal := slices.Contains([]string{"workspace", "link", "portal", "file"}, protocol)
	isPath := strings.HasPrefix(spec, "./") || strings.HasPrefix(spec, "../")
	isArchive := strings.Contains(spec, ".tgz") || strings.Contains(spec, ".tar")
	return (isLocal || isPath) && !isArchive
}

// exactSemver returns "" for anything but a whole version, since 1.2 stands for a range.
func exactSemver(spec string) string {
	version := "v" + strings.TrimLeft(spec, "=v ")
	if semver.Canonical(version)+semver.Build(version) != version {
		return ""
	}
	return version
}

func readPackageJSON(d document) (contents, error) {
	var file struct {
		Name                                                                  string
		Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string
	}
	err := json.Unmarshal(d.data, &file)

	c := contents{name: file.Name, needsLock: len(file.PeerDependencies) > 0} // only some managers install peers
	for alias, spec := range file.PeerDependencies {
		name, _ := unalias(alias, spec)
		c.mentions = append(c.mentions, alias, name)
	}

	catalogs := catalogsFor(d)
	for _, section := range []map[string]string{file.Dependencies, file.DevDependencies, file.OptionalDependencies} {
		for alias, spec := range section {
			c.mentions = append(c.mentions, alias)
			name, spec := unalias(alias, catalogs.resolve(alias, spec))
			if !isFolderSpec(spec) {
				c.ask(name, exactSemver(spec), spec)
			}
		}
	}
	return c, err
}

// pnpmCatalogs has the specs that the members of a workspace share.
type pnpmCatalogs struct {
	Catalog  map[string]string
	Catalogs map[string]map[string]string
}

// catalogsFor returns none if the workspace's file cannot be read, which leaves the choice to the lock file.
func catalogsFor(d document) pnpmCatalogs {
	var catalogs pnpmCatalogs
	if !bytes.Contains(d.data, []byte(`"catalog:`)) {
		return catalogs
	}
	if err := yaml.Unmarshal(d.nearest("pnpm-workspace.yaml"), &catalogs); err != nil {
		return pnpmCatalogs{}
	}
	return catalogs
}

func (p pnpmCatalogs) resolve(name, spec string) string {
	catalog, isShared := strings.CutPrefix(spec, "catalog:")
	if !isShared {
		return spec
	}
	return cmp.Or(p.Catalogs[cmp.Or(catalog, "default")][name], p.Catalog[name], spec)
}

// npmOverrides returns the packages whose versions the package.json beside a lock file sets for its whole workspace.
// If that cannot be read there are none, and it is reported by itself.
func npmOverrides(d document) []string {
	data, err := d.beside("package.json")
	if err != nil {
		return nil
	}

	var file struct{ Overrides, Resolutions map[string]any }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil
	}
	return append(overriddenNames(file.Overrides), overriddenNames(file.Resolutions)...)
}

// overriddenNames leaves out an override that holds only below another package, or that follows the manifest.
func overriddenNames(overrides map[string]any) []string {
	var names []string
	for selector, value := range overrides {
		spec, isSpec := value.(string)
		if isSpec && !strings.HasPrefix(spec, "$") {
			name, _ := splitNPM(strings.TrimPrefix(selector, "**/"))
			names = append(names, name)
		}
	}
	return names
}

// npmTree is how npm's lock file held packages before its version 2.
type npmTree map[string]struct {
	Version      string
	Dependencies npmTree
}

func (t npmTree) addTo(c *contents) {
	for alias, entry := range t {
		name, version := unalias(alias, entry.Version)
		if !isFolderSpec(version) {
			c.add(name, version)
		}
		entry.Dependencies.addTo(c)
	}
}

func readNPMLock(d document) (contents, error) {
	const modules = "node_modules/"

	var file struct {
		Packages map[string]struct { // by folder
			Name, Version string
			Link          bool // to a folder of the project's own
		}
		Dependencies npmTree
	}
	err := json.Unmarshal(d.data, &file)

	c := contents{overridden: npmOverrides(d)}
	if len(file.Packages) == 0 {
		file.Dependencies.addTo(&c)
		for alias, entry := range file.Dependencies {
			name, version := unalias(alias, entry.Version)
			c.addDirect(".", name, version)
		}
		return c, err
	}

	for folder, entry := range file.Packages {
		at := strings.LastIndex(folder, modules)
		if at < 0 {
			c.members = append(c.members, folder)
			continue
		}

		alias := folder[at+len(modules):]
		c.aliases = append(c.aliases, alias)
		if !entry.Link {
			c.add(cmp.Or(entry.Name, alias), entry.Version) // the entry has a name only where that differs
			c.addDirect(folder[:at], cmp.Or(entry.Name, alias), entry.Version)
		}
	}
	return c, err
}

// pnpmImporter is one package of a workspace, with what it asks for.
type pnpmImporter struct {
	Dependencies map[string]any
	Dev          map[string]any `yaml:"devDependencies"`
	Optional     map[string]any `yaml:"optionalDependencies"`
}

func (i pnpmImporter) addTo(c *contents, folder string) {
	for _, section := range []map[string]any{i.Dependencies, i.Dev, i.Optional} {
		for alias, entry := range section {
			c.aliases = append(c.aliases, alias)

			version, _, _ := strings.Cut(conditionOf(entry), "(") // its peers follow, in older files after _
			version, _, _ = strings.Cut(version, "_")
			if isVersion(version) {
				c.addDirect(folder, alias, version)
				continue
			}
			name, version := splitNPM(strings.TrimPrefix(version, "/")) // of what the alias stands for
			c.addDirect(folder, name, version)
		}
	}
}

type pnpmDocument struct {
	Root      pnpmImporter `yaml:",inline"` // in older files without a workspace
	Importers map[string]pnpmImporter
	Overrides map[string]any
	Packages  map[string]struct {
		Name, Version string // only of what comes from no registry
		Resolution    struct{ Directory string }
	}
}

// readPNPMLock reads every document, since pnpm may put its own packages into one before the project's.
func readPNPMLock(d document) (contents, error) {
	var c contents
	decoder := yaml.NewDecoder(bytes.NewReader(d.data))
	for {
		var next pnpmDocument
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err != nil {
			return c, err
		}
		next.addTo(&c)
	}
}

func (p pnpmDocument) addTo(c *contents) {
	c.overridden = append(c.overridden, overriddenNames(p.Overrides)...)
	p.Root.addTo(c, ".")
	for folder, importer := range p.Importers {
		c.members = append(c.members, folder)
		importer.addTo(c, folder)
	}

	// A key is like @scope/name@1.0.0(peer@2.0.0), name@ADDRESS or, in older files, /name/1.0.0_peer.
	nameAndVersion := regexp.MustCompile(`^/?((?:@[^/]+/)?[^@/]+)[@/]([^(_]*)`)

	for key, entry := range p.Packages {
		if entry.Resolution.Directory != "" {
			c.members = append(c.members, entry.Resolution.Directory)
			continue
		}

		name, version := key, ""
		if match := nameAndVersion.FindStringSubmatch(key); match != nil {
			name, version = match[1], match[2]
		}
		c.add(cmp.Or(entry.Name, name), cmp.Or(entry.Version, version))
	}
}

func readBunLock(d document) (contents, error) {
	standard, err := hujson.Standardize(d.data)
	if err != nil {
		return contents{}, err
	}

	var file struct {
		Workspaces map[string]json.RawMessage // by folder
		Packages   map[string][]any           // each begins with name@version
	}
	if err := json.Unmarshal(standard, &file); err != nil {
		return contents{}, err
	}

	c := contents{members: slices.Collect(maps.Keys(file.Workspaces)), overridden: npmOverrides(d)}
	for alias, entry := range file.Packages {
		if len(entry) == 0 {
			return contents{}, fmt.Errorf("the entry of %s is empty", alias)
		}

		c.aliases = append(c.aliases, alias)
		name, version := splitNPM(fmt.Sprint(entry[0]))
		if !isFolderSpec(version) && version != "root:" {
			c.add(name, version)
		}
	}
	return c, nil
}
