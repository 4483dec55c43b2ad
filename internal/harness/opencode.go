package harness

import (
	"cmp"
	_ "embed"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/harness/settings"
	"github.com/belay-dev/belay/internal/platform/fsx"
)

// opencode's hooks are JavaScript, so a plugin passes its events on.
//
//go:embed opencode.js
var opencodePlugin string

var opencode = Harness{
	Name:  "opencode",
	Title: "opencode",
	Run:   true,
	Trust: "Start opencode here. It asks for no trust.",

	Programs: []string{"opencode"},
	Signs:    []string{".opencode", "opencode.json", "opencode.jsonc"},
	Project: Files{
		Server:       "opencode.json",
		Hooks:        ".opencode/plugins/belay.js",
		Skills:       ".agents/skills",
		Instructions: []string{"AGENTS.md", "CLAUDE.md"},
	},
	Events: []Subscription{
		{Event: "session.created", Moment: Start},
		{Event: "tool.execute.before", Moment: BeforeTool},
		{Event: "tool.execute.after", Moment: AfterTool},
		{Event: "session.idle", Moment: Stop},
		{Event: "session.ended", Moment: End},
	},

	variables: []string{"OPENCODE_PID"},
	editTool:  "write",
	dialect:   opencodeDialect{},

	shellCut: Cut{Bytes: 50 << 10, Lines: 2000, Tail: 50 << 10},
	readCut:  Cut{Bytes: 50 << 10, Head: 50 << 10},
}

type opencodeDialect struct{ defaults }

func (opencodeDialect) userFiles(home string) Files {
	files := Files{
		Server:       "opencode.json",
		Hooks:        "plugins/belay.js",
		Skills:       home + "/.agents/skills",
		Instructions: []string{"AGENTS.md", home + "/.claude/CLAUDE.md"},
	}
	return files.under(userDir("XDG_CONFIG_HOME", home, ".config") + "/opencode")
}

func (opencodeDialect) serverEntry(string) settings.Part {
	return settings.JSON{
		Under: []string{"mcp"},
		Key:   "belay",
		Value: `{"type": "local", "command": ["belay", "mcp"]}`,
		Mark:  `"mcp"`,
	}
}

func (opencodeDialect) hookEntry(Subscription, string) settings.Part {
	return settings.Whole{Text: opencodePlugin, Comment: "// %s"}
}

// opencodeReply is what the plugin reads.
type opencodeReply struct {
	Refusal string    `json:"refusal,omitempty"`
	Context string    `json:"context,omitempty"`
	Input   arguments `json:"args,omitempty"`
}

func (opencodeDialect) reply(e Event, a Answer) any {
	reply := opencodeReply{Refusal: a.Refusal, Context: a.Context}
	if e.Tool.Kind == Belay { // a shell gets the stamp from the plugin, in a variable
		reply.Input = e.stampedInput()
	}
	return reply
}

func (opencodeDialect) sessionFromEnv(getenv func(string) string) (Session, rank) {
	pid := getenv("OPENCODE_PID")
	if pid == "" {
		return Session{}, noSession
	}
	return Session{Harness: opencode.Name, ID: processName(pid)}, byProcess
}

func (opencodeDialect) command(j Job) (args, env []string, err error) {
	settingsPath := filepath.Join(j.Keep, "opencode.json")
	servers := `{"mcp": {"belay": {"type": "local", "command": ` + asJSON(j.Server) + `}}}`
	if err := fsx.Save(settingsPath, []byte(servers)); err != nil {
		return nil, nil, err
	}

	args = j.commandLine("opencode", "run", "--format", "json", "--title", "Belay")
	return args, []string{"OPENCODE_CONFIG=" + settingsPath}, nil
}

func (opencodeDialect) readOutput(line []byte, r *Report) {
	var event struct {
		Type  string
		Error struct {
			Data struct {
				Message    string
				StatusCode int
				Headers    struct {
					RetryAfter string `json:"retry-after"`
				} `json:"responseHeaders"`
			}
		}
		Part struct {
			Text   string
			Tokens struct {
				Input, Output, Reasoning int
				Cache                    struct{ Read, Write int }
			}
		}
	}
	if err := decodeLeniently(line, &event); err != nil {
		return
	}

	switch event.Type {
	case "text":
		r.Answer = event.Part.Text
	case "step_finish":
		tokens := event.Part.Tokens
		r.Usage.Add(Usage{
			Input:      tokens.Input + tokens.Cache.Read + tokens.Cache.Write,
			Cached:     tokens.Cache.Read,
			Output:     tokens.Output + tokens.Reasoning,
			CacheWrite: tokens.Cache.Write,
		})
	case "error":
		r.Fault = cmp.Or(event.Error.Data.Message, event.Type)
		r.AtLimit = isStatusOfLimit(event.Error.Data.StatusCode) || AnnouncesLimit(r.Fault)
		r.ResetsAt = ParseReset(event.Error.Data.Headers.RetryAfter, time.Now())
	}
}
