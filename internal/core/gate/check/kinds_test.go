package check

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/platform/config"
)

const (
	awsKey    = "AKIA" + "Q3EGRIAHZ7TVNB5K"
	keyHeader = "-----BEGIN " + "PRIVATE KEY-----\n"
)

// kindCase is one check on one change.
type kindCase struct {
	name   string
	check  string // as TOML
	had    files
	writes files
	want   string // the places of its findings; see placesOf
}

var kindCases = []kindCase{
	{
		name:   "only allowed paths",
		check:  `kind = "path_allow", paths = ["src", "*.md"]`,
		writes: files{"src/a": "", "a.md": ""},
	},
	{
		name:   "a write and a deletion elsewhere",
		check:  `kind = "path_allow", paths = ["src", "*.md"]`,
		had:    files{"x": ""},
		writes: files{"src/a": "", "a.md": "", "d/a.md": "", "x": deleted},
		want:   "d/a.md x",
	},
	{
		name:   "an exception to a denied path",
		check:  `kind = "path_deny", paths = ["vendor"], except = ["vendor/ok"]`,
		writes: files{"vendor/ok": "", "a": ""},
	},
	{
		name:   "a denied path in another case",
		check:  `kind = "path_deny", paths = ["vendor"], except = ["vendor/ok"]`,
		writes: files{"Vendor/a": "", "vendor/ok": "", "a": ""},
		want:   "Vendor/a",
	},
	{
		name:   "required files that go or never were",
		check:  `kind = "file_exists", paths = ["a", "b", "c", "d/*.go"]`,
		had:    files{"a": "", "b": ""},
		writes: files{"b": deleted, "c": ""},
		want:   "b d/*.go",
	},
	{
		name:   "a required file that is there",
		check:  `kind = "file_exists", paths = ["a"]`,
		had:    files{"a": ""},
		writes: files{"b": ""},
	},
	{
		name:   "a check that the change does not call for",
		check:  `kind = "file_exists", paths = ["none"], when = "src"`,
		writes: files{"docs/a": ""},
	},
	{
		name:   "the last forbidden file goes",
		check:  `kind = "file_absent", paths = ["**/*.orig"]`,
		had:    files{"a.orig": ""},
		writes: files{"a.orig": deleted},
	},
	{
		name:   "forbidden files, old and new",
		check:  `kind = "file_absent", paths = ["**/*.orig"]`,
		had:    files{"a.orig": "", "b.orig": ""},
		writes: files{"a.orig": deleted, "d/c.orig": ""},
		want:   "b.orig d/c.orig",
	},
	{
		name:   "the count stays",
		check:  `kind = "glob_count", paths = ["m/*"], min = 2, max = 2`,
		had:    files{"m/1": "", "m/2": ""},
		writes: files{"m/1": deleted, "m/3": ""},
	},
	{
		name:   "one file too many",
		check:  `kind = "glob_count", paths = ["m/*"], max = 1`,
		had:    files{"m/1": ""},
		writes: files{"m/2": ""},
		want:   "m/*",
	},
	{
		name:   "one file too few",
		check:  `kind = "glob_count", paths = ["m/*"], min = 1`,
		had:    files{"m/1": ""},
		writes: files{"m/1": deleted},
		want:   "m/*",
	},

	{
		name:   "a required line in the whole tree",
		check:  `kind = "regex_present", paths = ["*.go"], pattern = "^// Licence$"`,
		had:    files{"old.go": ""},
		writes: files{"a.go": "\ufeff// Licence\r\n", "b.go": ""},
		want:   "b.go old.go",
	},
	{
		name:   "a changed file has the required text",
		check:  `kind = "regex_present", paths = ["*.go"], pattern = "x", scope = "changed"`,
		had:    files{"old.go": ""},
		writes: files{"b.go": "x"},
	},
	{
		name:   "a changed file lacks the required text",
		check:  `kind = "regex_present", paths = ["*.go"], pattern = "x", scope = "changed"`,
		had:    files{"old.go": ""},
		writes: files{"b.go": ""},
		want:   "b.go",
	},
	{
		name:   "required text in a missing file",
		check:  `kind = "regex_present", paths = ["NEWS"], pattern = "x"`,
		writes: files{"a": ""},
		want:   "NEWS",
	},
	{
		name:   "forbidden text in the whole tree",
		check:  `kind = "regex_absent", paths = ["."], pattern = "TODO"`,
		had:    files{"old": "TODO"},
		writes: files{"a": "x\nTODO TODO\n"},
		want:   "a:2 old:1",
	},
	{
		name:   "forbidden text in an added line",
		check:  `kind = "regex_absent", paths = ["."], pattern = "TODO", scope = "added"`,
		had:    files{"a": "TODO\n"},
		writes: files{"a": "x\nTODO\nTODO\n"},
		want:   "a:3",
	},
	{
		name:   "no empty line follows the last line break",
		check:  `kind = "regex_absent", paths = ["."], pattern = "^$", scope = "added"`,
		had:    files{"a": "x\n"},
		writes: files{"a": "x\ny\n"},
	},
	{
		name:   "a file that cannot be read",
		check:  `kind = "regex_absent", paths = ["."], pattern = "x"`,
		had:    files{"old": unreadable},
		writes: files{"a": ""},
		want:   "!",
	},

	{
		name:  "other values in JSON",
		check: `kind = "json_path_equals", paths = ["*.json"], at = "$.a[1].b", equals = true`,
		writes: files{
			"ok.json":    "\ufeff" + `{"a":[0,{"b":true}]}`,
			"text.json":  `{"a":[0,{"b":"true"}]}`,
			"short.json": `{"a":[]}`,
			"bad.json":   "{",
		},
		want: "bad.json short.json text.json",
	},
	{
		name:   "a JSON Pointer",
		check:  `kind = "json_path_equals", paths = ["p"], at = "/a~1b", equals = {n = 1}`,
		had:    files{"p": `{"a/b":{"n":1.0}}`},
		writes: files{"a": ""},
	},
	{
		name:   "a quoted key",
		check:  `kind = "json_path_equals", paths = ["p"], at = "$['a.b']", equals = ""`,
		had:    files{"p": `{"a.b":""}`},
		writes: files{"a": ""},
	},
	{
		name:   "a JSONPath with a wildcard",
		check:  `kind = "json_path_equals", paths = ["p"], at = "$.a[*]", equals = 1`,
		had:    files{"p": "{}"},
		writes: files{"a": ""},
		want:   "!",
	},
	{
		name:   "a missing JSON file",
		check:  `kind = "json_path_equals", paths = ["p"], at = "a", equals = 1`,
		writes: files{"a": ""},
		want:   "p",
	},

	{
		name:   "the companion is written",
		check:  `kind = "companion", when = "s", expect = "m/*"`,
		writes: files{"s": "", "m/1": ""},
	},
	{
		name:   "a deletion is no companion",
		check:  `kind = "companion", when = "s", expect = "m/*"`,
		had:    files{"m/1": "", "m/2": ""},
		writes: files{"s": "", "m/1": deleted},
		want:   "s",
	},
	{
		name:   "the index names the new file",
		check:  `kind = "reference", when = "*.md", expect = "index"`,
		had:    files{"index": "see a.md"},
		writes: files{"a.md": ""},
	},
	{
		name:   "part of a longer name is no reference",
		check:  `kind = "reference", when = "d/*.md", expect = "d/index.md"`,
		had:    files{"d/index.md": "[a](a.md) not-b.md", "d/old.md": ""},
		writes: files{"d/a.md": "", "d/b.md": "", "d/old.md": "x"},
		want:   "d/b.md",
	},
	{
		name:   "a reference by stem",
		check:  `kind = "reference", when = "*.rs", expect = "lib.rs", by = "stem"`,
		writes: files{"lib.rs": "mod a;", "a.rs": "", "b.rs": ""},
		want:   "b.rs",
	},
	{
		name:   "a missing index",
		check:  `kind = "reference", when = "*.md", expect = "none"`,
		writes: files{"a.md": ""},
		want:   "a.md",
	},

	{
		name:   "a credential that only moves",
		check:  `kind = "no_secrets"`,
		had:    files{"a": awsKey + "\n", "moved": awsKey},
		writes: files{"a": "x\n" + awsKey + "\r\n", "moved": deleted, "to": awsKey},
	},
	{
		name:   "a credential in a new line",
		check:  `kind = "no_secrets"`,
		had:    files{"moved": awsKey},
		writes: files{"b": "\n" + awsKey + " again", "moved": deleted},
		want:   "b:2",
	},
	{
		name:   "a key under an old header",
		check:  `kind = "no_secrets"`,
		had:    files{"k": keyHeader + "TBD\n"},
		writes: files{"k": keyHeader + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n"},
		want:   "k:1",
	},
	{
		name:   "a credential in UTF-16",
		check:  `kind = "no_secrets"`,
		writes: files{"utf16": "\xff\xfe" + strings.Join(strings.Split(awsKey, ""), "\x00") + "\x00"},
		want:   "utf16:1",
	},
	{
		name:   "harmless relatives of .env",
		check:  `kind = "no_env_files"`,
		had:    files{"old/.env": ""},
		writes: files{".env.local.example": "", ".envrc": "", "old/.env": deleted},
	},
	{
		name:   "new .env files",
		check:  `kind = "no_env_files"`,
		writes: files{".ENV": "", "a/.env.prod": ""},
		want:   ".ENV a/.env.prod",
	},
	{
		name:   "at every limit",
		check:  `kind = "limit", max_files = 2, max_bytes = 4, max_file_bytes = 2`,
		writes: files{"a": "12", "b": "12"},
	},
	{
		name:   "past every limit",
		check:  `kind = "limit", max_files = 2, max_bytes = 4, max_file_bytes = 2`,
		writes: files{"a": "123", "b": "12", "c": ""},
		want:   "! ! a",
	},
	{
		name:   "a deletion elsewhere",
		check:  `kind = "no_deletes", paths = ["m"]`,
		had:    files{"m/1": "", "x": ""},
		writes: files{"m/1": "new", "x": deleted},
	},
	{
		name:   "a forbidden deletion",
		check:  `kind = "no_deletes", paths = ["m"]`,
		had:    files{"m/1": "", "x": ""},
		writes: files{"m/1": deleted, "x": deleted},
		want:   "m/1",
	},

	{
		name:  "files that parse",
		check: `kind = "parses"`,
		writes: files{
			"a.json":        "\ufeff{}\r\n",
			"tsconfig.json": "{/**/}",
			"a.yml":         "a: 1\n---\nb: !Ref x\n",
			"a.toml":        "a = 1\r\n",
			"a.go":          "package a",
			"a.txt":         "{",
			"empty.yaml":    "",
		},
	},
	{
		name:  "files that do not parse",
		check: `kind = "parses"`,
		writes: files{
			"a.json":     "{\n,}",
			"a.yaml":     "a: 1\n---\nb: [",
			"twice.yaml": "a: 1\na: 2",
			"a.toml":     "a = 1\nb =",
			"a.go":       "package a\n\nfunc {",
		},
		want: "a.go:3 a.json:2 a.toml:2 a.yaml twice.yaml",
	},
	{
		name:   "a name that tells no format",
		check:  `kind = "parses", paths = ["rc"]`,
		writes: files{"rc": "{}"},
		want:   "!",
	},
	{
		name:   "a format that is given",
		check:  `kind = "parses", paths = ["rc"], format = "json"`,
		writes: files{"rc": "{"},
		want:   "rc:1",
	},

	{
		name:  "no denied package is new",
		check: `kind = "dependency_deny", names = ["left-pad", "example.com/bad", "@evil/*"]`,
		had:   files{"old/package.json": `{"dependencies":{"left-pad":"1"}}`},
		writes: files{
			"old/package.json": `{"name":"x","dependencies":{"left-pad":"2"}}`,
			"ok/package.json":  `{"description":"left-pad","dependencies":{"left-pad-2":"1"}}`,
		},
	},
	{
		name:  "denied packages in each manager's file",
		check: `kind = "dependency_deny", names = ["left-pad", "example.com/bad", "@evil/*"]`,
		writes: files{
			"1/package.json":       `{"devDependencies":{"@evil/x":"1"}}`,
			"2/package.json":       `{"dependencies":{"alias":"npm:left-pad@1"}}`,
			"3/package.json":       "{",
			"go.mod":               "module m\nrequire example.com/bad/v2 v2.0.0\n",
			"requirements-dev.txt": "# x\nLeft_Pad>=1\n",
			"Gemfile":              "gem 'left-pad'",
			"Cargo.toml":           "[target.x.dev-dependencies]\nalias = {package = 'left_pad'}",
			"pyproject.toml":       "[project.optional-dependencies]\ndev = ['left.pad[x]>1']",
		},
		want: "1/package.json 2/package.json 3/package.json " +
			"Cargo.toml Gemfile go.mod pyproject.toml requirements-dev.txt",
	},
	{
		name:   "a denied package that was there is locked, and another is added to an included file",
		check:  `kind = "dependency_deny", names = ["a"]`,
		had:    files{"Gemfile": "gem 'a'", "requirements.txt": "-r base.txt", "base.txt": ""},
		writes: files{"Gemfile.lock": "GEM\n  specs:\n    a (1)", "base.txt": "a"},
		want:   "base.txt",
	},
	{
		name:   "a package manager that is not known",
		check:  `kind = "dependency_deny", names = ["x"], paths = ["packages.list"]`,
		writes: files{"packages.list": ""},
		want:   "!",
	},
	{
		name:   "no version comes in",
		check:  `kind = "no_vulnerabilities"`,
		had:    files{"requirements.txt": "a==1"},
		writes: files{"requirements.txt": "a==1 # kept"},
	},
	{
		name:   "a new version, with no source of advisories",
		check:  `kind = "no_vulnerabilities"`,
		had:    files{"requirements.txt": "a==1"},
		writes: files{"requirements.txt": "a==2"},
		want:   "!",
	},
	{
		name:   "a new version in an included file",
		check:  `kind = "no_vulnerabilities"`,
		had:    files{"requirements.txt": "-r base.txt", "base.txt": "a==1"},
		writes: files{"base.txt": "a==2"},
		want:   "!",
	},
	{
		name:   "a file that is newly included",
		check:  `kind = "no_vulnerabilities"`,
		had:    files{"requirements.txt": "", "base.txt": "a==1"},
		writes: files{"requirements.txt": "-r base.txt"},
		want:   "!",
	},
	{
		name:   "an exact version in a manifest",
		check:  `kind = "no_vulnerabilities"`,
		writes: files{"package.json": `{"dependencies": {"a": "1.0.0"}}`},
		want:   "!",
	},
	{
		name:   "a range in a manifest, and a text that nothing includes",
		check:  `kind = "no_vulnerabilities"`,
		had:    files{"requirements.txt": "-r base.txt\n-r gone.txt", "base.txt": "a==1"},
		writes: files{"package.json": `{"dependencies": {"a": "^1.0.0"}}`, "notes.txt": "a==2"},
	},
	{
		name:   "a lock file that does not parse",
		check:  `kind = "no_vulnerabilities"`,
		writes: files{"yarn.lock": "<<<<<<< ours"},
		want:   "!",
	},
}

func TestKinds(t *testing.T) {
	for _, c := range kindCases {
		t.Run(c.name, func(t *testing.T) {
			verdict := Run(t.Context(), snapshotOf(c.had, c.writes), []config.Check{parseCheck(t, c.check)})

			if got := placesOf(verdict.Findings); got != c.want {
				t.Errorf("got findings at %q, want %q: %+v", got, c.want, verdict.Findings)
			}
		})
	}
}

func TestEveryKindIsComplete(t *testing.T) {
	docs, err := os.ReadFile("../../../../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}

	passes := map[config.CheckKind]bool{}
	refuses := map[config.CheckKind]bool{}
	for _, c := range kindCases {
		kind := parseCheck(t, c.check).Kind
		if c.want == "" {
			passes[kind] = true
		} else {
			refuses[kind] = true
		}
	}

	isGuard := func(name string) bool { return name == string(config.Guard) }
	for _, name := range slices.DeleteFunc(config.CheckKind("").Choices(), isGuard) {
		kind := config.CheckKind(name)
		if kinds[kind].run == nil || kinds[kind].perFile == 0 || kinds[kind].judges == 0 {
			t.Errorf("%s needs a row in kinds.go, with run, perFile and judges", kind)
		}
		if !passes[kind] || !refuses[kind] {
			t.Errorf("%s needs a case that passes and one that is refused in kinds_test.go", kind)
		}
		if !strings.Contains(string(docs), "`"+name+"`") {
			t.Errorf("%s is missing from docs/checks.md", kind)
		}
	}
}
