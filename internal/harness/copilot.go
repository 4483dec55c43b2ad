package harness

import (
	"fmt"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Copilot CLI sends VS Code's payloads when its events have VS Code's names, so one file serves both.
var copilot = Harness{
	Name:  "copilot",
	Title: "Copilot",
	Trust: "Trust the workspace, and start the belay server from VS Code's list of MCP servers. " +
		"Copilot CLI finds the server only after `belay init --user`.",

	windowsKey: "powershell",

	Programs: []string{"copilot"},
	Signs:    []string{".github/copilot-instructions.md", ".github/hooks"},
	Project: Files{
		Server:       ".vscode/mcp.json",
		Hooks:        ".github/hooks/belay.json",
		Skills:       ".agents/skills",
		Instructions: []string{"AGENTS.md", ".github/copilot-instructions.md"},
	},
	Events: []Subscription{
		{Event: "SessionStart", Moment: Start},
		{Event: "PreToolUse", Moment: BeforeTool},
		{Event: "PostToolUse", Moment: AfterTool},
		{Event: "Stop", Moment: Stop},
		{Event: "SessionEnd", Moment: End},
	},

	variables: []string{"COPILOT_CLI", "COPILOT_AGENT"},
	editTool:  "create_file",
	dialect:   copilotDialect{},
}

type copilotDialect struct{ defaults }

func (copilotDialect) userFiles(home string) Files {
	files := Files{
		Server:       "mcp-config.json",
		Hooks:        "hooks/belay.json",
		Skills:       "skills",
		Instructions: []string{"copilot-instructions.md"},
	}
	return files.under(userDir("COPILOT_HOME", home, ".copilot"))
}

func (copilotDialect) serverEntry(file string) settings.Part {
	if filepath.Base(file) == "mcp.json" { // VS Code's
		return jsonServer("servers", envNaming(copilot.Name))
	}
	return jsonServer("mcpServers", `"type": "local"`, `"tools": ["*"]`, envNaming(copilot.Name))
}

func (copilotDialect) hookEntry(s Subscription, command string) settings.Part {
	return listedHook(s, fmt.Sprintf(`{"type": "command", "command": %q, "timeout": %d}`, command, hookSeconds))
}

// copilotReply says everything twice: VS Code reads the keys of Claude Code, and the CLI the others.
type copilotReply struct {
	claudeReply
	Permission       string    `json:"permissionDecision,omitempty"`
	PermissionReason string    `json:"permissionDecisionReason,omitempty"`
	Context          string    `json:"additionalContext,omitempty"`
	Input            arguments `json:"modifiedArgs,omitempty"`
}

func (copilotDialect) reply(e Event, a Answer) any {
	forVSCode := newClaudeReply(e, a, e.stampedInput())
	detail := forVSCode.Specific
	if detail == nil {
		return forVSCode
	}

	return copilotReply{
		claudeReply:      forVSCode,
		Permission:       detail.Decision,
		PermissionReason: detail.Reason,
		Context:          detail.Context,
		Input:            detail.Input,
	}
}

// sessionFromEnv knows the CLI, and VS Code, whose agent's terminal has only COPILOT_AGENT.
func (copilotDialect) sessionFromEnv(getenv func(string) string) (Session, rank) {
	if id := getenv("COPILOT_AGENT_SESSION_ID"); id != "" {
		return Session{Harness: copilot.Name, ID: id}, bySession
	}
	if getenv("COPILOT_CLI") == "" && getenv("COPILOT_AGENT") == "" {
		return Session{}, noSession
	}
	return Session{Harness: copilot.Name}, byMarker
}
