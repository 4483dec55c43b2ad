package osv

import (
	"strings"
	"testing"
)

var conditions = []struct{ ecosystem, condition, allowed, refused string }{
	{npm, "^3", "3.0.0 3.10.1", "2.9.9 4.17.21 4.0.0-beta.1"},
	{npm, "^0.2.3", "0.2.9", "0.2.2 0.3.0"},
	{npm, "^0.0.3", "0.0.3", "0.0.4"},
	{npm, "^0.x", "0.9.0", "1.0.0"},
	{npm, "^1.0.0-beta.2", "1.0.0-beta.10 1.4.0", "1.0.0-beta.1"},
	{npm, "~1.2", "1.2.9", "1.3.0"},
	{npm, "1.2", "1.2.9", "1.3.0"},
	{npm, "1.x || >= 3.1 <4", "1.9.0 3.1.0", "2.0.0 3.0.9 4.0.0"},
	{npm, "1.2.3 - 2.3", "1.2.3 2.3.9", "1.2.2 2.4.0"},
	{npm, ">1.2", "1.3.0", "1.2.9"},
	{npm, "1.0.0-next", "1.0.0-next", "1.0.0"},
	{npm, "*", "1.0.0", ""},
	{npm, "next", "1.0.0", ""},
	{npm, "github:a/b2#3", "1.0.0", ""},
	{pypi, "<2", "1.1.4", "2.0 3.0.0"},
	{pypi, ">=1, !=1.5.*, <=2", "1.4 2.0.0", "0.9 1.5.1 2.0.1"},
	{pypi, "~=1.4", "1.9", "1.3 2.0"},
	{pypi, "~=1.4.2", "1.4.5", "1.5.0"},
	{pypi, "==2.1", "2.1.0 2.1.0+cpu", "2.1.1"},
	{pypi, "~1.4", "1.4.5", "1.5"},
	{crates, "1.2", "1.9.0", "1.1.0 2.0.0"},
	{crates, "0.1", "0.1.45", "0.3.0"},
	{crates, "=1.2", "1.2.7", "1.3.0"},
	{crates, "0.9.1+zstd.1.5.x", "0.9.2+zstd.1.6", "0.10.0"},
	{rubygems, "~> 6.1, >= 6.1.4.1", "6.1.4.1 6.9", "6.1.4 7.0"},
	{rubygems, "~> 2", "2.9", "3.0"},
	{packagist, "~1.2|^3.0@dev", "1.9.0 3.1.0", "2.0.0"},
	{packagist, "dev-main as 1.0.0", "2.0.0", ""},
	{maven, "31.1-jre", "31.1-jre 32.0.0-jre", "30.0-jre"},
	{maven, "1.+", "1.9", "2.0"},
	{maven, "(,1.0],[1.2,2)", "1.0 1.2", "1.1 2.0"},
	{nuget, "[1.0]", "1.0.0", "1.0.1"},
	{nuget, "6.*", "6.2.0", "7.0.0"},
	{nuget, "6.0.0-*", "6.0.0-rc.1 6.0.0", "7.0.0"},
	{nuget, "$(Version2)", "1.0.0", ""},
	{pub, "^0.0.3", "0.0.9", "0.1.0"},
	{hex, "~> 1.0 and >= 1.2.0 or ~> 3.0.1", "1.5.0 3.0.2", "1.1.0 2.0.0 3.1.0"},
}

func TestConditions(t *testing.T) {
	for _, c := range conditions {
		for version := range strings.FieldsSeq(c.allowed) {
			if !allows(c.ecosystem, c.condition, version) {
				t.Errorf("%s: %q refuses %s", c.ecosystem, c.condition, version)
			}
		}
		for version := range strings.FieldsSeq(c.refused) {
			if allows(c.ecosystem, c.condition, version) {
				t.Errorf("%s: %q allows %s", c.ecosystem, c.condition, version)
			}
		}
	}
}

func FuzzAllows(f *testing.F) {
	for _, c := range conditions {
		f.Add(c.ecosystem, c.condition, "1.2.3")
	}
	f.Fuzz(func(t *testing.T, ecosystem, condition, version string) {
		if allows(ecosystem, condition, version) && !allows(ecosystem, condition+" || 0.0.1", version) {
			t.Errorf("an alternative to %q takes %s away", condition, version)
		}
	})
}

// Each manifest asks for a version 1. Its lock file has VERSION.
var lockedProjects = map[string]files{
	"npm":  {"package.json": asksForA, "package-lock.json": `{"packages": {"node_modules/a": {"version": "VERSION"}}}`},
	"Yarn": {"package.json": asksForA, "yarn.lock": "a@*:\n  version \"VERSION\"\n"},
	"Bun":  {"package.json": asksForA, "bun.lock": `{"packages": {"a": ["a@VERSION"]}}`},
	"pnpm's catalog": {
		"web/package.json":    `{"dependencies": {"a": "catalog:"}}`,
		"pnpm-workspace.yaml": "catalog: {a: ^1}",
		"pnpm-lock.yaml":      "importers: {web: {}}\npackages: {a@VERSION: {}}",
	},
	"npm, with a copy that another package needs": {
		"web/package.json": asksForA,
		"package-lock.json": `{"packages": {"web": {}, "node_modules/a": {"version": "VERSION"},
			"node_modules/b/node_modules/a": {"version": "1.0.0"}}}`,
	},
	"pnpm, with a copy that another package needs": {
		"package.json": asksForA,
		"pnpm-lock.yaml": "importers: {.: {dependencies: {a: {version: VERSION(b@1.0.0)}}}}\n" +
			"packages: {a@VERSION: {}, a@1.0.0: {}}",
	},
	"lines that end in CR": {"requirements.in": "# web\ra~=1.0\r", "requirements.txt": "a==VERSION"},
	"pip-compile":          {"requirements.in": "A>=1,<2", "requirements.txt": "a==VERSION"},
	"pip's constraints":    {"requirements.txt": "-c limits\na~=1.0", "limits": "a==VERSION"},
	"setup.cfg":            {"setup.cfg": "[options]\ninstall_requires = a==1.*", "requirements.txt": "a==VERSION"},
	"setup.py":             {"setup.py": "setup(install_requires=['a>=1,<2'])", "requirements.txt": "a==VERSION"},
	"uv": {
		"pyproject.toml": "[project]\ndependencies = ['a~=1.0; os_name==\"posix\"', 'a==5; os_name==\"nt\"']",
		"uv.lock":        "[[package]]\nname = 'a'\nversion = 'VERSION'",
	},
	"Poetry": {
		"pyproject.toml": "[tool.poetry.dependencies]\na = [{version = '^1'}, {version = '^5'}]",
		"poetry.lock":    "[[package]]\nname = 'a'\nversion = 'VERSION'",
	},
	"Pipenv": {"Pipfile": "[packages]\na = '~=1.0'", "Pipfile.lock": `{"default": {"a": {"version": "==VERSION"}}}`},
	"Cargo's workspace": {
		"Cargo.toml":     "[workspace.dependencies]\nb = {package = 'a', version = '1'}\nunused = '1'",
		"own/Cargo.toml": "[package]\nname = 'own'\n[dependencies]\nb.workspace = true",
		"Cargo.lock":     "[[package]]\nname = 'own'\n[[package]]\nname = 'a'\nversion = 'VERSION'\nsource = 'x'",
	},
	"Bundler": {"Gemfile": "gem 'a', '>= 1', \"< 2\", require: 'b'", "Gemfile.lock": "GEM\n  specs:\n    a (VERSION)"},
	"Composer": {
		"composer.json": `{"require": {"a/b": "^1"}}`,
		"composer.lock": `{"packages": [{"name": "a/b", "version": "vVERSION"}]}`,
	},
	"Gradle": {"build.gradle": "api group: 'g', name: 'a', version: '[1,2)'", "gradle.lockfile": "g:a:VERSION=x"},
	"Gradle's catalog": {
		"app/build.gradle.kts": "dependencies { api(libs.bundles.all) }",
		"app/gradle.lockfile":  "g:a:VERSION=x",
		"gradle/libs.versions.toml": "versions.v = '1.+'\nbundles.all = ['g-a']\n" +
			"libraries.g-a = {module = 'g:a', version.ref = 'v'}",
	},
	"NuGet's central versions": {
		"Directory.Packages.props": `<P><ItemGroup><PackageVersion Include="A" Version="1.5.0"/></ItemGroup></P>`,
		"a/a.csproj":               `<P><ItemGroup><PackageReference Include="a"/></ItemGroup></P>`,
		"a/packages.lock.json":     `{"dependencies": {"net8.0": {"A": {"resolved": "VERSION"}}}}`,
	},
	"Dart":   {"pubspec.yaml": "dependencies: {a: ^1.0.0}", "pubspec.lock": "packages: {a: {version: VERSION}}"},
	"Elixir": {"mix.exs": `[{:a, "~> 1.0"}]`, "mix.lock": `"a": {:hex, :a, "VERSION"},`},
	"Swift": {
		"Package.swift":    `.package(url: "https://host.io/a", .upToNextMajor(from: "1.0.0"))`,
		"Package.resolved": `{"pins": [{"location": "https://host.io/a", "state": {"version": "VERSION"}}]}`,
	},
}

// isWhole reports whether a survey leaves nothing open, with VERSION filled in.
func (f files) isWhole(version string) (bool, string) {
	filled := files{}
	for file, data := range f {
		filled[file] = strings.ReplaceAll(data, "VERSION", version)
	}

	listings := filled.survey(everyFile)
	isWhole := true
	for _, l := range listings {
		isWhole = isWhole && l.Err == nil && len(l.Stale)+len(l.Unlocked) == 0
		for _, p := range l.Packages {
			isWhole = isWhole && p.Version != ""
		}
	}
	return isWhole, describe(listings)
}

func TestALockFileMustSuitItsManifest(t *testing.T) {
	for name, project := range lockedProjects {
		for version, want := range map[string]bool{"0.9.0": false, "1.5.0": true, "2.0.0": false} {
			if got, survey := project.isWhole(version); got != want {
				t.Errorf("%s at %s: whole is %v: %s", name, version, got, survey)
			}
		}
	}
}

func TestAnOverrideLeavesALockFileUpToDate(t *testing.T) {
	for _, project := range []files{
		{
			"package.json": `{"dependencies": {"a": "1.0.0"}, "resolutions": {"**/a": "2.0.0"}}`,
			"yarn.lock":    "a@2.0.0:\n  version \"2.0.0\"\n",
		},
		{"package.json": asksForA, "pnpm-lock.yaml": "overrides: {a@<2: 2.0.0}\npackages: {a@2.0.0: {}}"},
		{
			"pyproject.toml": "project.dependencies = ['a<2']",
			"uv.lock":        "manifest.overrides = [{name = 'a'}]\n[[package]]\nname = 'a'\nversion = '2'",
		},
		{
			"pyproject.toml": "project.dependencies = ['a<2']\ntool.pdm.resolution.overrides.a = '2'",
			"pdm.lock":       "[[package]]\nname = 'a'\nversion = '2'",
		},
		{
			"pubspec.yaml": "dependencies: {a: ^1.0.0}\ndependency_overrides: {a: 2.0.0}",
			"pubspec.lock": "packages: {a: {version: 2.0.0}}",
		},
		{"build.gradle": "api 'g:a:3.0'\nresolutionStrategy.force 'g:a:2.0'", "gradle.lockfile": "g:a:2.0=x"},
		{
			"a.csproj":           `<P><ItemGroup><PackageReference Include="A" Version="1.0"/></ItemGroup></P>`,
			"packages.lock.json": `{"dependencies": {"x": {"A": {"requested": "[1.0.0, )", "resolved": "2.0.0"}}}}`,
		},
	} {
		if isWhole, survey := project.isWhole(""); !isWhole {
			t.Errorf("got %s", survey)
		}
	}
}
