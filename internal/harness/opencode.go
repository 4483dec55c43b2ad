package harness

import (
	_ "embed"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// opencode's hooks are JavaScript, so a plugin passes its events on.
//
//go:embed opencode.js
var opencodePlugin string

var opencode = Harness{
	Name: "opencode", Title: "opencode", Run: true,
	Trust:    "Start opencode here. It asks for no trust.",
	Programs: []string{"opencode"}, Signs: []string{".opencode", "opencode.json", "opencode.jsonc"},
	Project: Files{Server: "opencode.json", Hooks: ".opencode/plugins/belay.js", Skills: ".agents/skills", Instructions: []string{"AGENTS.md", "CLAUDE.md"}},
	User: func(home string) Files {
		return Files{Server: "opencode.json", Hooks: "plugins/belay.js", Skills: home + "/.agents/skills", Instructions: []string{"AGENTS.md", home + "/.claude/CLAUDE.md"}}.
			under(userDir("XDG_CONFIG_HOME", home, ".config") + "/opencode")
	},
	Server: func(string) settings.Part {
		return settings.JSON{Under: []string{"mcp"}, Key: "belay", Value: `{"type": "local", "command": ["belay", "mcp"]}`, Mark: `"mcp"`}
	},
	Events: []Subscription{
		{"session.created", Start, ""},
		{"tool.execute.before", BeforeTool, ""},
		{"tool.execute.after", AfterTool, ""},
		{"session.idle", Stop, ""},
		{"session.ended", End, ""},
	},
	hook: func(Subscription, string) settings.Part {
		return settings.Whole{Text: opencodePlugin, Comment: "// %s"}
	},
	editTool: "write",
	answer: func(e Event, a Answer) any {
		return struct {
			Refusal string    `json:"refusal,omitempty"`
			Context string    `json:"context,omitempty"`
			Input   arguments `json:"args,omitempty"`
		}{a.Refusal, a.Context, e.stamped(e.Tool.Kind == Belay)}
	},
}
