package check_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/core/gate/check"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/osv"
)

// files maps paths to their text. As a source, it cannot read the text "unreadable".
type files map[string]string

const deleted = "(deleted)"

func (f files) file(path string) tree.File {
	if text, ok := f[path]; ok && text != deleted {
		return tree.NewFile([]byte(text), tree.DefaultMode)
	}
	return tree.File{}
}

func (f files) List(string) ([]string, error) { return slices.Collect(maps.Keys(f)), nil }

func (f files) Has(path string) (bool, error) { return f.file(path).Exists(), nil }

func (f files) Read(path string) (tree.File, error) {
	if f[path] == "unreadable" {
		return tree.File{}, errors.New("permission denied")
	}
	return f.file(path), nil
}

const (
	key  = "AKIA" + "Q3EGRIAHZ7TVNB5K"
	head = "-----BEGIN " + "PRIVATE KEY-----\n"
)

// Each case gives a check as TOML, and the places of its findings. "!" is a
// finding without a place, such as that the check could not run.
var cases = []struct {
	check       string
	had, writes files
	want        string
}{
	{`kind = "path_allow", paths = ["src", "*.md"]`, files{"x": ""}, files{"src/a": "", "a.md": "", "d/a.md": "", "x": deleted}, "d/a.md x"},
	{`kind = "path_deny", paths = ["vendor"], except = ["vendor/ok"]`, nil, files{"Vendor/a": "", "vendor/ok": "", "a": ""}, "Vendor/a"},
	{`kind = "file_exists", paths = ["a", "b", "c", "d/*.go"]`, files{"a": "", "b": ""}, files{"b": deleted, "c": ""}, "b d/*.go"},
	{`kind = "file_exists", paths = ["none"], when = "src"`, nil, files{"docs/a": ""}, ""},
	{`kind = "file_absent", paths = ["**/*.orig"]`, files{"a.orig": "", "b.orig": ""}, files{"a.orig": deleted, "d/c.orig": ""}, "b.orig d/c.orig"},
	{`kind = "glob_count", paths = ["m/*"], min = 2, max = 2`, files{"m/1": "", "m/2": ""}, files{"m/1": deleted, "m/3": ""}, ""},
	{`kind = "glob_count", paths = ["m/*"], max = 1`, files{"m/1": ""}, files{"m/2": ""}, "m/*"},
	{`kind = "glob_count", paths = ["m/*"], min = 1`, files{"m/1": ""}, files{"m/1": deleted}, "m/*"},

	{`kind = "regex_present", paths = ["*.go"], pattern = "^// Licence$"`, files{"old.go": ""}, files{"a.go": "\ufeff// Licence\r\n", "b.go": ""}, "b.go old.go"},
	{`kind = "regex_present", paths = ["*.go"], pattern = "x", scope = "changed"`, files{"old.go": ""}, files{"b.go": ""}, "b.go"},
	{`kind = "regex_present", paths = ["NEWS"], pattern = "x"`, nil, files{"a": ""}, "NEWS"},
	{`kind = "regex_absent", paths = ["."], pattern = "TODO"`, files{"old": "TODO"}, files{"a": "x\nTODO TODO\n"}, "a:2 old:1"},
	{`kind = "regex_absent", paths = ["."], pattern = "TODO", scope = "added"`, files{"a": "TODO\n"}, files{"a": "x\nTODO\nTODO\n"}, "a:3"},
	{`kind = "regex_absent", paths = ["."], pattern = "^$", scope = "added"`, files{"a": "x\n"}, files{"a": "x\ny\n"}, ""},
	{`kind = "regex_absent", paths = ["."], pattern = "x"`, files{"old": "unreadable"}, files{"a": ""}, "!"},

	{`kind = "json_path_equals", paths = ["*.json"], at = "$.a[1].b", equals = true`, nil,
		files{"ok.json": "\ufeff" + `{"a":[0,{"b":true}]}`, "text.json": `{"a":[0,{"b":"true"}]}`, "short.json": `{"a":[]}`, "bad.json": "{"}, "bad.json short.json text.json"},
	{`kind = "json_path_equals", paths = ["p"], at = "/a~1b", equals = {n = 1}`, files{"p": `{"a/b":{"n":1.0}}`}, files{"a": ""}, ""},
	{`kind = "json_path_equals", paths = ["p"], at = "$['a.b']", equals = ""`, files{"p": `{"a.b":""}`}, files{"a": ""}, ""},
	{`kind = "json_path_equals", paths = ["p"], at = "$.a[*]", equals = 1`, files{"p": "{}"}, files{"a": ""}, "!"},
	{`kind = "json_path_equals", paths = ["p"], at = "a", equals = 1`, nil, files{"a": ""}, "p"},

	{`kind = "companion", when = "s", expect = "m/*"`, nil, files{"s": "", "m/1": ""}, ""},
	{`kind = "companion", when = "s", expect = "m/*"`, files{"m/1": "", "m/2": ""}, files{"s": "", "m/1": deleted}, "s"},
	{`kind = "reference", when = "d/*.md", expect = "d/index.md"`, files{"d/index.md": "[a](a.md) not-b.md", "d/old.md": ""},
		files{"d/a.md": "", "d/b.md": "", "d/old.md": "x"}, "d/b.md"},
	{`kind = "reference", when = "*.rs", expect = "lib.rs", by = "stem"`, nil, files{"lib.rs": "mod a;", "a.rs": "", "b.rs": ""}, "b.rs"},
	{`kind = "reference", when = "*.md", expect = "none"`, nil, files{"a.md": ""}, "a.md"},

	{`kind = "no_secrets"`, files{"a": key + "\n", "moved": key}, files{"a": "x\n" + key + "\r\n", "b": "\n" + key + " again", "moved": deleted, "to": key}, "b:2"},
	{`kind = "no_secrets"`, files{"k": head + "TBD\n"}, files{"k": head + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n"}, "k:1"},
	{`kind = "no_secrets"`, nil, files{"utf16": "\xff\xfe" + strings.Join(strings.Split(key, ""), "\x00") + "\x00"}, "utf16:1"},
	{`kind = "no_env_files"`, files{"old/.env": ""}, files{".ENV": "", "a/.env.prod": "", ".env.local.example": "", ".envrc": "", "old/.env": deleted}, ".ENV a/.env.prod"},
	{`kind = "limit", max_files = 2, max_bytes = 4, max_file_bytes = 2`, nil, files{"a": "12", "b": "12"}, ""},
	{`kind = "limit", max_files = 2, max_bytes = 4, max_file_bytes = 2`, nil, files{"a": "123", "b": "12", "c": ""}, "! ! a"},
	{`kind = "no_deletes", paths = ["m"]`, files{"m/1": "", "x": ""}, files{"m/1": deleted, "x": deleted}, "m/1"},

	{`kind = "parses"`, nil, files{
		"a.json": "\ufeff{}\r\n", "tsconfig.json": "{/**/}", "a.yml": "a: 1\n---\nb: !Ref x\n", "a.toml": "a = 1\r\n", "a.go": "package a", "a.txt": "{", "empty.yaml": "",
	}, ""},
	{`kind = "parses"`, nil, files{"a.json": "{\n,}", "a.yaml": "a: 1\n---\nb: [", "twice.yaml": "a: 1\na: 2", "a.toml": "a = 1\nb =", "a.go": "package a\n\nfunc {"},
		"a.go:3 a.json:2 a.toml:2 a.yaml twice.yaml"},
	{`kind = "parses", paths = ["rc"]`, nil, files{"rc": "{}"}, "!"},
	{`kind = "parses", paths = ["rc"], format = "json"`, nil, files{"rc": "{"}, "rc:1"},

	{`kind = "dependency_deny", names = ["left-pad", "example.com/bad", "@evil/*"]`, files{"old/package.json": `{"dependencies":{"left-pad":"1"}}`}, files{
		"old/package.json": `{"name":"x","dependencies":{"left-pad":"2"}}`, "ok/package.json": `{"description":"left-pad","dependencies":{"left-pad-2":"1"}}`,
		"1/package.json": `{"devDependencies":{"@evil/x":"1"}}`, "2/package.json": `{"dependencies":{"alias":"npm:left-pad@1"}}`, "3/package.json": "{",
		"go.mod": "module m\nrequire example.com/bad/v2 v2.0.0\n", "requirements-dev.txt": "# x\nLeft_Pad>=1\n", "Gemfile": "gem 'left-pad'",
		"Cargo.toml": "[target.x.dev-dependencies]\nalias = {package = 'left_pad'}", "pyproject.toml": "[project.optional-dependencies]\ndev = ['left.pad[x]>1']",
	}, "1/package.json 2/package.json 3/package.json Cargo.toml Gemfile go.mod pyproject.toml requirements-dev.txt"},
	{`kind = "dependency_deny", names = ["x"], paths = ["pom.xml"]`, nil, files{"pom.xml": ""}, "!"},

	// There is no source of advisories here.
	{`kind = "no_vulnerabilities"`, files{"requirements.txt": "a==1"}, files{"requirements.txt": "a==1 # kept"}, ""},
	{`kind = "no_vulnerabilities"`, files{"requirements.txt": "a==1"}, files{"requirements.txt": "a==2"}, "!"},
}

func TestChecks(t *testing.T) {
	untested := slices.DeleteFunc(config.CheckKind("").Choices(), func(kind string) bool { return kind == string(config.Guard) })
	for _, c := range cases {
		settings, err := config.Parse([]byte("check = [{" + c.check + "}]"))
		if err != nil {
			t.Fatalf("%s: %v", c.check, err)
		}
		var steps []tree.Step
		for path := range c.writes {
			steps = append(steps, tree.Step{Path: path, Before: c.had.file(path), After: c.writes.file(path)})
		}
		snapshot := check.Capture(steps, c.had)
		snapshot.Look = func(packages []osv.Package) (osv.Report, error) { return osv.Look(t.Context(), "", packages), nil }
		findings := check.Run(snapshot, settings.Checks).Findings
		var places []string
		for _, f := range findings {
			switch {
			case f.Path == "":
				places = append(places, "!")
			case f.Line == 0:
				places = append(places, f.Path)
			default:
				places = append(places, fmt.Sprint(f.Path, ":", f.Line))
			}
		}
		if slices.Sort(places); strings.Join(places, " ") != c.want {
			t.Errorf("%s: want %q, got %+v", c.check, c.want, findings)
		}
		untested = slices.DeleteFunc(untested, func(kind string) bool { return kind == string(settings.Checks[0].Kind) && len(places) > 0 })
	}
	if len(untested) > 0 {
		t.Errorf("no case makes these object: %v", untested)
	}
}
