package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace/wstest"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

const localSettings = ".claude/settings.local.json"

func newCall(t *testing.T) *action.Call {
	t.Helper()
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, "")
	}
	return &action.Call{Ctx: t.Context(), Workspace: wstest.New(t)}
}

func onlyClaude() []harness.Name { return []harness.Name{"claude"} }

func TestWhereTheHooksGo(t *testing.T) {
	tests := []struct {
		name            string
		shared, tracked bool
		want            string // from the worktree's root, or from the home folder with ~
		isExcluded      bool
	}{
		{name: "out of commits", want: localSettings, isExcluded: true},
		{name: "shared", shared: true, want: ".claude/settings.json"},
		{name: "not into a tracked file", tracked: true, want: "~/.claude/settings.json"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c := newCall(t)
			if tt.tracked {
				wstest.WriteFile(t, c.Workspace, localSettings, "{}\n")
				wstest.Git(t, c.Workspace, "add", "--force", localSettings)
			}

			p, _, err := planInit(
				c.Ctx,
				c.Workspace,
				initInput{Harness: onlyClaude(), Shared: tt.shared},
				config.Program{},
			)
			if err != nil {
				t.Fatal(err)
			}

			claude := harness.Find("claude")
			var withHooks []string
			isExcluded := false
			for _, f := range p.files {
				if strings.Contains(string(f.data), "PreToolUse") {
					withHooks = append(withHooks, strings.Replace(f.shown, os.Getenv("HOME"), "~", 1))
				}
				if f.name == gitExcludeFile(c.Repo) {
					isExcluded = strings.Contains(string(f.data), claude.Project.Hooks)
				}
			}
			if len(withHooks) != 1 || withHooks[0] != tt.want || isExcluded != tt.isExcluded {
				t.Errorf("hooks in %q, excluded = %v; want %q, %v", withHooks, isExcluded, tt.want, tt.isExcluded)
			}
		})
	}
}

func TestUninstallGivesTheBytesBack(t *testing.T) {
	c := newCall(t)
	originals := map[string]string{
		localSettings: `{"hooks": {"Stop": []}}`,
		".mcp.json":   "{\r\n\t// mine\r\n\t\"mcpServers\": {}\r\n}",
		"CLAUDE.md":   "",
	}
	for path, content := range originals {
		wstest.WriteFile(t, c.Workspace, path, content)
	}

	if _, err := initialise(c, initInput{Harness: onlyClaude()}); err != nil {
		t.Fatal(err)
	}
	if !fileHas(c.Repo.Path("CLAUDE.md"), instructions) {
		t.Fatal("init added no instructions")
	}
	if _, err := uninstall(c, uninstallInput{Harness: onlyClaude()}); err != nil {
		t.Fatal(err)
	}

	for path, want := range originals {
		got, err := os.ReadFile(c.Repo.Path(path))
		if err != nil || string(got) != want {
			t.Errorf("%s = %q, %v; want %q", path, got, err, want)
		}
	}
	if fsx.Exists(c.Repo.Path(".claude/skills")) {
		t.Error("the folder of skills stayed")
	}
}

func TestOneFaultyFileStopsAllWrites(t *testing.T) {
	c := newCall(t)
	wstest.WriteFile(t, c.Workspace, localSettings, "{")

	_, err := initialise(c, initInput{Harness: onlyClaude()})

	if !fault.Is(err, fault.Invalid) {
		t.Errorf("error = %v", err)
	}
	if fsx.Exists(c.Repo.Path(".mcp.json")) {
		t.Error("another file was written")
	}
}

func TestIsRedirected(t *testing.T) {
	p := &plan{repo: git.Repo{Root: "/repo", CommonDir: "/repo/.git"}}
	tests := []struct {
		name, file, resolved string
		want                 bool
	}{
		{name: "within the worktree", file: "/repo/CLAUDE.md", resolved: "/repo/AGENTS.md"},
		{name: "out of the worktree", file: "/repo/CLAUDE.md", resolved: "/home/ada/.profile", want: true},
		{name: "into .git", file: "/repo/CLAUDE.md", resolved: "/repo/.git/config", want: true},
		{name: "a file of .git", file: "/repo/.git/info/exclude", resolved: "/repo/.git/info/exclude"},
		{name: "the user's own link", file: "/home/ada/.claude.json", resolved: "/dotfiles/claude.json"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := p.isRedirected(tt.file, tt.resolved); got != tt.want {
				t.Errorf("got %v, want %v", got, tt.want)
			}
		})
	}
}

func TestInstructionFile(t *testing.T) {
	tests := []struct {
		name    string
		present []string
		want    string
	}{
		{name: "none yet", want: "CLAUDE.md"},
		{name: "the one that it reads", present: []string{"AGENTS.md"}, want: "AGENTS.md"},
		{name: "the first of two", present: []string{"AGENTS.md", ".claude/CLAUDE.md"}, want: ".claude/CLAUDE.md"},
		{name: "not one that it ignores", present: []string{"AGENTS.md", "CLAUDE.local.md"}, want: "CLAUDE.md"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			root := t.TempDir()
			for _, path := range tt.present {
				if err := fsx.Save(filepath.Join(root, path), nil); err != nil {
					t.Fatal(err)
				}
			}

			got := instructionFile(harness.Find("claude").In(root))
			if got != filepath.Join(root, tt.want) {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestDoctorRunsNoCommandThatCameWithTheRepository(t *testing.T) {
	c := newCall(t)
	wstest.WriteFile(t, c.Workspace, "tracked.json", "{}")
	wstest.Git(t, c.Workspace, "add", "tracked.json")

	dir := filepath.Join(t.TempDir(), "linked")
	wstest.Git(t, c.Workspace, "commit", "--quiet", "--message=Settings")
	wstest.Git(t, c.Workspace, "worktree", "add", "--quiet", dir)
	linked, err := git.Find(dir)
	if err != nil {
		t.Fatal(err)
	}

	tests := []struct {
		name, file, command string
		want                bool
	}{
		{name: "tracked, as init writes it", file: "tracked.json", command: "belay mcp", want: true},
		{name: "tracked, and another", file: "tracked.json", command: "./server mcp"},
		{name: "not tracked", file: "own.json", command: "./server mcp", want: true},
		{name: "outside the worktree", file: "../own.json", command: "./server mcp", want: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			command := configuredCommand{words: strings.Fields(tt.command), file: filepath.Join(c.Repo.Root, tt.file)}
			for _, from := range []git.Repo{c.Repo, linked} {
				if got := mayRun(c.Ctx, from, command, []string{"belay", "mcp"}); got != tt.want {
					t.Errorf("from %s: got %v, want %v", from.Worktree, got, tt.want)
				}
			}
		})
	}
}

func TestUnitsQuoteTheirCommands(t *testing.T) {
	command := []string{"/opt/$v/belay", "-C", "/a b/100%/$x/<&>"}
	tests := []struct {
		name string
		unit unit
		want string
	}{
		{
			name: "systemd",
			unit: systemdUnit("/home/ada", "belay", command),
			want: `ExecStart="/opt/$v/belay" "-C" "/a b/100%%/$$x/<&>"`,
		},
		{
			name: "launchd",
			unit: launchdUnit("/home/ada", "belay", command),
			want: "<string>/a b/100%/$x/&lt;&amp;&gt;</string></array>",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if !strings.Contains(tt.unit.content, tt.want) {
				t.Errorf("%s\nlacks %s", tt.unit.content, tt.want)
			}
		})
	}
}
