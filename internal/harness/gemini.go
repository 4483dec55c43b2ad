package harness

import "github.com/belay-dev/belay/internal/harness/settings"

const geminiTools = "read_file|write_file|replace|run_shell_command"

var gemini = Harness{
	Name: "gemini", Title: "Gemini CLI", Run: true,
	Trust:    "Start Gemini CLI here and trust the folder. With --skip-trust it runs neither the server nor the hooks.",
	Programs: []string{"gemini"}, Signs: []string{".gemini", "GEMINI.md"},
	Ask:     []string{"gemini", "--prompt", "Answer as the text above asks."},
	Project: Files{Server: ".gemini/settings.json", Hooks: ".gemini/settings.json", Skills: ".agents/skills", Instructions: []string{"GEMINI.md"}},
	User: func(home string) Files {
		return Files{Server: "settings.json", Hooks: "settings.json", Skills: "../.agents/skills", Instructions: []string{"GEMINI.md"}}.
			under(userDir("GEMINI_CLI_HOME", home, "") + "/.gemini")
	},
	Server: func(string) settings.Part { return server("mcpServers", `, "trust": true`) },
	Events: []Subscription{
		{"SessionStart", Start, ""},
		{"BeforeAgent", Prompt, ""},
		{"BeforeTool", BeforeTool, geminiTools + "|mcp_belay_.*"},
		{"AfterTool", AfterTool, geminiTools},
		{"AfterAgent", Stop, ""},
		{"SessionEnd", End, ""},
	},
	hook:     func(s Subscription, command string) settings.Part { return grouped(s, command, hookSeconds*1000) },
	editTool: "write_file",
	answer: func(e Event, a Answer) any {
		type detail struct {
			Event   string    `json:"hookEventName"`
			Context string    `json:"additionalContext,omitempty"`
			Input   arguments `json:"tool_input,omitempty"`
		}
		var out struct {
			Decision string  `json:"decision,omitempty"`
			Reason   string  `json:"reason,omitempty"`
			Specific *detail `json:"hookSpecificOutput,omitempty"`
		}
		if input := e.stamped(true); a.Refusal != "" {
			out.Decision, out.Reason = "deny", a.Refusal
		} else if a.Context != "" || input != nil {
			out.Specific = &detail{e.name, a.Context, input}
		}
		return out
	},
}
