package harness

import (
	"fmt"

	"github.com/belay-dev/belay/internal/harness/settings"
)

var cursor = Harness{
	Name:  "cursor",
	Title: "Cursor",
	Trust: "Trust the workspace in Cursor, and enable the belay server in its MCP settings.",

	Programs: []string{"cursor", "cursor-agent"},
	Signs:    []string{".cursor"},
	Project: Files{
		Server:       ".cursor/mcp.json",
		Hooks:        ".cursor/hooks.json",
		Skills:       ".agents/skills",
		Instructions: []string{"AGENTS.md"},
	},
	Events: []Subscription{
		{Event: "sessionStart", Moment: Start},
		{Event: "subagentStart", Moment: Start},
		{Event: "preToolUse", Moment: BeforeTool},
		{Event: "postToolUse", Moment: AfterTool},
		{Event: "postToolUseFailure", Moment: AfterTool},
		{Event: "stop", Moment: Stop},
		{Event: "subagentStop", Moment: Stop},
		{Event: "sessionEnd", Moment: End},
	},

	variables: []string{"CURSOR_AGENT", "CURSOR_CONVERSATION_ID"},
	editTool:  "Write",
	dialect:   cursorDialect{},
}

type cursorDialect struct{ defaults }

func (cursorDialect) userFiles(home string) Files {
	files := Files{Server: "mcp.json", Hooks: "hooks.json", Skills: "skills"}
	return files.under(home + "/.cursor")
}

func (cursorDialect) serverEntry(string) settings.Part {
	return jsonServer("mcpServers", envNaming(cursor.Name))
}

func (cursorDialect) hookEntry(s Subscription, command string) settings.Part {
	return listedHook(s, fmt.Sprintf(`{"command": %q, "timeout": %d}`, command, hookSeconds))
}

type cursorReply struct {
	Permission string    `json:"permission,omitempty"`
	ToAgent    string    `json:"agent_message,omitempty"`
	FollowUp   string    `json:"followup_message,omitempty"`
	Context    string    `json:"additional_context,omitempty"`
	Input      arguments `json:"updated_input,omitempty"`
}

func (cursorDialect) reply(e Event, a Answer) any {
	switch {
	case a.Refusal == "":
		return cursorReply{Context: a.Context, Input: e.stampedInput()}
	case e.Moment == Stop:
		return cursorReply{FollowUp: a.Refusal, Context: a.Context}
	default:
		return cursorReply{Permission: "deny", ToAgent: a.Refusal, Context: a.Context}
	}
}

func (cursorDialect) sessionFromEnv(getenv func(string) string) (Session, rank) {
	if id := getenv("CURSOR_CONVERSATION_ID"); id != "" {
		return Session{Harness: cursor.Name, ID: id}, bySession
	}
	if getenv("CURSOR_AGENT") == "" {
		return Session{}, noSession
	}
	return Session{Harness: cursor.Name}, byMarker
}
