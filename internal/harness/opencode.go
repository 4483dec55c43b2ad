package harness

import (
	"cmp"
	_ "embed"
	"path/filepath"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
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
	headless: func(j Job) (args, env []string, err error) {
		name := filepath.Join(j.Keep, "opencode.json")
		err = fsx.Save(name, []byte(`{"mcp": {"belay": {"type": "local", "command": `+spell(j.Server)+`}}}`))
		return j.command("opencode", "run", "--format", "json", "--title", "Belay"), []string{"OPENCODE_CONFIG=" + name}, err
	},
	hear: hearOpencode,
}

func hearOpencode(line []byte, r *Report) {
	var e struct {
		Type  string
		Error struct{ Data struct{ Message string } }
		Part  struct {
			Text   string
			Tokens struct {
				Input, Output, Reasoning int
				Cache                    struct{ Read, Write int }
			}
		}
	}
	switch err, t := lenient(line, &e), &e.Part.Tokens; {
	case err != nil:
	case e.Type == "text":
		r.Answer = e.Part.Text
	case e.Type == "step_finish":
		r.Usage.Add(Usage{t.Input + t.Cache.Read + t.Cache.Write, t.Cache.Read, t.Output + t.Reasoning})
	case e.Type == "error":
		r.Fault = cmp.Or(e.Error.Data.Message, e.Type)
	}
}
