package harness

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEachTokenCountsOnce(t *testing.T) {
	const claudeLines = `{"type": "assistant", "message": {"id": "a", "usage": {"input_tokens": 10, "output_tokens": 1}}}
		{"type": "assistant", "message": {"id": "b", "usage": {"cache_creation_input_tokens": 200, "cache_read_input_tokens": 30}}}
		{"type": "assistant", "message": {"id": "a", "usage": {"input_tokens": 10, "output_tokens": 4}}}
		`
	const geminiLines = `{"id": "a", "tokens": {"input": 10, "output": 1, "thoughts": 50, "total": 61}}
		{"id": "a", "toolCalls": [], "tokens": {"input": 10, "output": 1, "thoughts": 50, "total": 61}}
		{"id": "b", "tokens": {"input": 20, "cached": 5, "output": 2, "total": 22}}`

	for _, tt := range []struct {
		name               string
		harness            *Harness
		output, transcript string
		want               Usage
	}{
		{"cut short", &claude, claudeLines, "", Usage{240, 30, 4, 200}},
		{"a result without usage", &claude, claudeLines + `{"type": "result"}`, "", Usage{240, 30, 4, 200}},
		{
			"a result with all", &claude,
			claudeLines + `{"type": "result", "modelUsage": {"m": {"inputTokens": 210, "cacheReadInputTokens": 30, "outputTokens": 9}}}`,
			"", Usage{240, 30, 9, 200},
		},
		{
			"parts of the totals", &codex,
			`{"type": "turn.completed", "usage": {"input_tokens": 90, "cache_write_input_tokens": 40, "output_tokens": 9, "reasoning_output_tokens": 5}}`,
			"", Usage{90, 0, 9, 40},
		},
		{
			"beyond the totals", &codex,
			`{"type": "turn.completed", "usage": {"cache_write_input_tokens": 40, "reasoning_output_tokens": 5}}`,
			"", Usage{40, 0, 5, 40},
		},
		{
			"cut short", &codex, "",
			`{"payload": {"type": "token_count", "info": {"total_token_usage": {"input_tokens": 10, "output_tokens": 1}}}}
			{"payload": {"type": "token_count", "info": {"total_token_usage": {"input_tokens": 30, "output_tokens": 2}}}}
			{"payload": {"type": "token_count", "info": null}}`,
			Usage{30, 0, 2, 0},
		},
		{
			"with a subagent that repeats its parent's count", &codex,
			`{"type": "turn.completed", "usage": {"input_tokens": 30}}`,
			`{"type": "token_usage_record", "payload": {"thread_id": "a", "thread_token_usage": {"input_tokens": 10}}}
			{"type": "token_usage_record", "payload": {"thread_id": "a", "thread_token_usage": {"input_tokens": 30}}}
			{"payload": {"type": "token_count", "info": {"total_token_usage": {"input_tokens": 10}}}}
			{"type": "token_usage_record", "payload": {"thread_id": "b", "thread_token_usage": {"input_tokens": 5}}}`,
			Usage{Input: 35},
		},
		{"cut short", &gemini, "", geminiLines, Usage{30, 5, 53, 0}},
		{
			"thinking, told twice", &gemini,
			`{"type": "result", "status": "success", "stats": {"total_tokens": 90, "input_tokens": 30, "output_tokens": 3}}`,
			geminiLines, Usage{30, 5, 60, 0},
		},
	} {
		var got Report
		for line := range strings.Lines(tt.output) {
			tt.harness.Hear([]byte(line), &got)
		}
		for line := range strings.Lines(tt.transcript) {
			tt.harness.HearTranscript([]byte(line), &got)
		}
		if got.Usage != tt.want {
			t.Errorf("%s, %s: got %+v, want %+v", tt.harness.Name, tt.name, got.Usage, tt.want)
		}
	}
}

func TestWhichFaultsAreAUsageLimit(t *testing.T) {
	const limited = `{"type": "assistant", "error": "rate_limit"}` + "\n"

	for _, tt := range []struct {
		harness *Harness
		output  string
		want    bool
	}{
		{&claude, `{"type": "result", "is_error": true, "api_error_status": 429}`, true},
		{&claude, limited + `{"type": "result", "is_error": true}`, true},
		{&claude, limited + `{"type": "result", "result": "I added a rate limit"}`, false},
		{&claude, `{"type": "result", "is_error": true, "api_error_status": 400}`, false},
		{&codex, `{"type": "turn.failed", "error": {"message": "You've hit your usage limit."}}`, true},
		{&codex, `{"type": "turn.failed", "error": {"message": "exceeded retry limit, last status: 429"}}`, true},
		{&codex, `{"type": "turn.failed", "error": {"message": "status 500, request id: a-429-b"}}`, false},
		{&gemini, `{"type": "result", "status": "error", "error": {"type": "TerminalQuotaError"}}`, true},
		{&gemini, `{"type": "result", "status": "error", "error": {"type": "Error"}}`, false},
		{&copilot, `{"type": "session.error", "data": {"errorType": "query", "statusCode": 402}}`, true},
		{&copilot, `{"type": "session.error", "data": {"errorType": "rate_limit"}}`, true},
		{&copilot, `{"type": "session.error", "data": {"message": "Sorry, you have been rate-limited."}}`, true},
		{&copilot, `{"type": "session.error", "data": {"errorType": "query", "statusCode": 400}}`, false},
		{&opencode, `{"type": "error", "error": {"data": {"statusCode": 429}}}`, true},
	} {
		var got Report
		for line := range strings.Lines(tt.output) {
			tt.harness.Hear([]byte(line), &got)
		}
		if got.AtLimit != tt.want {
			t.Errorf("%s: %s is a limit: %t", tt.harness.Name, tt.output, got.AtLimit)
		}
	}
}

func TestCodexsTranscriptsAreThoseOfItsOwnThreads(t *testing.T) {
	of := func(session string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`{"payload": {"session_id": "` + session + `"}}` + "\n{")}
	}
	got := codexDialect{}.transcripts(fstest.MapFS{
		"2026/12/31/rollout-t-1.jsonl": of("1"),
		"2026/12/31/rollout-t-2.jsonl": of("2"),
		"2026/12/31/rollout-t-3.jsonl": of("1"),
		"2027/01/01/rollout-t-4.jsonl": of("2"),
		"2027/01/01/rollout-t-5.jsonl": {},
	}, "2")

	if want := []string{"2026/12/31/rollout-t-2.jsonl", "2027/01/01/rollout-t-4.jsonl"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
