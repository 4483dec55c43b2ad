package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/belay-dev/belay/internal/platform/schema"
)

func mustParse(t *testing.T, file string) Config {
	t.Helper()
	settings, err := Parse([]byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "[lease]\nttl = \"48h\"\n[dispatch]\nparallel = 2\n[[check]]\nkind = \"path_deny\"\npaths = [\"x\"]\n"
	want := mustParse(t, clean)
	if want.Lease.TTL != 48*time.Hour || want.Lease.ClaimTTL != 30*time.Minute {
		t.Fatalf("the clean file gives %+v", want.Lease)
	}

	tests := map[string]string{
		"a BOM":            "\ufeff" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"no final newline": strings.TrimSpace(clean),
		"tabs":             strings.ReplaceAll(clean, " ", "\t"),
		"loose spelling":   "[Lease]\nTTL = '2 days'\n[dispatch]\nparallel = '2'\n[check]\nkind = 'Path-Deny'\npaths = 'x'",
	}
	for name, file := range tests {
		t.Run(name, func(t *testing.T) {
			got := mustParse(t, file)
			got.Sum = want.Sum
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestParseNamesTheFault(t *testing.T) {
	tests := []struct{ name, file, want string }{
		{name: "curly quotes", file: "project = “a”", want: "needs plain quotes for the curly ones"},
		{name: "the line", file: "\nproject\u00a0= 'a'", want: "line 2: "},
		{name: "a no-break space", file: "project\u00a0= 'a'", want: `\u00a0= 'a'", and it has a no-break space`},
		{name: "a misspelled table", file: "[leas]", want: "did you mean lease?"},
		{name: "a short ref", file: "sync.ref = 'log'", want: "sync.ref: must be a full name"},
		{name: "a long deadline", file: "sync.deadline = '6s'", want: "sync.deadline: is over 5s"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { wantFault(t, tt.file, tt.want) })
	}
}

func wantFault(t *testing.T, file, want string) {
	t.Helper()
	_, err := Parse([]byte(file))
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want an error with %q", file, err, want)
	}
}

func TestFaultyChecks(t *testing.T) {
	tests := map[string]string{
		`kind = "path_deny"`:                                 "a path_deny check needs paths",
		`kind = "path_deny", paths = []`:                     "a path_deny check needs paths",
		`kind = "glob_count", paths = "a"`:                   "a glob_count check needs min or max",
		`kind = "glob_count", paths = "a", min = 2, max = 1`: "check[0].min: is above max",
		`kind = "parses", min = 1`:                           "means nothing to a parses check, which takes paths, format",
		`kind = "parses", except = "!a"`:                     "cannot be negated",
		`kind = "regex_absent", paths = "a", pattern = "("`:  "missing closing ): `(`",
		`kind = "guard", command = ["go test"]`:              "is read by no shell",
		`kind = "guard", command = ["x"], needs = "a/.git"`:  "takes plain paths",
	}
	for check, want := range tests {
		wantFault(t, "check = [{"+check+"}]", want)
	}
}

func TestEveryFieldOfACheckBelongsToAKind(t *testing.T) {
	fields := schema.For[Check]()
	used := map[string]bool{}
	for _, name := range commonFields {
		used[name] = true
	}

	for kind, its := range fieldsByKind {
		for _, name := range its.all() {
			used[name] = true
			if _, ok := fields.Field(name); !ok {
				t.Errorf("%s takes %s, which Check lacks", kind, name)
			}
		}
	}
	for _, name := range fields.Names() {
		if !used[name] {
			t.Errorf("no kind takes %s", name)
		}
	}
}

func TestFaultyWorkers(t *testing.T) {
	tests := map[string]string{
		`name = "a b", harness = "codex"`:                "may hold only letters",
		`name = "FIRST", harness = "codex"`:              "is that of an earlier worker",
		`name = "a"`:                                     "needs a harness or a command",
		`name = "a", harness = "codex", command = ["x"]`: "and not both",
		`name = "a", command = ["x"], args = ["y"]`:      "go with a harness",
		`name = "a", harness = "codex", model = "-x"`:    "cannot start with a dash",
		`name = "a", harness = "codex", env = ["HOME"]`:  "takes NAME=VALUE",
	}
	for worker, want := range tests {
		wantFault(t, `worker = [{name = "first", harness = "claude"}, {`+worker+"}]", want)
	}
}

func TestProgramsAreAllThatNeedsTrust(t *testing.T) {
	settings := mustParse(t, `
		check = [{kind = "no_deletes"}, {kind = "guard", command = ["lint"]}]
		mission.test = ["go", "test"]
		worker = [{name = "plain", harness = "codex"}, {name = "tuned", harness = "codex", args = ["-x"]}]`)

	want := []Program{
		{Name: "guard", Command: []string{"lint"}},
		{Name: "test", Command: []string{"go", "test"}},
		{Name: "tuned", Command: []string{"codex", "-x"}},
	}
	if got := settings.Programs(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestVariablesWinOverTheUsersFile(t *testing.T) {
	home := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("BELAY_EMBED_URL", "")
	t.Setenv("BELAY_EMBED_MODEL", "variable")
	if err := os.Mkdir(filepath.Join(home, "belay"), 0o700); err != nil {
		t.Fatal(err)
	}
	file := []byte("embeddings = {url = 'file', model = 'file'}")
	if err := os.WriteFile(filepath.Join(home, "belay", "config.toml"), file, 0o600); err != nil {
		t.Fatal(err)
	}

	user, err := LoadUser()

	if err != nil || user.Embeddings.URL != "file" || user.Embeddings.Model != "variable" {
		t.Errorf("got %+v, %v", user.Embeddings, err)
	}
}
