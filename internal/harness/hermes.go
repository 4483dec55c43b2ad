package harness

import (
	"fmt"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Hermes has no settings in a project, and takes context only before a call to
// its model. Its on_session_end fires after each turn, so leases lapse instead.
var hermes = Harness{
	Name: "hermes", Title: "Hermes",
	Trust:    "Start Hermes in a terminal, and consent to each of Belay's hooks when it first runs.",
	Programs: []string{"hermes"}, Signs: []string{".hermes.md"},
	Project: Files{Instructions: []string{"AGENTS.md", ".hermes.md"}},
	User: func(home string) Files {
		return Files{Server: "config.yaml", Hooks: "config.yaml", Skills: "skills"}.under(userDir("HERMES_HOME", home, ".hermes"))
	},
	Server: func(string) settings.Part {
		return settings.YAML{Under: []string{"mcp_servers"}, Key: "belay", Value: "{command: belay, args: [mcp], env: {" + sessionVariable + ": hermes}}", Mark: "mcp"}
	},
	Events: []Subscription{
		{"pre_llm_call", Prompt, ""},
		{"pre_tool_call", BeforeTool, ""},
		{"post_tool_call", AfterTool, ""},
		{"pre_verify", Stop, ""},
	},
	hook: func(s Subscription, command string) settings.Part { // it runs commands without a shell
		return settings.YAML{Under: []string{"hooks", s.Event}, Value: fmt.Sprintf(`{command: "sh -c '%s'", timeout: %d}`, command, hookSeconds), Mark: anyHook}
	},
	editTool: "write_file",
	answer: func(e Event, a Answer) any {
		out := struct {
			Decision string    `json:"decision,omitempty"`
			Reason   string    `json:"reason,omitempty"`
			Context  string    `json:"context,omitempty"`
			Action   string    `json:"action,omitempty"`
			Input    arguments `json:"args,omitempty"`
		}{Context: a.Context}
		if a.Refusal != "" {
			out.Decision, out.Reason = "block", a.Refusal
		} else if out.Input = e.stamped(true); out.Input != nil {
			out.Action = "modify"
		}
		return out
	},
}
