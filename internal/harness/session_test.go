package harness

import (
	"slices"
	"strings"
	"testing"
)

// Each variable wins over all those before it.
func TestFromEnvTakesTheBestSign(t *testing.T) {
	tests := []struct{ variable, value, want string }{
		{variable: "PATH", value: "/bin", want: ":"},
		{variable: "CURSOR_AGENT", value: "1", want: "cursor:"},
		{variable: "BELAY_SESSION", value: "copilot", want: "copilot:"},
		{variable: "CLAUDE_PID", value: "p1", want: "claude:p1"},
		{variable: "OPENCODE_PID", value: "p2", want: "opencode:p2"},
		{variable: "BELAY_SESSION", value: "hermes:parent/child", want: "hermes:parent/child"},
		{variable: "HERMES_SESSION_ID", value: "h", want: "hermes:h"},
		{variable: "COPILOT_AGENT_SESSION_ID", value: "o", want: "copilot:o"},
		{variable: "CURSOR_CONVERSATION_ID", value: "u", want: "cursor:u"},
		{variable: "GEMINI_SESSION_ID", value: "g", want: "gemini:g"},
		{variable: "CLAUDE_CODE_SESSION_ID", value: "c", want: "claude:c"},
		{variable: "CODEX_SESSION_ID", value: "s", want: "codex:s"},
		{variable: "CODEX_THREAD_ID", value: "t", want: "codex:s/t"},
	}
	env := map[string]string{}
	for _, tt := range tests {
		env[tt.variable] = tt.value

		got := FromEnv(func(name string) string { return env[name] }).Stamp()

		if got != tt.want {
			t.Errorf("with %s too, the session is %q, want %q", tt.variable, got, tt.want)
		}
	}
}

func TestApartDropsEverySignOfASession(t *testing.T) {
	for _, h := range All() {
		h.dialect.sessionFromEnv(func(name string) string {
			t.Setenv(name, "leaked")
			return ""
		})
	}
	t.Setenv("OTHER", "kept")

	env := Apart()

	for _, entry := range env {
		if strings.HasSuffix(entry, "=leaked") {
			t.Errorf("a new session inherits %s; list it in its harness's variables", entry)
		}
	}
	if !slices.Contains(env, "OTHER=kept") {
		t.Error("another variable is dropped too")
	}
}
