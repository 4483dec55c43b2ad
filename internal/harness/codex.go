package harness

import (
	"cmp"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness/settings"
)

const (
	codexTools = "Edit|Write|Bash" // the first two stand for apply_patch
	codexEntry = `command = "belay"
args = ["mcp"]
required = true
default_tools_approval_mode = "approve"
env_vars = ["BELAY_AGENT", "BELAY_MODEL", "BELAY_DATABASE_URL", "BELAY_EMBED_KEY"]
`
)

var codex = Harness{
	Name: "codex", Title: "Codex", Run: true,
	Trust:    "Start Codex here, trust the project, and approve Belay's hooks when it asks for their review. Until then it skips them in silence.",
	Programs: []string{"codex"}, Signs: []string{".codex"},
	Ask:     []string{"codex", "exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"},
	Project: Files{Server: ".codex/config.toml", Hooks: ".codex/hooks.json", Skills: ".agents/skills", Instructions: []string{"AGENTS.md"}},
	User: func(home string) Files {
		return Files{Server: "config.toml", Hooks: "hooks.json", Skills: filepath.Join(home, ".agents", "skills"), Instructions: []string{"AGENTS.md"}}.
			under(userDir("CODEX_HOME", home, ".codex"))
	},
	Server: func(file string) settings.Part {
		if filepath.Ext(file) == ".json" { // in a plugin
			return server("mcpServers", `, "required": true, "default_tools_approval_mode": "approve", "env_vars": ["BELAY_AGENT", "BELAY_MODEL", "BELAY_DATABASE_URL", "BELAY_EMBED_KEY"]`)
		}
		return settings.TOML{Under: "mcp_servers", Key: "belay", Body: codexEntry, Mark: "mcp"}
	},
	Events: []Subscription{
		{"SessionStart", Start, ""},
		{"SubagentStart", Start, ""},
		{"UserPromptSubmit", Prompt, ""},
		{"PreToolUse", BeforeTool, codexTools},
		{"PostToolUse", AfterTool, codexTools},
		{"Stop", Stop, ""},
		{"SubagentStop", Stop, ""},
		{"SessionEnd", End, ""},
	},
	hook: func(s Subscription, command string) settings.Part {
		if s.Moment == End {
			return grouped(s, command, 3) // the most that it allows there
		}
		return grouped(s, command, hookSeconds)
	},
	editTool: "apply_patch",
	answer:   func(e Event, a Answer) any { return claudeAnswer(e, a, nil) },
	headless: func(j Job) (args, env []string, err error) {
		entry := `mcp_servers.belay={` + j.entry("=") + `, required=true, default_tools_approval_mode="approve", ` +
			`env_vars=["BELAY_ASSIGNMENT", "BELAY_DATABASE_URL", "BELAY_EMBED_KEY", "XDG_CONFIG_HOME"]}`
		return j.command("codex", "exec", "--json", "-c", `sandbox_mode="workspace-write"`, "-c", entry), nil, nil
	},
	hear: hearCodex,
}

func hearCodex(line []byte, r *Report) {
	var e struct {
		Type  string
		Item  struct{ Type, Text string }
		Error struct{ Message string }
		Usage struct {
			Input  int `json:"input_tokens"`
			Cached int `json:"cached_input_tokens"`
			Output int `json:"output_tokens"`
		}
	}
	switch {
	case lenient(line, &e) != nil:
	case e.Item.Type == "agent_message":
		r.Answer = e.Item.Text
	case e.Type == "turn.completed":
		r.Usage = Usage(e.Usage)
	case e.Type == "turn.failed":
		r.Fault = cmp.Or(e.Error.Message, e.Type)
	}
}

// Codex returns the session of a Codex thread, given the threads above it.
func Codex(thread string, above ...string) Session {
	s := Session{Harness: "codex", ID: cmp.Or(append([]string{thread}, above...)...)}
	for _, id := range above {
		if id != "" && id != s.ID {
			s.Ancestors = append(s.Ancestors, id)
		}
	}
	return s
}
