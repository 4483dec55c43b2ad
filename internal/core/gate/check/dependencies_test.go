package check

import (
	"context"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/osv"
)

func TestADeniedPackageIsFoundInEveryFormat(t *testing.T) {
	c := parseCheck(t, `kind = "dependency_deny", names = ["bad", "a*/bad", "g:bad"]`)
	formats := files{
		"go.mod":            "module m\nrequire a.io/NAME v1.0.0\nreplace a.io/NAME => ./own",
		"go.work":           "replace a.io/x => a.io/NAME v1.0.0",
		"package.json":      `{"peerDependencies": {"NAME": "1"}}`,
		"package-lock.json": `{"packages": {"node_modules/NAME": {"version": "1.0.0"}}}`,
		"yarn.lock":         "NAME@1:\n  version \"1.0.0\"",
		"pyproject.toml":    "build-system.requires = ['NAME>1']",
		"requirements.txt":  "-r gone.txt\n-e git+https://host.io/x#egg=NAME",
		"setup.py":          "needs = ['NAME']\nsetup(install_requires=needs)",
		"setup.cfg":         "[options]\ninstall_requires = NAME",
		"Pipfile":           "packages.NAME = '*'",
		"Cargo.toml":        "workspace.dependencies.x.package = 'NAME'",
		"a.gemspec":         "s.add_development_dependency 'NAME'",
		"composer.json":     `{"require": {"a/NAME": "*"}}`,
		"pom.xml": "<p><build><plugins><plugin><groupId>g</groupId><artifactId>NAME</artifactId>" +
			"</plugin></plugins></build></p>",
		"build.gradle":  "api 'g:NAME'\nexclude group: 'g', name: 'bad'",
		"a.csproj":      `<P><ItemGroup><PackageReference Include="NAME"/></ItemGroup></P>`,
		"pubspec.yaml":  "dependencies: {NAME: any}",
		"mix.exs":       `[{:a, "~> 1.0"}, {:NAME, github: "a/b"}]`,
		"Package.swift": `.package(url: "https://host.io/NAME.git", branch: "main")`,
		"Podfile":       "pod 'NAME' # not bad",
	}
	for file, text := range formats {
		for name, want := range map[string]string{"bad": file, "good": ""} {
			s := snapshotOf(nil, files{file: strings.ReplaceAll(text, "NAME", name)})

			findings := Run(t.Context(), s, []config.Check{c}).Findings

			if got := placesOf(findings); got != want {
				t.Errorf("%s with %s: got %+v", file, name, findings)
			}
		}
	}
}

// flawsByVersion gives Go 1.21 and 1.22 one flaw, and Go 1.20 a second. Every other package has one.
func flawsByVersion(_ context.Context, packages []osv.Package) (osv.Report, error) {
	ofGo := map[string][]string{"1.20.0": {"A", "B"}, "1.21.0": {"A"}, "1.22.0": {"A"}}

	var report osv.Report
	for _, p := range packages {
		ids := []string{"C"}
		if p.IsToolchain() {
			ids = ofGo[p.Version]
		}
		for _, id := range ids {
			report.Findings = append(report.Findings, osv.Finding{Package: p, ID: id})
		}
	}
	return report, nil
}

func TestOnlyANewFlawIsRefused(t *testing.T) {
	const (
		go120   = "module m\ngo 1.20\n"
		go121   = "module m\ngo 1.21\n"
		go122   = "module m\ngo 1.22\n"
		go123   = "module m\ngo 1.23\n"
		needsX  = "require a.io/x v1.0.0\n"
		usesLib = go123 + needsX + "replace a.io/x => ./lib\n"
	)
	cases := []struct {
		name        string
		had, writes files
		want        string
	}{
		{"an upgrade of Go", files{"go.mod": go121}, files{"go.mod": go122}, ""},
		{"a downgrade", files{"go.mod": go121}, files{"go.mod": go120}, "go.mod"},
		{"to another module's Go", files{"go.mod": go121, "a/go.mod": go120}, files{"go.mod": go120}, "go.mod"},
		{"a new module like the old", files{"go.mod": go121 + needsX}, files{"a/go.mod": go121 + needsX}, ""},
		{"a new module on an older Go", files{"go.mod": go123}, files{"a/go.mod": go121}, "a/go.mod"},
		{"like a fixture", files{"testdata/go.mod": go121}, files{"go.mod": go121}, "go.mod"},
		{
			"a moved file",
			files{"requirements.txt": "a==1"},
			files{"requirements.txt": deleted, "a/requirements.txt": "a==1"},
			"",
		},
		{"a replaced library", files{"go.mod": go123}, files{"go.mod": usesLib, "lib/go.mod": go120}, ""},
		{"like a library", files{"go.mod": usesLib, "lib/go.mod": go121}, files{"a/go.mod": go121}, "a/go.mod"},
		{"a replaced program", files{"go.mod": usesLib, "lib/main.go": ""}, files{"lib/go.mod": go121}, "lib/go.mod"},
		{
			"a module that its example uses",
			files{"go.mod": go123, "example/go.mod": go123 + needsX + "replace a.io/x => ../"},
			files{"go.mod": go121},
			"go.mod",
		},
	}
	for _, c := range cases {
		s := snapshotOf(c.had, c.writes)
		s.Advisories = flawsByVersion

		findings := Run(t.Context(), s, []config.Check{parseCheck(t, `kind = "no_vulnerabilities"`)}).Findings

		if got := placesOf(findings); got != c.want {
			t.Errorf("%s: got %+v, want findings at %q", c.name, findings, c.want)
		}
		if len(findings) > 0 && !strings.Contains(findings[0].Message, "go get toolchain") {
			t.Errorf("%s: %q does not say what to do", c.name, findings[0].Message)
		}
	}
}
