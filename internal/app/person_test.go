package app

import (
	"testing"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// shellVariables lists what each harness sets in its agent's shell. Each must be enough by itself.
var shellVariables = map[string][]string{
	"claude":   {"CLAUDE_CODE_SESSION_ID", "CLAUDECODE", "CLAUDE_PID"},
	"codex":    {"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
	"gemini":   {"GEMINI_SESSION_ID", "GEMINI_CLI"},
	"opencode": {"OPENCODE_PID"},
	"copilot":  {"COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "COPILOT_AGENT"},
	"cursor":   {"CURSOR_CONVERSATION_ID", "CURSOR_AGENT"},
	"hermes":   {"HERMES_SESSION_ID"},
}

func callerWith(t *testing.T, variable string) workspace.Caller {
	t.Helper()
	return callerOf(t, IdentityFromEnv(func(name string) string {
		if name == variable {
			return "1"
		}
		return ""
	}))
}

func TestNoHarnessPassesForAPerson(t *testing.T) {
	actions := New().Actions
	for _, h := range harness.All() {
		if len(shellVariables[h.Name]) == 0 {
			t.Errorf("shellVariables lacks %s", h.Name)
		}

		for _, variable := range shellVariables[h.Name] {
			caller := callerWith(t, variable)
			if caller.Person || caller.Harness != h.Name {
				t.Errorf("with %s, the caller is %+v", variable, caller)
			}

			for _, a := range actions {
				err := checkCaller(&action.Call{Spec: a.Spec, Workspace: &workspace.Workspace{Caller: caller}})
				if a.PersonOnly && !fault.Is(err, fault.Refused) {
					t.Errorf("with %s, %s gives %v", variable, a.Name, err)
				}
			}
		}
	}
}

func TestAHarnessesSettingsLeaveAPersonAPerson(t *testing.T) {
	for _, variable := range []string{"COPILOT_MODEL", "COPILOT_HOME", "CODEX_HOME", "HERMES_HOME"} {
		if caller := callerWith(t, variable); !caller.Person {
			t.Errorf("with %s, the caller is %+v", variable, caller)
		}
	}
}
