package harness

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness/settings"
)

const claudeTools = "Read|Edit|Write|NotebookEdit|Bash"

var claude = Harness{
	Name: "claude", Title: "Claude Code", Run: true,
	Trust:    "Start Claude Code at the worktree's root, trust the folder, and allow the belay server. Both questions default to no.",
	Programs: []string{"claude"}, Signs: []string{".claude", "CLAUDE.md"},
	Ask: []string{"claude", "--print", "--tools=", "--strict-mcp-config", "--no-session-persistence"},
	Project: Files{
		Server: ".mcp.json", Hooks: ".claude/settings.local.json", SharedHooks: ".claude/settings.json",
		Skills: ".claude/skills", Instructions: []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"},
	},
	User: func(home string) Files {
		return Files{
			Server: filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), Hooks: "settings.json",
			Skills: "skills", Instructions: []string{"CLAUDE.md"},
		}.under(userDir("CLAUDE_CONFIG_DIR", home, ".claude"))
	},
	Server: func(string) settings.Part { return server("mcpServers", `, "alwaysLoad": true`) },
	Events: []Subscription{
		{"SessionStart", Start, ""},
		{"SubagentStart", Start, ""},
		{"UserPromptSubmit", Prompt, ""},
		{"PreToolUse", BeforeTool, claudeTools + "|mcp__.*belay__.*"},
		{"PostToolUse", AfterTool, claudeTools},
		{"PostToolUseFailure", AfterTool, claudeTools},
		{"Stop", Stop, ""},
		{"SubagentStop", Stop, ""},
		{"SessionEnd", End, ""},
	},
	hook:     func(s Subscription, command string) settings.Part { return grouped(s, command, hookSeconds) },
	editTool: "Write",
	answer: func(e Event, a Answer) any {
		return claudeAnswer(e, a, e.stamped(e.Tool.Kind == Shell && e.IsSubagent()))
	},
	headless: func(j Job) (args, env []string, err error) {
		return j.command("claude", "--print", "--mcp-config", `{"mcpServers": {"belay": {`+j.entry(": ")+`, "alwaysLoad": true}}}`,
			"--allowedTools", "Bash,mcp__belay", "--permission-mode", "acceptEdits", "--output-format", "stream-json", "--verbose"), nil, nil
	},
	hear: hearClaude,
}

func hearClaude(line []byte, r *Report) {
	var e struct {
		Type, Model, Result, Subtype string
		IsError                      bool `json:"is_error"`
		ModelUsage                   map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int }
	}
	if lenient(line, &e) != nil {
		return
	}
	if r.Model = cmp.Or(r.Model, e.Model); e.Type != "result" {
		return
	}
	r.Usage, r.Answer, r.Fault = Usage{}, e.Result, "" // a later result counts all that an earlier one did
	for _, u := range e.ModelUsage {
		r.Usage.Add(Usage{u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, u.CacheReadInputTokens, u.OutputTokens})
	}
	if e.IsError {
		r.Fault = cmp.Or(e.Result, e.Subtype)
	}
}

// claudeOutput is what Claude Code and Codex read. One key more makes Codex discard it.
type claudeOutput struct {
	Decision string        `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Specific *claudeDetail `json:"hookSpecificOutput,omitempty"`
}

type claudeDetail struct {
	Event    string    `json:"hookEventName"`
	Decision string    `json:"permissionDecision,omitempty"`
	Reason   string    `json:"permissionDecisionReason,omitempty"`
	Context  string    `json:"additionalContext,omitempty"`
	Input    arguments `json:"updatedInput,omitempty"`
}

func claudeAnswer(e Event, a Answer, input arguments) (out claudeOutput) {
	switch {
	case a.Refusal != "" && e.Moment == Stop:
		out.Decision, out.Reason = "block", a.Refusal
	case a.Refusal != "":
		out.Specific = &claudeDetail{Event: e.name, Decision: "deny", Reason: a.Refusal}
	case a.Context != "" || input != nil:
		out.Specific = &claudeDetail{Event: e.name, Context: a.Context, Input: input}
	}
	return out
}
