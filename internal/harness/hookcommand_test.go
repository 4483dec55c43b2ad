package harness

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/belay-dev/belay/internal/harness/settings"
)

func hooksFile(t *testing.T, h *Harness, system, before string) string {
	t.Helper()
	file, err := settings.Add([]byte(before), h.hooksOn(system)...)
	if err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func TestHookCommandsSuitEachSystem(t *testing.T) {
	const (
		forCodex   = `"command": "belay hook codex 2>/dev/null || true", "commandWindows": "belay hook codex; exit 0",`
		forCopilot = `"command": "belay hook copilot 2>/dev/null || true", "powershell": "belay hook copilot; exit 0",`
	)
	tests := []struct {
		harness         *Harness
		unix, onWindows string
	}{
		{&claude, `"command": "belay hook claude 2>/dev/null || true",`, `"command": "belay hook claude; exit 0",`},
		{&gemini, `"command": "belay hook gemini 2>/dev/null || true",`, `"command": "belay hook gemini; exit 0",`},
		{&cursor, `"command": "belay hook cursor 2>/dev/null || true",`, `"command": "belay hook cursor; exit 0",`},
		{&hermes, `command: "sh -c 'belay hook hermes 2>/dev/null || true'",`, `command: "belay hook hermes",`},
		{&codex, forCodex, forCodex},
		{&copilot, forCopilot, forCopilot},
	}
	for _, tt := range tests {
		for system, want := range map[string]string{"linux": tt.unix, "darwin": tt.unix, windows: tt.onWindows} {
			file := hooksFile(t, tt.harness, system, "")
			if strings.Count(file, want) != len(tt.harness.hooksOn(system)) {
				t.Errorf("on %s, not each hook has %s:\n%s", system, want, file)
			}
		}
	}
}

func TestWindowsHookBlocksNothingInShWithoutBelay(t *testing.T) {
	cmd := exec.Command("/bin/sh", "-c", claude.windowsHookCommand())
	cmd.Env = []string{"PATH=" + t.TempDir()}
	if out, err := cmd.Output(); err != nil || len(out) > 0 {
		t.Errorf("it printed %q: %v", out, err)
	}
}

func TestUneditedHooksAreBroughtUpToDateInTheirPlace(t *testing.T) {
	released := func(name, matcher, timeout string) string {
		return `{"hooks": {"PostToolUse": [
			{"matcher": "` + matcher + `",
			 "hooks": [{"type": "command", "command": "belay hook ` + name + ` 2>/dev/null || true", "timeout": ` +
			timeout + `}]},
			{"matcher": "theirs"}]}}`
	}
	const formerTools = "Read|Edit|Write|NotebookEdit|Bash"
	tests := map[string]struct {
		harness              *Harness
		system, before, want string
	}{
		"a new tool":      {&claude, "linux", released("claude", formerTools, "10"), "|PowerShell"},
		"a new key":       {&codex, "linux", released("codex", "Edit|Write|Bash", "10"), "commandWindows"},
		"made on Unix":    {&claude, windows, released("claude", formerTools, "10"), "; exit 0"},
		"edited, so kept": {&claude, windows, released("claude", formerTools, "99"), `true", "timeout": 99`},
	}
	for name, tt := range tests {
		file := hooksFile(t, tt.harness, tt.system, tt.before)
		ours, _, hasTheirs := strings.Cut(file, `{"matcher": "theirs"}`)
		if !hasTheirs || !strings.Contains(ours, tt.want) || strings.Count(ours, `"matcher"`) != 1 {
			t.Errorf("%s: %s", name, file)
		}
		if again := hooksFile(t, tt.harness, "linux", file); again != file {
			t.Errorf("%s: a later init on Unix gives %s", name, again)
		}
	}
}

func TestPowerShellIsWatchedAsAShell(t *testing.T) {
	for _, s := range claude.Events {
		if s.Matcher != "" && !claude.matchesAll(s.Matcher, "PowerShell") {
			t.Errorf("%s does not match PowerShell", s.Event)
		}
	}

	e := parse(t, &claude, `{"hook_event_name": "PreToolUse", "session_id": "s", "agent_id": "sub",
		"tool_name": "PowerShell", "tool_input": {"command": "belay status"}}`)
	if e.Tool.Kind != Shell || !e.Tool.IsPowerShell || e.Tool.Text != "belay status" {
		t.Errorf("it is read as %+v", e.Tool)
	}
	if reply := e.Encode(Answer{}); !bytes.Contains(reply, []byte(sessionFlag)) {
		t.Errorf("a subagent's call is not stamped: %s", reply)
	}
}
