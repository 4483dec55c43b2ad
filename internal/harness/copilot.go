package harness

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Copilot CLI sends VS Code's payloads when its events have VS Code's names, so one file serves both.
var copilot = Harness{
	Name:  "copilot",
	Title: "Copilot",
	Run:   true,
	Trust: "Start Copilot CLI here and trust the folder. " +
		"In VS Code, trust the workspace and start the belay server from its list of MCP servers.",

	windowsKey: "powershell",

	Programs: []string{"copilot"},
	Signs:    []string{".github/copilot-instructions.md", ".github/hooks"},
	Project: Files{
		Server:       ".github/mcp.json",
		EditorServer: ".vscode/mcp.json",
		Hooks:        ".github/hooks/belay.json",
		Skills:       ".agents/skills",
		Instructions: []string{"AGENTS.md", ".github/copilot-instructions.md"},
	},
	Events: []Subscription{
		{Event: "SessionStart", Moment: Start},
		{Event: "SubagentStart", Moment: Start},
		{Event: "PreToolUse", Moment: BeforeTool},
		{Event: "PostToolUse", Moment: AfterTool},
		{Event: "PostToolUseFailure", Moment: AfterTool},
		{Event: "Stop", Moment: Stop},
		{Event: "SubagentStop", Moment: Stop},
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
	if filepath.Base(filepath.Dir(file)) == ".vscode" {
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

func (copilotDialect) command(j Job) (args, env []string, err error) {
	servers := `{"mcpServers": {"belay": {` + j.serverMembers(": ") + `, "type": "local", "tools": ["*"]}}}`
	args = j.commandLine(
		"copilot",
		"--additional-mcp-config", servers,
		"--allow-all-tools",
		"--trust-folder",
		"--no-ask-user",
		"--output-format", "json",
	)
	if runtime.GOOS == "windows" {
		return args, nil, nil
	}

	// Its events count no tokens. Its traces do, one line for each call to the model, and go only to this file.
	return args, []string{"COPILOT_OTEL_FILE_EXPORTER_PATH=/dev/stdout"}, nil
}

func (copilotDialect) readOutput(line []byte, r *Report) {
	var event struct {
		Type     string
		Subagent string `json:"agentId"`
		ExitCode int
		Data     struct {
			Content, Model, Message, ErrorType string
			StatusCode                         int
		}
		Attributes struct {
			Operation  string `json:"gen_ai.operation.name"`
			Input      int    `json:"gen_ai.usage.input_tokens"`
			Cached     int    `json:"gen_ai.usage.cache_read.input_tokens"`
			CacheWrite int    `json:"gen_ai.usage.cache_creation.input_tokens"`
			Output     int    `json:"gen_ai.usage.output_tokens"`
		}
	}
	if err := decodeLeniently(line, &event); err != nil {
		return
	}
	if event.Subagent != "" {
		return
	}

	span := event.Attributes
	switch {
	case span.Operation == "chat": // the span of a whole turn counts the same tokens again
		r.Usage.Add(Usage{Input: span.Input, Cached: span.Cached, Output: span.Output, CacheWrite: span.CacheWrite})
	case event.Type == "assistant.message":
		r.Answer = event.Data.Content
		r.Model = cmp.Or(r.Model, event.Data.Model)
	case event.Type == "session.error":
		r.Fault = cmp.Or(event.Data.Message, event.Type)
		hasTypeOfLimit := event.Data.ErrorType == "rate_limit" || event.Data.ErrorType == "quota"
		r.AtLimit = hasTypeOfLimit || isStatusOfLimit(event.Data.StatusCode) || speaksOfLimit(r.Fault)
	case event.Type == "result" && event.ExitCode == 0: // it has got over any error
		r.Fault = ""
		r.AtLimit = false
	}
}
