package harness

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestHear(t *testing.T) {
	tests := []struct {
		harness *Harness
		output  string
		want    Report
	}{
		{
			harness: &claude,
			output: `{"type": "system", "model": "m"}
				{"type": "result", "is_error": true, "modelUsage": {"m": {"inputTokens": 1}}, "subtype": "early"}
				{"type": "result", "result": "Done", "modelUsage": {"m": {"inputTokens": 1, "cacheReadInputTokens": 2}}}`,
			want: Report{Model: "m", Answer: "Done", Usage: Usage{Input: 3, Cached: 2}},
		},
		{
			harness: &codex,
			output: `{"item": {"type": "agent_message", "text": "Done"}}
				{"type": "turn.completed", "usage": {"input_tokens": 3, "cached_input_tokens": 2, "output_tokens": 1}}
				{"type": "turn.failed"}`,
			want: Report{Answer: "Done", Fault: "turn.failed", Usage: Usage{Input: 3, Cached: 2, Output: 1}},
		},
		{
			harness: &gemini,
			output: `{"type": "init", "model": "auto"}
				{"type": "message", "role": "assistant", "content": "Looking"}
				{"type": "tool_use"}
				{"type": "message", "role": "assistant", "content": "Do"}
				{"type": "message", "role": "assistant", "content": "ne"}
				{"type": "result", "status": "success", "stats": {"input_tokens": 3}}`,
			want: Report{Answer: "Done", Usage: Usage{Input: 3}},
		},
		{
			harness: &copilot,
			output: `{"type": "assistant.message", "data": {"model": "m", "content": "Done"}}
				{"type": "assistant.message", "agentId": "a", "data": {"content": "Helped"}}
				{"attributes": {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 3}}
				{"attributes": {"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 3}}
				{"type": "session.error", "data": {"message": "No"}}`,
			want: Report{Model: "m", Answer: "Done", Fault: "No", Usage: Usage{Input: 3}},
		},
		{
			harness: &opencode,
			output: `a line that is no event
				{"type": "step_finish", "part": {"tokens": {"input": 1, "cache": {"read": 2}}}}
				{"type": "step_finish", "part": {"tokens": {"output": 1, "reasoning": 4}}}`,
			want: Report{Usage: Usage{Input: 3, Cached: 2, Output: 5}},
		},
	}
	for _, tt := range tests {
		t.Run(tt.harness.Name, func(t *testing.T) {
			var got Report
			for line := range strings.Lines(tt.output) {
				tt.harness.Hear([]byte(line), &got)
			}
			got.messages = messageUsage{}
			if !reflect.DeepEqual(got, tt.want) {
				t.Errorf("got %+v, want %+v", got, tt.want)
			}
		})
	}
}

func TestUsageNeitherWrapsNorFalls(t *testing.T) {
	got := Usage{Input: math.MaxInt - 1, Output: 5}
	got.Add(Usage{Input: 2, Output: -3})

	if want := (Usage{Input: math.MaxInt, Output: 5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOwnWords(t *testing.T) {
	tests := map[string]string{
		`plain output`:                                     "plain output",
		`{"type": "user", "text": "told"}`:                 "",
		`{"type": "call", "input": ["ls"], "output": "a"}`: "call\nls\n",
	}
	for line, want := range tests {
		if got := OwnWords(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestConversation(t *testing.T) {
	const transcript = `{"type": "user", "message": {"role": "user", "content": "<environment>"}}
		{"payload": {"role": "user", "content": [{"text": "Why?"}]}}
		{"role": "tool", "content": "a result"}
		not JSON
		{"type": "gemini", "content": "Café"}`
	tests := map[int]string{
		100: "user: Why?\n\nassistant: Café\n\n",
		3:   "\n\n", // and no half of a character
	}
	for size, want := range tests {
		got, err := Conversation(strings.NewReader(transcript), size)
		if err != nil || got != want {
			t.Errorf("the last %d bytes are %q, %v, want %q", size, got, err, want)
		}
	}
}
