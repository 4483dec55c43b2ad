package harness

import (
	"strings"
	"testing"
)

func noVariables(string) string { return "" }

func TestWhichEventsEndABackgroundCommand(t *testing.T) {
	const notice = `"hook_event_name": "UserPromptSubmit", "prompt": "<task-notification><task-id>job</task-id>`
	for name, c := range map[string]struct {
		event, job string
		want       bool
	}{
		"its notice":              {notice + `"`, "job", true},
		"another's notice":        {notice + `<tool-use-id>other</tool-use-id>"`, "second", false},
		"a notice of its call":    {notice + `<tool-use-id>call</tool-use-id>"`, AnyJob, true},
		"a prompt that quotes it": {`"hook_event_name": "UserPromptSubmit", "prompt": "Is >job< done?"`, "job", false},
		"a stop that lists it":    {`"hook_event_name": "Stop", "background_tasks": [{"id": "job", "type": "shell"}]`, "job", false},
		"a stop that lists none":  {`"hook_event_name": "Stop", "background_tasks": []`, "job", true},
		"a stop with no list":     {`"hook_event_name": "Stop"`, "job", false},
		"a shell's own job":       {`"hook_event_name": "Stop", "background_tasks": []`, "", false},
	} {
		e, err := claude.Parse([]byte(`{"session_id": "s", `+c.event+`}`), noVariables)
		if got := e.HasEnded("call", c.job); err != nil || got != c.want {
			t.Errorf("%s: HasEnded is %v, %v", name, got, err)
		}
	}
}

const eventStart = `{"session_id": "s", "cwd": "/repo", "hook_event_name": "PreToolUse", `

func TestTheStartOfALargeEventNamesItsCall(t *testing.T) {
	endless := strings.Repeat("x", 100<<10)
	for rest, want := range map[string]Tool{
		`"tool_name": "Write", "tool_input": {"content": "`:                        {Kind: Unread, Name: "Write"},
		`"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_result": "`: {Kind: Shell, Name: "Bash", Text: "make"},
		`"tool_input": {"content": "`:                                              {Kind: Unread, Name: "a tool"},
	} {
		e, err := claude.ParseStart([]byte(eventStart+rest+endless), noVariables)
		if err != nil || e.Moment != BeforeTool || e.Tool.Kind != want.Kind || e.Tool.Name != want.Name || e.Tool.Text != want.Text {
			t.Errorf("%s: %+v, %v", rest, e.Tool, err)
		}
	}
}

func FuzzParseStart(f *testing.F) {
	f.Add([]byte(eventStart + `"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_result": "xx`))
	f.Add([]byte(`["session_id", 1`))
	f.Fuzz(func(t *testing.T, start []byte) {
		for _, h := range All() {
			if e, err := h.ParseStart(start, noVariables); err == nil && e.Tool.Kind != Shell && e.Tool.Kind != Unread {
				t.Errorf("%s trusts a tool of which it has read only the start: %+v", h.Name, e.Tool)
			}
		}
	})
}
