package osv

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

// files maps a project's paths to their text.
type files map[string]string

func (f files) read(file string) ([]byte, error) {
	data, exists := f[file]
	if !exists {
		return nil, fs.ErrNotExist
	}
	return []byte(data), nil
}

func (f files) survey(isWanted func(string) bool) []Listing {
	return Survey(f.read, slices.Sorted(maps.Keys(f)), isWanted)
}

func everyFile(string) bool { return true }

// describe has a part for each file that says something: its packages, then "?" with what no lock file pins, "~" with
// what one pins at other versions, and then "!" if it could not be read.
func describe(listings []Listing) string {
	var parts []string
	for _, l := range listings {
		part := ""
		if len(l.Packages) > 0 {
			part += fmt.Sprint(l.Packages)
		}
		if len(l.Unlocked) > 0 {
			part += "?" + strings.Join(l.Unlocked, ",")
		}
		if len(l.Stale) > 0 {
			part += "~" + strings.Join(l.Stale, ",")
		}
		if l.Err != nil {
			part += "!"
		}
		if part != "" {
			parts = append(parts, l.File+part)
		}
	}
	return strings.Join(parts, " ")
}

const asksForA = `{"dependencies": {"a": "^1"}}`

var projects = []struct {
	name  string
	files files
	want  string
}{
	{
		name: "Go's replacements",
		files: files{"go.mod": "module m\ngo 1.21\nrequire (\n a.io/x v1.2.3\n b.io/y v1.0.0\n c.io/z v1.0.0\n)\n" +
			"replace b.io/y => ./y\nreplace c.io/z v1.0.0 => d.io/z v1.1.0\nreplace c.io/z => d.io/z v1.9.0\n"},
		want: "go.mod[a.io/x 1.2.3 d.io/z 1.1.0 stdlib 1.21.0]",
	},
	{
		name: "Go's toolchain and workspace",
		files: files{
			"a/go.mod": "module a\ngo 1.21.0\ntoolchain go1.22.3\n",
			"go.work":  "go 1.23rc2\nuse ./a\nreplace a.io/x => a.io/x v0.1.0\n",
		},
		want: "a/go.mod[stdlib 1.22.3] go.work[a.io/x 0.1.0 stdlib 1.23.0-rc.2]",
	},
	{
		name: "a library that Go builds with another module's toolchain",
		files: files{
			"go.mod":     "module m\ngo 1.23\nrequire a.io/x v1.0.0\nreplace a.io/x => ./lib\n",
			"lib/go.mod": "module a.io/x\ngo 1.18\n",
		},
		want: "go.mod[stdlib 1.23.0]",
	},
	{
		name: "an old go.mod, without its indirect modules",
		files: files{
			"go.mod": "module m\ngo 1.16\nrequire a.io/x v1.0.0\n",
			"go.sum": "a.io/x v1.5.0 h1:=\nb.io/y v1.0.0 h1:=\nb.io/y v1.1.0 h1:=\nc.io/z v1.0.0/go.mod h1:=\n",
		},
		want: "go.mod[a.io/x 1.0.0 b.io/y 1.1.0 stdlib 1.16.0]",
	},
	{
		name: "npm's workspace, and a package that is no member",
		files: files{
			"package-lock.json": `{"packages": {
				"": {"version": "1"}, "member": {},
				"node_modules/a": {"version": "1.0.0"},
				"node_modules/a/node_modules/@s/b": {"version": "2.0.0"},
				"node_modules/own": {"link": true},
				"node_modules/alias": {"name": "real", "version": "1.0.0"}
			}}`,
			"package.json":        `{"dependencies": {"alias": "npm:real@1.0.0", "own": "*"}}`,
			"member/package.json": asksForA,
			"other/package.json":  asksForA,
			"esm/package.json":    `{"type": "module"}`,
		},
		want: "other/package.json?a package-lock.json[@s/b 2.0.0 a 1.0.0 real 1.0.0]",
	},
	{
		name: "npm's first format",
		files: files{"package-lock.json": `{"dependencies": {
			"a": {"version": "1.0.0", "dependencies": {"alias": {"version": "npm:@s/b@2.0.0"}}},
			"git": {"version": "github:x/y#1"}, "own": {"version": "file:own"}
		}}`},
		want: "package-lock.json[@s/b 2.0.0 a 1.0.0 git]",
	},
	{
		name: "a lock file that is behind its manifest",
		files: files{
			"package.json":      `{"dependencies": {"a": "0.9.0", "new": "^1"}}`,
			"package-lock.json": `{"packages": {"node_modules/a": {"version": "1.0.0"}}}`,
		},
		want: "package-lock.json[a 1.0.0] package.json[a 0.9.0]?new~a 0.9.0",
	},
	{
		name: "classic Yarn",
		files: files{
			"yarn.lock": "# yarn\r\n\"@s/a@^1\", \"@s/a@^1.1\":\r\n  version \"1.2.0\"\r\n\r\n" +
				"\"alias@npm:@s/b@^2\":\n  version \"2.0.1\"\n\"bare@npm:c\":\n  version \"3.0.0\"\n" +
				"a@^1:\n  version \"1.0.0\"\n  dependencies:\n    version \"9\"\n" +
				"\"own@file:own\":\n  version \"0.0.0\"\n",
			"package.json":          `{"workspaces": {"packages": ["apps/*", "!apps/out"]}}`,
			"apps/lib/package.json": `{"name": "lib"}`,
			"apps/web/package.json": `{"dependencies": {"a": "^1", "lib": "1.0.0"}}`,
			"apps/out/package.json": asksForA,
		},
		want: "apps/out/package.json?a yarn.lock[@s/a 1.2.0 @s/b 2.0.1 a 1.0.0 c 3.0.0]",
	},
	{
		name: "modern Yarn",
		files: files{
			"yarn.lock": "__metadata:\n  version: 8\n" +
				"\"alias@npm:a@^1\":\n  version: 1.0.0\n  resolution: \"a@npm:1.0.0\"\n" +
				"\"web@workspace:web\":\n  version: 0.0.0-use.local\n  resolution: \"web@workspace:web\"\n",
			"web/package.json": asksForA,
		},
		want: "yarn.lock[a 1.0.0]",
	},
	{
		name: "pnpm's two documents",
		files: files{
			"pnpm-lock.yaml": "---\npackages:\n  pnpm@10.0.0: {}\n---\nimporters:\n  web: {}\n" +
				"packages:\n  '@s/a@1.0.0(b@2.0.0)': {}\n  /a/1.2.0_b@1.0.0: {}\n" +
				"  own@file:own: {resolution: {directory: own}}\n  host.io/x/123: {name: x, version: 1.1.0}\n",
			"web/package.json": asksForA,
		},
		want: "pnpm-lock.yaml[@s/a 1.0.0 a 1.2.0 pnpm 10.0.0 x 1.1.0]",
	},
	{
		name: "Bun",
		files: files{
			"bun.lock": `{"workspaces": {"web": {}},
				"packages": {"alias": ["a@1.0.0", "", {}], "web": ["web@workspace:web"],},}`,
			"web/package.json": asksForA,
		},
		want: "bun.lock[a 1.0.0]",
	},
	{
		name: "pip's lines",
		files: files{"requirements-dev.txt": "\ufeff# tools\n-i https://host.io\n-e .\n./own\n" +
			"Py_Yaml[c] == 5.3 ; python_version > '3'\nflask>=1\nsix==1.*\na>=1,==1.2 # why\n" +
			"b\\\n==2 \\\n  --hash=sha256:0\nc (==3)\nd @ https://host.io/d.zip\n-e git+https://key@host.io/e\n"},
		want: "requirements-dev.txt[a 1.2 b 2 c 3 d flask py-yaml 5.3 six the package on line 14]",
	},
	{
		name: "pip's includes",
		files: files{
			"requirements.txt": "-r deps/a.txt\n--constraint=limits\nheld\n",
			"deps/a.txt":       "a==1\n-rb.txt\n",
			"deps/b.txt":       "b==1\n-r ../requirements.txt\n",
			"limits":           "held==2\nunused<3\n",
		},
		want: "deps/a.txt[a 1] deps/b.txt[b 1] limits[held 2]",
	},
	{
		name:  "includes that cannot be followed",
		files: files{"a/requirements.txt": "-r gone.txt", "requirements.txt": "-r ../outside.txt"},
		want:  "a/requirements.txt! requirements.txt!",
	},
	{
		name: "pip's other names",
		files: files{
			"requirements/base.in":         "a\nb\n",
			"requirements/base.txt":        "a==1",
			"dev-requirements.txt":         "c==1",
			"docs/system-requirements.txt": "You need two cores.",
			"pyproject.toml":               "[project]\ndependencies = ['A>=1']\n[dependency-groups]\ndev = ['c', 'd']",
		},
		want: "dev-requirements.txt[c 1] pyproject.toml?d requirements/base.in?b requirements/base.txt[a 1]",
	},
	{
		name: "setuptools",
		files: files{
			"a/setup.py": "setup(install_requires=['Jinja2[i18n]==2.10', # it's old\n" +
				" 'six'], python_requires='>=3')",
			"b/setup.py":         "setup(install_requires=compute())",
			"b/requirements.txt": "",
			"c/setup.cfg":        "[options]\ninstall_requires =\n  a==1\n  b\nzip_safe = no\n",
			"d/setup.cfg":        "[flake8]\nmax-line-length = 120\n",
			"e/setup.py":         "setup(**settings)",
		},
		want: "a/setup.py[jinja2 2.10]?jinja2,six b/setup.py! c/setup.cfg[a 1]?a,b e/setup.py?its packages",
	},
	{
		name: "uv's workspace",
		files: files{
			"uv.lock": "[[package]]\nname = 'own'\nsource = { editable = 'own' }\n" +
				"[[package]]\nname = 'Jinja2'\nversion = '2.10'\n",
			"own/pyproject.toml":   "[project]\nname = 'Own'\ndependencies = ['jinja2==2.10.0']",
			"other/pyproject.toml": "[tool.poetry.dependencies]\npython = '^3'\njinja2 = '2.9'",
			"lint/pyproject.toml":  "[tool.ruff]\nline-length = 120",
		},
		want: "other/pyproject.toml[jinja2 2.9]?jinja2 uv.lock[jinja2 2.10]",
	},
	{
		name: "Pipenv and pylock",
		files: files{
			"Pipfile": "[[source]]\nname = 'pypi'\n[packages]\na = '*'\n[docs]\nnew = '*'",
			"Pipfile.lock": `{"_meta": {"pipfile-spec": 6},
				"default": {"a": {"version": "==1"}, "own": {"path": "."}}}`,
			"pylock.toml": "[[packages]]\nname = 'b'\nversion = '2'",
		},
		want: "Pipfile?new Pipfile.lock[a 1] pylock.toml[b 2]",
	},
	{
		name: "Cargo's workspace",
		files: files{
			"Cargo.lock": "[[package]]\nname = 'own'\nversion = '0.1.0'\n" +
				"[[package]]\nname = 'time'\nversion = '0.1.45'\nsource = 'registry+x'\n",
			"own/Cargo.toml": "[package]\nname = 'own'\n[dependencies]\nclock = { package = 'time', version = '0.1' }",
			"fuzz/Cargo.toml": "[package]\nname = 'fuzz'\n[dependencies]\ntime = '=0.1.2'\n" +
				"[target.x.dependencies]\nb = '1'",
		},
		want: "Cargo.lock[time 0.1.45] fuzz/Cargo.toml[time 0.1.2]?b,time",
	},
	{
		name: "Bundler",
		files: files{
			"Gemfile.lock": "PATH\n  specs:\n    own (1.0)\nGEM\n  specs:\n    rack (2.2.3)\n      other (>= 1)\n" +
				"    ffi (1.15.0-x86_64-linux)\n\nDEPENDENCIES\n  windows\n",
			"Gemfile":         "gem 'rack'\ngem 'windows'\n",
			"own/own.gemspec": "s.add_dependency 'rack'",
			"docs/Gemfile":    "gem 'rack'",
		},
		want: "Gemfile.lock[ffi 1.15.0 rack 2.2.3] docs/Gemfile?rack",
	},
	{
		name:  "a gem without its version",
		files: files{"Gemfile.lock": "GEM\n  specs:\n    rack\n    ffi (1.0)\n"},
		want:  "Gemfile.lock[ffi 1.0]!",
	},
	{
		name: "Composer",
		files: files{
			"composer.lock": `{"packages": [{"name": "a/b", "version": "v1.0.0", "replace": {"a/part": "*"}}],
				"packages-dev": [{"name": "c/d", "version": "dev-main"}]}`,
			"composer.json": `{"require": {"php": "^8", "a/part": "^1"}, "require-dev": []}`,
		},
		want: "composer.lock[a/b 1.0.0 c/d]",
	},
	{
		name: "Maven and Gradle",
		files: files{
			"a/pom.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><project><properties><v>2.14.1</v></properties>
				<dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId><version>${v}</version>
				</dependency></dependencies></project>`,
			"b/build.gradle":                "implementation 'g:a:1.0'",
			"b/gradle.lockfile":             "# locked\ng:a:1.1=runtimeClasspath\nempty=\n",
			"c/build.gradle.kts":            "implementation(libs.a)",
			"c/buildscript-gradle.lockfile": "empty=",
		},
		want: "a/pom.xml[g:a 2.14.1]?g:a b/gradle.lockfile[g:a 1.1] c/build.gradle.kts?its packages",
	},
	{
		name: "NuGet",
		files: files{
			"a/a.csproj": `<Project><ItemGroup><PackageReference Include="A" Version="1.0.1"/></ItemGroup></Project>`,
			"b/b.csproj": `<Project><ItemGroup><PackageReference Include="a"/></ItemGroup></Project>`,
			"b/packages.lock.json": `{"dependencies": {"net8.0": {
				"A": {"type": "Direct", "resolved": "2.0.0"}, "own": {"type": "Project"}}}}`,
			"c/packages.config": `<packages><package id="B" version="3.0"/></packages>`,
		},
		want: "a/a.csproj[A 1.0.1]?A b/packages.lock.json[A 2.0.0] c/packages.config[B 3.0]",
	},
	{
		name: "Dart",
		files: files{
			"pubspec.lock":     "packages:\n  a: {source: hosted, version: 1.0.0}\n  flutter: {source: sdk}",
			"app/pubspec.yaml": "resolution: workspace\ndependencies:\n  a: ^1.0.0\n  flutter: {sdk: flutter}",
			"own/pubspec.yaml": "dependencies:\n  a:",
		},
		want: "own/pubspec.yaml?a pubspec.lock[a 1.0.0]",
	},
	{
		name: "Elixir",
		files: files{
			"mix.lock": "%{\n  \"alias\": {:hex, :a, \"1.0.0\", \"0\"},\n  \"b\": {:git, \"https://host.io\"},\n}\n",
			"mix.exs":  "[{:alias, \"~> 1.0\"},\n {:new, \">= 1.0.0\"}]",
		},
		want: "mix.exs?new mix.lock[a 1.0.0 b]",
	},
	{
		name: "Swift",
		files: files{
			"Package.resolved": `{"pins": [{"location": "https://host.io/a/b.git", "state": {"version": "1.0.0"}}]}`,
			"Package.swift":    `.package(url: "git@host.io:a/b", from: "1.0.0")`,
		},
		want: "Package.resolved[host.io/a/b 1.0.0]",
	},
	{
		name:  "managers without a reader",
		files: files{"Podfile": "", "a.cabal": "", "bun.lockb": "", "README.md": ""},
		want:  "Podfile! a.cabal! bun.lockb!",
	},
}

func TestProjectsAreSurveyed(t *testing.T) {
	for _, tt := range projects {
		t.Run(tt.name, func(t *testing.T) {
			if got := describe(tt.files.survey(everyFile)); got != tt.want {
				t.Errorf("got  %s\nwant %s", got, tt.want)
			}
		})
	}
}

func TestAFileThatDoesNotParseIsAnError(t *testing.T) {
	names := strings.Fields(`go.mod go.work package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock
		requirements.txt pyproject.toml poetry.lock Pipfile Pipfile.lock Cargo.toml Cargo.lock Gemfile.lock
		composer.json composer.lock pom.xml gradle.lockfile a.csproj packages.lock.json packages.config
		pubspec.yaml pubspec.lock mix.lock Package.resolved`)

	for _, name := range names {
		for _, data := range []string{"<<<<<<< ours\n", "  not a lock file {"} {
			if got := describe(files{name: data}.survey(everyFile)); !strings.HasSuffix(got, "!") {
				t.Errorf("%s with %q: got %q, want an error", name, data, got)
			}
		}
	}
}

func TestAManifestBringsItsLockFile(t *testing.T) {
	project := files{
		"yarn.lock":        "a@^1:\n  version \"1.0.0\"\n",
		"package.json":     `{"workspaces": ["web"]}`,
		"web/package.json": asksForA,
		"go.mod":           "module m",
	}

	got := describe(project.survey(func(file string) bool { return file == "web/package.json" }))

	if want := "yarn.lock[a 1.0.0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzSurvey(f *testing.F) {
	for _, tt := range projects {
		for file, data := range tt.files {
			f.Add(file, data)
		}
	}
	f.Fuzz(func(t *testing.T, file, data string) {
		if !fs.ValidPath(file) {
			t.Skip()
		}
		for _, l := range (files{file: data}).survey(everyFile) {
			for i, p := range l.Packages {
				if p.Ecosystem == "" || slices.Contains(l.Packages[:i], p) {
					t.Errorf("%+v has no ecosystem, or is listed twice", p)
				}
			}
		}
	})
}
