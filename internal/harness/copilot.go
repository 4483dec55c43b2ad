package harness

import (
	"fmt"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Copilot CLI sends VS Code's payloads when its events have VS Code's names, so one file serves both.
var copilot = Harness{
	Name: "copilot", Title: "Copilot",
	Trust:    "Trust the workspace, and start the belay server from VS Code's list of MCP servers. Copilot CLI finds the server only after `belay init --user`.",
	Programs: []string{"copilot"}, Signs: []string{".github/copilot-instructions.md", ".github/hooks"},
	Project: Files{
		Server: ".vscode/mcp.json", Hooks: ".github/hooks/belay.json", Skills: ".agents/skills",
		Instructions: []string{"AGENTS.md", ".github/copilot-instructions.md"},
	},
	User: func(home string) Files {
		return Files{Server: "mcp-config.json", Hooks: "hooks/belay.json", Skills: "skills", Instructions: []string{"copilot-instructions.md"}}.
			under(userDir("COPILOT_HOME", home, ".copilot"))
	},
	Server: func(file string) settings.Part {
		if filepath.Base(file) == "mcp.json" {
			return server("servers", naming("copilot"))
		}
		return server("mcpServers", `, "type": "local", "tools": ["*"]`+naming("copilot"))
	},
	Events: []Subscription{
		{"SessionStart", Start, ""},
		{"PreToolUse", BeforeTool, ""},
		{"PostToolUse", AfterTool, ""},
		{"Stop", Stop, ""},
		{"SessionEnd", End, ""},
	},
	hook: func(s Subscription, command string) settings.Part {
		return listed(s, fmt.Sprintf(`{"type": "command", "command": %q, "timeout": %d}`, command, hookSeconds))
	},
	editTool: "create_file",
	// VS Code reads the inner keys, and the CLI the outer ones.
	answer: func(e Event, a Answer) any {
		out := struct {
			claudeOutput
			Permission string    `json:"permissionDecision,omitempty"`
			Why        string    `json:"permissionDecisionReason,omitempty"`
			Context    string    `json:"additionalContext,omitempty"`
			Input      arguments `json:"modifiedArgs,omitempty"`
		}{claudeOutput: claudeAnswer(e, a, e.stamped(true))}
		if inner := out.Specific; inner != nil {
			out.Permission, out.Why, out.Context, out.Input = inner.Decision, inner.Reason, inner.Context, inner.Input
		}
		return out
	},
}
