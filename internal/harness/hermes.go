package harness

import (
	"fmt"

	"github.com/belay-dev/belay/internal/harness/settings"
)

// Hermes has no settings in a project, and takes context only before a call to its model. Its on_session_end fires
// after each turn, and on_session_finalize at the real end.
var hermes = Harness{
	Name:  "hermes",
	Title: "Hermes",
	Trust: "Start Hermes in a terminal, and consent to each of Belay's hooks when it first runs.",

	hooksHaveNoShell: true,

	Programs: []string{"hermes"},
	Signs:    []string{".hermes.md"},
	Project:  Files{Instructions: []string{"AGENTS.md", ".hermes.md"}},
	Events: []Subscription{
		{Event: "pre_llm_call", Moment: Prompt},
		{Event: "pre_tool_call", Moment: BeforeTool},
		{Event: "post_tool_call", Moment: AfterTool},
		{Event: "pre_verify", Moment: Stop},
		{Event: "on_session_finalize", Moment: End},
	},

	editTool:            "write_file",
	contextOnlyAtPrompt: true,
	dialect:             hermesDialect{},
}

type hermesDialect struct{ defaults }

func (hermesDialect) userFiles(home string) Files {
	files := Files{Server: "config.yaml", Hooks: "config.yaml", Skills: "skills"}
	return files.under(userDir("HERMES_HOME", home, ".hermes"))
}

func (hermesDialect) serverEntry(string) settings.Part {
	return settings.YAML{
		Under: []string{"mcp_servers"},
		Key:   "belay",
		Value: "{command: belay, args: [mcp], env: {" + sessionVariable + ": hermes}}",
		Mark:  "mcp",
	}
}

func (hermesDialect) hookEntry(s Subscription, command string) settings.Part {
	return settings.YAML{
		Under: []string{"hooks", s.Event},
		Value: fmt.Sprintf(`{command: %q, timeout: %d}`, command, hookSeconds),
		Mark:  hookMark,
	}
}

type hermesReply struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Context  string    `json:"context,omitempty"`
	Action   string    `json:"action,omitempty"`
	Input    arguments `json:"args,omitempty"`
}

func (hermesDialect) reply(e Event, a Answer) any {
	if a.Refusal != "" {
		return hermesReply{Decision: "block", Reason: a.Refusal, Context: a.Context}
	}

	input := e.stampedInput()
	if input == nil {
		return hermesReply{Context: a.Context}
	}
	return hermesReply{Context: a.Context, Action: "modify", Input: input}
}

func (hermesDialect) sessionFromEnv(getenv func(string) string) (Session, rank) {
	id := getenv("HERMES_SESSION_ID")
	if id == "" {
		return Session{}, noSession
	}
	return Session{Harness: hermes.Name, ID: id}, bySession
}
