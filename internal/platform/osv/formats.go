package osv

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// The readers are our own, on the libraries for TOML, YAML, JSON, XML and go.mod. Every hook starts the binary, and
// fifteen extractors of osv-scalibr v0.5.3 were measured to add 3.7 ms of CPU to each start, where a whole command
// takes about 13 ms. They also add 8 MB, and some 40 modules.

// format is one sort of file that names dependencies.
type format struct {
	ecosystem string
	role      role
	read      func(document) (contents, error)
}

// role is what a file says of the packages that get installed.
type role int

const (
	manifest   role = iota // it asks for some, and a lock file has to pin them and what they need in turn
	lock                   // it pins all that its project needs
	supplement             // it pins some, but cannot stand for its project's lock file
)

// IsKnown reports whether a file's name marks it as a package manager's manifest or lock file.
func IsKnown(file string) bool {
	_, isKnown := formatOf(file)
	return isKnown
}

// IsVendored reports whether a file belongs to other people's code, or to a test.
func IsVendored(file string) bool {
	for dir := range strings.SplitSeq(path.Dir(file), "/") {
		if dir == "node_modules" || dir == "vendor" || dir == "testdata" {
			return true
		}
	}
	return false
}

func formatOf(file string) (format, bool) {
	for _, find := range []func(string) format{formatByName, formatByPattern, pipFormat, unreadFormat} {
		if found := find(file); found.read != nil {
			return found, true
		}
	}
	return format{}, false
}

var namedFormats = map[string]format{
	"go.mod":  {golang, lock, readGoMod},
	"go.work": {golang, supplement, readGoWork},

	"package.json":        {npm, manifest, readPackageJSON},
	"package-lock.json":   {npm, lock, readNPMLock},
	"npm-shrinkwrap.json": {npm, lock, readNPMLock},
	"pnpm-lock.yaml":      {npm, lock, readPNPMLock},
	"yarn.lock":           {npm, lock, readYarnLock},
	"bun.lock":            {npm, lock, readBunLock},

	"pyproject.toml": {pypi, manifest, readPyproject},
	"setup.py":       {pypi, manifest, readSetupPy},
	"setup.cfg":      {pypi, manifest, readSetupCfg},
	"Pipfile":        {pypi, manifest, readPipfile},
	"Pipfile.lock":   {pypi, lock, readPipfileLock},
	"poetry.lock":    {pypi, lock, readPythonLock},
	"uv.lock":        {pypi, lock, readPythonLock},
	"pdm.lock":       {pypi, lock, readPythonLock},
	"pylock.toml":    {pypi, lock, readPythonLock},

	"Cargo.toml": {crates, manifest, readCargoToml},
	"Cargo.lock": {crates, lock, readCargoLock},

	"Gemfile":      {rubygems, manifest, readGemfile},
	"gems.rb":      {rubygems, manifest, readGemfile},
	"Gemfile.lock": {rubygems, lock, readGemfileLock},
	"gems.locked":  {rubygems, lock, readGemfileLock},

	"composer.json": {packagist, manifest, readComposerJSON},
	"composer.lock": {packagist, lock, readComposerLock},

	"pom.xml":                     {maven, manifest, readPOM},
	"build.gradle":                {maven, manifest, readGradleBuild},
	"build.gradle.kts":            {maven, manifest, readGradleBuild},
	"gradle.lockfile":             {maven, lock, readGradleLock},
	"buildscript-gradle.lockfile": {maven, supplement, readGradleLock},
	"settings-gradle.lockfile":    {maven, supplement, readGradleLock},

	"packages.lock.json": {nuget, lock, readNuGetLock},
	"packages.config":    {nuget, lock, readPackagesConfig},

	"pubspec.yaml": {pub, manifest, readPubspec},
	"pubspec.lock": {pub, lock, readPubspecLock},

	"mix.exs":  {hex, manifest, readMixProject},
	"mix.lock": {hex, lock, readMixLock},

	"Package.swift":    {swift, manifest, readSwiftPackage},
	"Package.resolved": {swift, lock, readSwiftResolved},
}

func formatByName(file string) format { return namedFormats[path.Base(file)] }

func formatByPattern(file string) format {
	name := path.Base(file)
	extension := path.Ext(name)
	switch {
	case extension == ".csproj", extension == ".fsproj", extension == ".vbproj":
		return format{nuget, manifest, readDotnetProject}
	case extension == ".gemspec", extension == ".gemfile":
		return format{rubygems, manifest, readGemfile}
	case strings.HasSuffix(name, ".gemfile.lock"):
		return format{rubygems, lock, readGemfileLock}
	case strings.HasSuffix(name, ".py.lock"): // of one script
		return format{pypi, supplement, readPythonLock}
	case strings.HasPrefix(name, "pylock.") && extension == ".toml":
		return format{pypi, lock, readPythonLock}
	default:
		return format{}
	}
}

// The files of package managers that have no reader. They are known so that a project which has one is never clean.
var (
	unreadNames = []string{
		"bun.lockb", "deno.json", "deno.jsonc", "deno.lock", "bower.json", "elm.json",
		"environment.yml", "environment.yaml", "conda-lock.yml", "pixi.toml", "pixi.lock",
		"Gopkg.toml", "Gopkg.lock", "glide.yaml", "glide.lock",
		"build.sbt", "build.mill", "project.clj", "deps.edn", "ivy.xml", "MODULE.bazel", "maven_install.json",
		"paket.dependencies", "paket.lock",
		"Podfile", "Podfile.lock", "Cartfile", "Cartfile.resolved",
		"conanfile.txt", "conanfile.py", "conan.lock", "vcpkg.json", "build.zig.zon",
		"rebar.config", "rebar.lock", "gleam.toml",
		"stack.yaml", "stack.yaml.lock", "cabal.project.freeze",
		"DESCRIPTION", "renv.lock", "Project.toml", "Manifest.toml", "cpanfile", "Makefile.PL", "shard.yml",
	}
	unreadExtensions = []string{".cabal", ".opam", ".podspec", ".rockspec", ".nimble"}
)

func unreadFormat(file string) format {
	if !slices.Contains(unreadNames, path.Base(file)) && !slices.Contains(unreadExtensions, path.Ext(file)) {
		return format{}
	}

	refuse := func(d document) (contents, error) { return contents{mentions: d.words()}, errNoReader }
	return format{role: supplement, read: refuse}
}

var errNoReader = errors.New("its format is not one that Belay reads")
