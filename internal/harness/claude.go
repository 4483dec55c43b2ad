package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/harness/settings"
)

const claudeTools = "Read|Edit|Write|NotebookEdit|Bash|PowerShell"

// Copilot runs these hooks too, and its calls of Belay need their stamp.
const belayToolsInCopilot = "belay-.*"

var claude = Harness{
	Name:  "claude",
	Title: "Claude Code",
	Run:   true,
	Trust: "Start Claude Code at the worktree's root, trust the folder, and allow the belay server. " +
		"Both questions default to no.",

	Programs: []string{"claude"},
	Signs:    []string{".claude", "CLAUDE.md"},
	Project: Files{
		Server:       ".mcp.json",
		Hooks:        ".claude/settings.local.json",
		SharedHooks:  ".claude/settings.json",
		Skills:       ".claude/skills",
		Instructions: []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"},
	},
	AlsoRunsMainHooks: true,

	Events: []Subscription{
		{Event: "SessionStart", Moment: Start},
		{Event: "SubagentStart", Moment: Start},
		{Event: "UserPromptSubmit", Moment: Prompt},
		{Event: "PreToolUse", Moment: BeforeTool, Matcher: claudeTools + "|mcp__.*belay__.*"},
		{Event: "PostToolUse", Moment: AfterTool, Matcher: claudeTools},
		{Event: "PostToolUseFailure", Moment: AfterTool, Matcher: claudeTools},
		{Event: "Stop", Moment: Stop},
		{Event: "SubagentStop", Moment: Stop},
		{Event: "SessionEnd", Moment: End},
	},
	ask: []string{"claude", "--print", "--tools=", "--strict-mcp-config", "--no-session-persistence"},

	formerMatchers: []string{"Read|Edit|Write|NotebookEdit|Bash", "Read|Edit|Write|NotebookEdit|Bash|mcp__.*belay__.*"},

	variables:         []string{"CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR"},
	editTool:          "Write",
	moreTools:         foreignMatcher("mcp__.*__") + "|" + belayToolsInCopilot,
	tellsServerCallID: true,
	dialect:           claudeDialect{},

	shellCut: Cut{Bytes: 30000, Head: 2000}, // the rest goes to a file
}

type claudeDialect struct{}

func (claudeDialect) userFiles(home string) Files {
	files := Files{
		Server:       filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"),
		Hooks:        "settings.json",
		Skills:       "skills",
		Instructions: []string{"CLAUDE.md"},
	}
	return files.under(userDir("CLAUDE_CONFIG_DIR", home, ".claude"))
}

func (claudeDialect) serverEntry(string) settings.Part {
	return jsonServer("mcpServers", `"alwaysLoad": true`)
}

func (claudeDialect) hookEntry(s Subscription, command string) settings.Part {
	return groupedHook(s, command, hookSeconds)
}

func (claudeDialect) reply(e Event, a Answer) any {
	if e.Tool.Kind == Shell && e.IsSubagent() { // its shell has the session id of its parent
		return newClaudeReply(e, a, e.stampedInput())
	}
	return newClaudeReply(e, a, nil)
}

// claudeReply is what Claude Code and Codex read. One key more makes Codex discard it.
type claudeReply struct {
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

func newClaudeReply(e Event, a Answer, input arguments) claudeReply {
	switch {
	case a.Refusal != "" && e.Moment == Stop:
		return claudeReply{Decision: "block", Reason: a.Refusal}
	case a.Refusal != "":
		return claudeReply{Specific: &claudeDetail{Event: e.name, Decision: "deny", Reason: a.Refusal}}
	case a.Context != "" || input != nil:
		return claudeReply{Specific: &claudeDetail{Event: e.name, Context: a.Context, Input: input}}
	default:
		return claudeReply{}
	}
}

func (claudeDialect) sessionFromEnv(getenv func(string) string) (Session, rank) {
	if id := getenv("CLAUDE_CODE_SESSION_ID"); id != "" {
		return Session{Harness: claude.Name, ID: id}, bySession
	}
	if getenv("CLAUDECODE") == "" && getenv("CLAUDE_PID") == "" {
		return Session{}, noSession
	}

	process := processName(getenv("CLAUDE_PID"))
	return Session{Harness: claude.Name, ID: process, Process: process}, byProcessAlone
}

func (claudeDialect) processOfHook(getenv func(string) string) string {
	return processName(getenv("CLAUDE_PID"))
}

// otherSender knows Cursor and Copilot, which run Claude Code's hooks too. Each must stay one agent, whichever hook
// it calls.
func (claudeDialect) otherSender(p *payload) (*Harness, bool) {
	switch {
	case p.Conversation != "":
		return &cursor, true
	case p.Timestamp != nil:
		return &copilot, true
	default:
		return nil, false
	}
}

func (claudeDialect) command(j Job) (args, env []string, err error) {
	servers := `{"mcpServers": {"belay": {` + j.serverMembers(": ") + `, "alwaysLoad": true}}}`
	args = j.commandLine(
		"claude", "--print",
		"--mcp-config", servers,
		"--allowedTools", "Bash,PowerShell,mcp__belay",
		"--permission-mode", "acceptEdits",
		"--output-format", "stream-json",
		"--verbose",
	)
	return args, nil, nil
}

// claudeOutput is a line of a headless run's output.
type claudeOutput struct {
	Type, Subtype, Model, Result, Error string

	IsError   bool `json:"is_error"`
	APIStatus int  `json:"api_error_status"`
	Message   struct {
		ID      string
		Content []struct{ Text, Name string }
		Usage   struct {
			Input      int `json:"input_tokens"`
			CacheRead  int `json:"cache_read_input_tokens"`
			CacheWrite int `json:"cache_creation_input_tokens"`
			Output     int `json:"output_tokens"`
		}
	}
	RateLimit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`
	ModelUsage map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int
	}
}

func (claudeDialect) readOutput(line []byte, r *Report) {
	var event claudeOutput
	if err := decodeLeniently(line, &event); err != nil {
		return
	}

	r.Model = cmp.Or(r.Model, event.Model)
	switch event.Type {
	case "assistant": // each block of a message has a line, with the usage of the whole
		used := event.Message.Usage
		r.countMessage(event.Message.ID, Usage{
			Input:      used.Input + used.CacheRead + used.CacheWrite,
			Cached:     used.CacheRead,
			Output:     used.Output,
			CacheWrite: used.CacheWrite,
		})
		r.AtLimit = event.Error == "rate_limit"
		for _, block := range event.Message.Content {
			r.Activity = cmp.Or(block.Text, block.Name, r.Activity)
		}
	case "rate_limit_event": // it also comes well before the limit
		r.ResetsAt = time.Time{}
		if event.RateLimit.Status == "rejected" && event.RateLimit.ResetsAt > 0 {
			r.ResetsAt = time.Unix(event.RateLimit.ResetsAt, 0)
		}
	case "result":
		event.readResult(r)
	}
}

// readResult replaces an earlier result, since a later one counts all that it did.
func (event claudeOutput) readResult(r *Report) {
	var total Usage
	for _, used := range event.ModelUsage {
		total.Add(Usage{
			Input:      used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens,
			Cached:     used.CacheReadInputTokens,
			Output:     used.OutputTokens,
			CacheWrite: used.CacheCreationInputTokens,
		})
	}
	r.countTotal(total)

	r.Answer = event.Result
	r.AtLimit = event.IsError && (r.AtLimit || isStatusOfLimit(event.APIStatus) || AnnouncesLimit(event.Result))
	r.Fault = ""
	if event.IsError {
		r.Fault = cmp.Or(event.Result, event.Subtype)
	}
}
