package harness

import (
	"reflect"
	"strings"
	"testing"
)

func noVariables(string) string { return "" }

func parse(t *testing.T, h *Harness, event string) Event {
	t.Helper()
	e, err := h.Parse([]byte(event), noVariables)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestWhoSendsAnEventAndWhen(t *testing.T) {
	tests := []struct {
		name, event, more string
		moment            Moment
		stamp             string
	}{
		{name: "a start", event: "SessionStart", moment: Start, stamp: "claude:s"},
		{name: "an event of no use", event: "Notification", stamp: "claude:s"},
		{name: "a session put aside", event: "SessionEnd", more: `, "reason": "resume"`, stamp: "claude:s"},
		{name: "compaction", event: "SubagentStop", more: `, "agent_type": ""`, stamp: "claude:s"},
		{name: "a subagent", event: "SubagentStop", more: `, "agent_id": "a"`, moment: Stop, stamp: "claude:s/a"},
		{name: "Cursor", event: "stop", more: `, "conversation_id": "c"`, moment: Stop, stamp: "cursor:c"},
		{name: "Copilot", event: "Stop", more: `, "timestamp": 1`, moment: Stop, stamp: "copilot:s"},
		{
			name:   "a subagent of Copilot",
			event:  "Stop",
			more:   `, "timestamp": 1, "parent_agent_id": "p"`,
			moment: Stop,
			stamp:  "copilot:p/s",
		},
		{
			name:   "a subagent of Cursor starts",
			event:  "subagentStart",
			more:   `, "conversation_id": "c", "subagent_id": "a", "parent_conversation_id": "c"`,
			moment: Start,
			stamp:  "cursor:c/a",
		},
		{
			name:   "a subagent of Cursor, by its transcript",
			event:  "preToolUse",
			more:   `, "conversation_id": "a", "transcript_path": "/t/c/subagents/a.jsonl"`,
			moment: BeforeTool,
			stamp:  "cursor:c/a",
		},
		{name: "a field of another shape", event: "Stop", more: `, "model": {}`, moment: Stop, stamp: "claude:s"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e := parse(t, &claude, `{"session_id": "s", "hook_event_name": "`+tt.event+`"`+tt.more+`}`)
			if e.Moment != tt.moment || e.Session.Stamp() != tt.stamp {
				t.Errorf("got the moment %d of %s", e.Moment, e.Session.Stamp())
			}
		})
	}
}

const eventStart = `{"session_id": "s", "cwd": "/repo", "hook_event_name": "PreToolUse", `

func TestWhatAToolDoes(t *testing.T) {
	tests := []struct {
		tool, input string
		want        Tool
	}{
		{tool: "Read", input: `{"file_path": "a"}`, want: Tool{Kind: Read, Path: "a", From: 1, To: 2000}},
		{tool: "read_file", input: `{"offset": 5, "limit": 2}`, want: Tool{Kind: Read, From: 5, To: 6}},
		{
			tool:  "str_replace_editor",
			input: `{"command": "view", "path": "a", "view_range": [3, -1]}`,
			want:  Tool{Kind: Read, Path: "a", From: 3, To: 2002},
		},
		{tool: "Write", input: `"{\"path\": \"a\", \"file_text\": \"\"}"`, want: Tool{Kind: Write, Path: "a"}},
		{
			tool:  "MultiEdit",
			input: `{"file_path": "a", "edits": [{"old_string": "x", "new_string": "y", "replace_all": true}]}`,
			want:  Tool{Kind: Edit, Path: "a", Edits: []Replacement{{Path: "a", Old: "x", New: "y", All: true}}},
		},
		{tool: "apply_patch", input: `"*** Begin"`, want: Tool{Kind: Patch, Text: "*** Begin"}},
		{
			tool:  "Bash",
			input: `{"command": "make", "workdir": "src", "run_in_background": true}`,
			want:  Tool{Kind: Shell, Path: "src", Text: "make", Job: AnyJob},
		},
		{tool: "mcp__belay__task", input: `null`, want: Tool{Kind: Belay}},
		{
			tool:  "patch",
			input: `{"mode": "patch", "path": "a", "patch": "*** Begin"}`,
			want:  Tool{Kind: Patch, Text: "*** Begin"},
		},
		{
			tool:  "patch",
			input: `{"path": "a", "new_string": "y", "patch": "*** Begin"}`,
			want:  Tool{Kind: Patch, Text: "*** Begin", Edits: []Replacement{{Path: "a", New: "y"}}},
		},
		{tool: "WebFetch", input: `7`, want: Tool{Kind: Other}},
	}
	for _, tt := range tests {
		t.Run(tt.tool, func(t *testing.T) {
			want := tt.want
			want.Name = tt.tool
			want.Call = "c"
			want.Cut = claude.cutOf(want.Kind)

			call := `"tool_use_id": "c", "tool_name": "` + tt.tool + `", "tool_input": ` + tt.input
			got := parse(t, &claude, eventStart+call+"}").Tool

			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestAMadeUpIDSurvivesTheStamp(t *testing.T) {
	run := func(command string) Tool {
		return parse(t, &claude, eventStart+`"tool_name": "Bash", "tool_input": {"command": "`+command+`"}}`).Tool
	}
	before := run("belay status")

	if stamped := run("belay --session=claude:s status"); stamped.Call != before.Call {
		t.Errorf("the id %s became %s", before.Call, stamped.Call)
	}
	if other := run("make"); other.Call == before.Call || !other.MayBe(before.Call) {
		t.Errorf("a rewritten command has the id %s, after %s", other.Call, before.Call)
	}
}

func TestWhichEventsEndABackgroundCommand(t *testing.T) {
	const (
		prompt = `"hook_event_name": "UserPromptSubmit", "prompt": `
		notice = prompt + `"<task-notification><task-id>job</task-id>`
		stop   = `"hook_event_name": "Stop"`
	)
	tests := []struct {
		name, event, job string
		want             bool
	}{
		{name: "its notice", event: notice + `"`, job: "job", want: true},
		{name: "another's notice", event: notice + `<tool-use-id>other</tool-use-id>"`, job: "second"},
		{name: "a notice of its call", event: notice + `<tool-use-id>call</tool-use-id>"`, job: AnyJob, want: true},
		{name: "a prompt that quotes it", event: prompt + `"Is >job< done?"`, job: "job"},
		{name: "a stop that lists it", event: stop + `, "background_tasks": [{"id": "job"}]`, job: "job"},
		{
			name:  "a stop that lists it as ended",
			event: stop + `, "background_tasks": [{"id": "job", "status": "completed"}]`,
			job:   "job",
			want:  true,
		},
		{name: "a stop that lists none", event: stop + `, "background_tasks": []`, job: "job", want: true},
		{name: "a stop with no list", event: stop, job: "job"},
		{name: "a shell's own job", event: stop + `, "background_tasks": []`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e := parse(t, &claude, `{"session_id": "s", `+tt.event+`}`)
			if got := e.HasEnded("call", tt.job); got != tt.want {
				t.Errorf("HasEnded is %t", got)
			}
		})
	}
}

func TestOnlyASubagentAtWorkPutsOffTheCheckAtStop(t *testing.T) {
	for task, want := range map[string]bool{
		`{"type": "subagent", "status": "running"}`:                  true,
		`{"type": "subagent", "status": "completed"}`:                false,
		`{"type": "shell", "status": "running", "command": "serve"}`: false,
		`{"type": "monitor", "status": "running"}`:                   false,
	} {
		e := parse(t, &claude, `{"session_id": "s", "hook_event_name": "Stop", "background_tasks": [`+task+`]}`)
		if e.IsMidTurn != want {
			t.Errorf("with %s, IsMidTurn is %t", task, e.IsMidTurn)
		}
	}
}

func TestTheStartOfALargeEventNamesItsCall(t *testing.T) {
	endless := strings.Repeat("x", 100<<10)
	tests := []struct {
		name, rest string
		want       Tool
	}{
		{
			name: "a large input",
			rest: `"tool_name": "Write", "tool_input": {"content": "`,
			want: Tool{Kind: Unread, Name: "Write"},
		},
		{
			name: "a command with a large result",
			rest: `"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_result": "`,
			want: Tool{Kind: Shell, Name: "Bash", Text: "make"},
		},
		{
			name: "the name comes too late",
			rest: `"tool_input": {"content": "`,
			want: Tool{Kind: Unread, Name: "a tool"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			e, err := claude.ParseStart([]byte(eventStart+tt.rest+endless), noVariables)
			if err != nil || e.Moment != BeforeTool {
				t.Fatalf("got the moment %d, %v", e.Moment, err)
			}
			if e.Tool.Kind != tt.want.Kind || e.Tool.Name != tt.want.Name || e.Tool.Text != tt.want.Text {
				t.Errorf("got %+v, want %+v", e.Tool, tt.want)
			}
		})
	}
}

func FuzzParseStart(f *testing.F) {
	f.Add([]byte(eventStart + `"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_result": "xx`))
	f.Add([]byte(`["session_id", 1`))
	f.Fuzz(func(t *testing.T, start []byte) {
		for _, h := range All() {
			e, err := h.ParseStart(start, noVariables)
			if err == nil && e.Tool.Kind != Shell && e.Tool.Kind != Unread {
				t.Errorf("%s trusts a tool of which it has read only the start: %+v", h.Name, e.Tool)
			}
		}
	})
}
