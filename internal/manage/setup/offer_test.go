package setup

import (
	"os"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/core/gate/guard"
	"github.com/belay-dev/belay/internal/platform/config"
)

func TestEachKindOfProjectIsRecognised(t *testing.T) {
	const script = `{"scripts": {"test": "vitest"}}`
	type files = map[string]string
	tests := []struct {
		files files
		want  string // the command, and then what it needs
	}{
		{files{"README.md": ""}, ""},
		{files{"go.mod": "", "Makefile": "test:\n"}, "go test ./..."},
		{files{"package.json": "\ufeff" + script}, "npm test node_modules"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{files{"package.json": "{", "Makefile": "test: all\n"}, "make test node_modules"},
		{
			files{
				"package.json":                  script,
				"pnpm-lock.yaml":                "",
				"a/package.json":                "",
				"a/node_modules/b/package.json": "",
			},
			"pnpm test node_modules a/node_modules",
		},
		{files{"package.json": script, "yarn.lock": "", ".pnp.cjs": ""}, "yarn test node_modules .pnp.cjs"},
		{files{"package.json": script, "bun.lock": ""}, "bun run test node_modules"},
		{files{"package.json": `{"packageManager": "pnpm@9", "scripts": {"test": "x"}}`}, "pnpm test node_modules"},
		{files{"package.json": `{"packageManager": "rm@1", "scripts": {"test": "x"}}`}, "npm test node_modules"},
		{files{"Cargo.toml": "[package]"}, "cargo test"},
		{files{"Cargo.toml": "[workspace]"}, "cargo test --workspace"},
		{files{"pyproject.toml": "[project]"}, ""},
		{files{"tests/test_a.py": ""}, "python3 -m pytest"},
		{files{"tests/test_a.py": "", "Makefile": "test:"}, "make test"},
		{files{"pytest.ini": "", "uv.lock": ""}, "uv run python -m pytest"},
		{files{"pytest.ini": "", "uv.lock": "", ".venv/bin/python": ""}, ".venv/bin/python -m pytest .venv"},
		{
			files{"pyproject.toml": "[tool.pytest.ini_options]", "poetry.lock": ""},
			"sh -c poetry install --quiet && poetry run python -m pytest",
		},
		{files{"Makefile": "all:\r\ncheck test:\r\n"}, "make test"},
		{files{"Makefile": "test := 1\ntest ::= 2\nunit-test:\n.PHONY: test\n\techo test: x\n"}, ""},
	}
	for _, tt := range tests {
		ws := wstest.New(t)
		for path, text := range tt.files {
			wstest.WriteFile(t, ws, path, text)
		}
		found := recogniseTests(t.Context(), ws.Repo, nil)
		if got := strings.Join(append(found.Command, found.Needs...), " "); got != tt.want {
			t.Errorf("%v: got %q, want %q", tt.files, got, tt.want)
		}
	}
}

func TestTheOfferRespectsTheConfig(t *testing.T) {
	tests := []struct{ name, config, want string }{
		{"no final newline", "[lease]\r\nttl = '1m'", "go test ./..."},
		{"the missions' command", "[mission]\ntest = ['make', 'check']\n", "make check"},
		{"a guard", "[[check]]\nkind = 'guard'\ncommand = ['true']\n", ""},
		{"checks in one list", "check = [{kind = 'no_deletes'}]\n", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := newCall(t)
			before := "project = '" + c.Store.Project + "'\n" + tt.config
			wstest.WriteFile(t, c.Workspace, "go.mod", "module m\n")
			wstest.WriteFile(t, c.Workspace, config.Path, before)

			if _, err := initialise(c, initInput{Harness: onlyClaude()}); err != nil {
				t.Fatal(err)
			}

			after, err := os.ReadFile(c.Repo.Path(config.Path))
			if err != nil {
				t.Fatal(err)
			}
			added, isKept := strings.CutPrefix(string(after), before)
			if !isKept || (added == "") != (tt.want == "") {
				t.Fatalf("the config is now %q", after)
			}
			if added == "" {
				return
			}

			_, suggestion, _ := strings.Cut(added, testsComment)
			settings, err := config.Parse([]byte(before + strings.ReplaceAll(suggestion, "\n# ", "\n")))
			if err != nil {
				t.Fatal(err)
			}
			program := settings.Checks[0].Program()
			if guard.Spell(program.Command) != tt.want || guard.Trusted(c.Repo, program) {
				t.Errorf("uncommented, it runs %q; want %q, and no trust", program.Command, tt.want)
			}
		})
	}
}
