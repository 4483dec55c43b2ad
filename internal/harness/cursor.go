package harness

import (
	"fmt"

	"github.com/belay-dev/belay/internal/harness/settings"
)

var cursor = Harness{
	Name: "cursor", Title: "Cursor",
	Trust:    "Trust the workspace in Cursor, and enable the belay server in its MCP settings.",
	Programs: []string{"cursor", "cursor-agent"}, Signs: []string{".cursor"},
	Project: Files{Server: ".cursor/mcp.json", Hooks: ".cursor/hooks.json", Skills: ".agents/skills", Instructions: []string{"AGENTS.md"}},
	User: func(home string) Files {
		return Files{Server: "mcp.json", Hooks: "hooks.json", Skills: "skills"}.under(home + "/.cursor")
	},
	Server: func(string) settings.Part { return server("mcpServers", naming("cursor")) },
	Events: []Subscription{
		{"sessionStart", Start, ""},
		{"preToolUse", BeforeTool, ""},
		{"postToolUse", AfterTool, ""},
		{"postToolUseFailure", AfterTool, ""},
		{"stop", Stop, ""},
		{"sessionEnd", End, ""},
	},
	hook: func(s Subscription, command string) settings.Part {
		return listed(s, fmt.Sprintf(`{"command": %q, "timeout": %d}`, command, hookSeconds))
	},
	editTool: "Write",
	answer: func(e Event, a Answer) any {
		out := struct {
			Permission string    `json:"permission,omitempty"`
			ToAgent    string    `json:"agent_message,omitempty"`
			FollowUp   string    `json:"followup_message,omitempty"`
			Context    string    `json:"additional_context,omitempty"`
			Input      arguments `json:"updated_input,omitempty"`
		}{Context: a.Context}
		switch {
		case a.Refusal == "":
			out.Input = e.stamped(true)
		case e.Moment == Stop:
			out.FollowUp = a.Refusal
		default:
			out.Permission, out.ToAgent = "deny", a.Refusal
		}
		return out
	},
}

// listed writes a hook in the form that Cursor and Copilot share.
func listed(s Subscription, hook string) settings.Part {
	return settings.JSON{Under: []string{"hooks", s.Event}, Value: hook, Mark: anyHook, Start: "{\n  \"version\": 1\n}"}
}
