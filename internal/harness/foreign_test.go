package harness

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/belay-dev/belay/internal/harness/settings"
)

func TestWhatAnotherServersToolDoes(t *testing.T) {
	tests := []struct {
		tool, input string
		want        Kind
	}{
		{"mcp__fs__write_file", `{"path": "a", "content": "x"}`, Write},
		{"mcp_fs_write_file", `{"path": "a", "content": "x", "mode": "append"}`, Edit},
		{"fs-edit_file", `{"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}`, Edit},
		{"fs-edit_file", `{"path": "a", "dryRun": true}`, Other},
		{"MCP:move_file", `{"source": "a", "destination": "b"}`, Move},
		{"fs_delete_file", `{"path": "a"}`, Delete},
		{"fs_read_text_file", `{"path": "a"}`, Read},
		{"mcp__ide__delete_lines", `{"relative_path": "a"}`, Edit},
		{"mcp__ide__insert_at_line", `{"relative_path": "a", "content": "x"}`, Edit},
		{"mcp__fs__create_directory", `{"path": "a"}`, Other},
		{"mcp__fs__get_file_info", `{"path": "a"}`, Other},
		{"mcp__forge__create_or_update_file", `{"repo": "r", "path": "a", "content": "x"}`, Other},
		{"mcp__forge__create_issue", `{"content": "x"}`, Other},
	}
	for _, tt := range tests {
		e := parse(t, &claude, eventStart+`"tool_name": "`+tt.tool+`", "tool_input": `+tt.input+"}")
		if e.Tool.Kind != tt.want {
			t.Errorf("%s with %s is of the kind %d, want %d", tt.tool, tt.input, e.Tool.Kind, tt.want)
		}
	}
}

func TestOlderHooksGainOtherServersToolsAndStayAsTheyAre(t *testing.T) {
	for h, tool := range map[*Harness]string{
		&claude: "mcp__fs__move_file",
		&codex:  "mcp__fs__move_file",
		&gemini: "mcp_fs_move_file",
	} {
		if !regexp.MustCompile("^(" + h.moreTools + ")$").MatchString(tool) {
			t.Errorf("no hook of %s takes %s", h.Name, tool)
		}

		older, err := settings.Add(nil, h.Hooks()[:len(h.Events)]...)
		if err != nil {
			t.Fatal(err)
		}
		newer, err := settings.Add(older, h.Hooks()...)
		if err != nil || !bytes.Contains(newer, []byte(h.moreTools)) {
			t.Errorf("%s has %s, %v", h.Name, newer, err)
		}
	}
}

func TestThePluginWatchesEveryVerb(t *testing.T) {
	pattern := foreignMatcher("_")
	if want := pattern[:len(pattern)-len(".*")]; !bytes.Contains([]byte(opencodePlugin), []byte(want)) {
		t.Errorf("opencode.js lacks %s", want)
	}
}
