package harness

import (
	"strings"
	"testing"
)

func TestEachHarnessGivesACommandsResult(t *testing.T) {
	tests := []struct {
		name, harness, event, rest string
		failed                     bool
	}{
		{"stdout", "claude", "PostToolUse", `"tool_response": {"stdout": "a.go:1", "stderr": ""}`, false},
		{"stderr", "claude", "PostToolUse", `"tool_response": {"stdout": "", "stderr": "a.go:1"}`, false},
		{"failure", "claude", "PostToolUseFailure", `"error": "Exit code 1\na.go:1"`, true},
		{"text", "codex", "PostToolUse", `"tool_response": "a.go:1\n"`, false},
		{"JSON as output", "codex", "PostToolUse", `"tool_response": "{\"file\": \"a.go:1\"}"`, false},
		{
			"success",
			"gemini",
			"AfterTool",
			`"tool_response": {"llmContent": "Output: a.go:1\nProcess Group PGID: 5"}`,
			false,
		},
		{
			"failure",
			"gemini",
			"AfterTool",
			`"tool_response": {"llmContent": "Output: a.go:1\nExit Code: 2\nProcess Group PGID: 5\n</untrusted_context>"}`,
			true,
		},
		{"success", "opencode", "tool.execute.after", `"tool_response": {"output": "a.go:1", "exit": 0}`, false},
		{"failure", "opencode", "tool.execute.after", `"tool_response": {"output": "a.go:1", "exit": 1}`, true},
		{
			"failure",
			"copilot",
			"PostToolUse",
			`"tool_result": {"result_type": "success", "text_result_for_llm": "a.go:1\n<exited with exit code 1>"}`,
			true,
		},
		{"failure", "cursor", "postToolUse", `"tool_output": "{\"exitCode\": 1, \"stdout\": \"a.go:1\"}"`, true},
	}
	for _, tt := range tests {
		t.Run(tt.harness+" "+tt.name, func(t *testing.T) {
			data := `{"session_id": "s", "hook_event_name": "` + tt.event + `", "tool_name": "Bash", ` + tt.rest + `}`
			e, err := Find(tt.harness).Parse([]byte(data), noVariables)
			if err != nil || e.Moment != AfterTool {
				t.Fatalf("got the moment %d, %v", e.Moment, err)
			}
			if got := e.Result(); got.Failed != tt.failed || !strings.Contains(got.Output, "a.go:1") {
				t.Errorf("got %+v", got)
			}
		})
	}
}
