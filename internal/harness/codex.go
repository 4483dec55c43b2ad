package harness

import (
	"cmp"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness/settings"
)

const codexTools = "Edit|Write|Bash" // the first two stand for apply_patch

var codex = Harness{
	Name:  "codex",
	Title: "Codex",
	Run:   true,
	Trust: "Start Codex here, trust the project, and approve Belay's hooks when it asks for their review. " +
		"Until then it skips them in silence.",

	Programs: []string{"codex"},
	Signs:    []string{".codex"},
	Project: Files{
		Server:       ".codex/config.toml",
		Hooks:        ".codex/hooks.json",
		Skills:       ".agents/skills",
		Instructions: []string{"AGENTS.md"},
	},
	Events: []Subscription{
		{Event: "SessionStart", Moment: Start},
		{Event: "SubagentStart", Moment: Start},
		{Event: "UserPromptSubmit", Moment: Prompt},
		{Event: "PreToolUse", Moment: BeforeTool, Matcher: codexTools},
		{Event: "PostToolUse", Moment: AfterTool, Matcher: codexTools},
		{Event: "Stop", Moment: Stop},
		{Event: "SubagentStop", Moment: Stop},
		{Event: "SessionEnd", Moment: End},
	},
	HooksInMainWorktree: true,
	windowsKey:          "commandWindows", // on Unix it is no part of what a user approves

	ask: []string{"codex", "exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"},

	variables:      []string{"CODEX_THREAD_ID"},
	editTool:       "apply_patch",
	moreTools:      foreignMatcher("mcp__.*__"),
	editsByPatch:   true,
	commandsLinger: true,
	dialect:        codexDialect{},

	shellCut: Cut{Bytes: 40000, Head: 20000, Tail: 20000}, // 10,000 tokens
}

type codexDialect struct{ defaults }

func (codexDialect) userFiles(home string) Files {
	files := Files{
		Server:       "config.toml",
		Hooks:        "hooks.json",
		Skills:       filepath.Join(home, ".agents", "skills"),
		Instructions: []string{"AGENTS.md"},
	}
	return files.under(userDir("CODEX_HOME", home, ".codex"))
}

func (codexDialect) serverEntry(file string) settings.Part {
	const passedOn = `["BELAY_AGENT", "BELAY_MODEL", "BELAY_DATABASE_URL", "BELAY_EMBED_KEY"]`

	if filepath.Ext(file) == ".json" { // in a plugin
		return jsonServer("mcpServers",
			`"required": true`,
			`"default_tools_approval_mode": "approve"`,
			`"env_vars": `+passedOn,
		)
	}

	const table = `command = "belay"
args = ["mcp"]
required = true
default_tools_approval_mode = "approve"
env_vars = ` + passedOn + "\n"
	return settings.TOML{Under: "mcp_servers", Key: "belay", Body: table, Mark: "mcp"}
}

func (codexDialect) hookEntry(s Subscription, command string) settings.Part {
	const mostSecondsAtEnd = 3 // that Codex allows
	if s.Moment == End {
		return groupedHook(s, command, mostSecondsAtEnd)
	}
	return groupedHook(s, command, hookSeconds)
}

func (codexDialect) reply(e Event, a Answer) any { return newClaudeReply(e, a, nil) }

func (codexDialect) sessionFromEnv(getenv func(string) string) (Session, rank) {
	thread := getenv("CODEX_THREAD_ID")
	session := getenv("CODEX_SESSION_ID")
	if thread == "" && session == "" {
		return Session{}, noSession
	}
	return Codex(thread, session), byThread
}

// Codex returns the session of a Codex thread, given the threads above it. Any of them may be empty.
func Codex(thread string, above ...string) Session {
	session := Session{Harness: codex.Name, ID: cmp.Or(thread, cmp.Or(above...))}
	for _, id := range above {
		if id != "" && id != session.ID {
			session.Ancestors = append(session.Ancestors, id)
		}
	}
	return session
}

func (codexDialect) command(j Job) (args, env []string, err error) {
	server := `mcp_servers.belay={` + j.serverMembers(
		"=",
	) + `, required=true, default_tools_approval_mode="approve", ` +
		`env_vars=["BELAY_ASSIGNMENT", "BELAY_DATABASE_URL", "BELAY_EMBED_KEY", "XDG_CONFIG_HOME"]}`
	words := append([]string{"codex", "exec", "--json", "-c", server}, codexSandbox(j)...)
	return j.commandLine(words...), nil, nil
}

func (codexDialect) readOutput(line []byte, r *Report) {
	var event struct {
		Type  string
		Item  struct{ Type, Text string }
		Error struct{ Message string }
		Usage codexUsage

		Thread string `json:"thread_id"`
	}
	if err := decodeLeniently(line, &event); err != nil {
		return
	}

	switch {
	case event.Type == "thread.started":
		r.Session = event.Thread
	case event.Item.Type == "agent_message":
		r.Answer = event.Item.Text
	case event.Type == "turn.completed":
		r.countTotal(event.Usage.usage())
	case event.Type == "turn.failed":
		r.Fault = cmp.Or(event.Error.Message, event.Type)
		r.AtLimit = speaksOfLimit(event.Error.Message)
	}
}

type codexUsage struct {
	Input      int `json:"input_tokens"`
	Cached     int `json:"cached_input_tokens"`
	CacheWrite int `json:"cache_write_input_tokens"`
	Output     int `json:"output_tokens"`
	Reasoning  int `json:"reasoning_output_tokens"`
}

// usage counts each token once. The cache's are part of the input, and reasoning is part of the output, so they add
// only what a provider has left out of those.
func (u codexUsage) usage() Usage {
	return Usage{
		Input:      max(u.Input, addCounts(u.Cached, u.CacheWrite)),
		Cached:     u.Cached,
		Output:     max(u.Output, u.Reasoning),
		CacheWrite: u.CacheWrite,
	}
}
