//go:build harness

package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// move is one answer of the scripted model: a tool call or, without a tool, a last word.
type move struct {
	tool   string
	input  any
	before func() // runs when the harness asks for this move
	tokens int    // to report, if the context is to seem full
	word   string // the last, if not "done"
	script string // for Codex, if it does more than call the tool
	item   string // for Codex, if it is no script at all

	status  int // of HTTP, if the vendor refuses
	refusal string

	decide func(request string) move // replaces it, given all that the model has been told
}

func (m move) text() string { return string(encode(cmp.Or(m.word, "done"))) }

func (m move) after(do func()) move {
	m.before = do
	return m
}

// model serves moves in a vendor's wire format, and keeps what it was sent.
type model struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string // one for each move
}

// wire says which requests take a move, and answers one. n counts all requests.
type wire struct {
	scripted func(r *http.Request, body string) bool
	events   func(m move, n int) []string
}

func newModel(t *testing.T, w wire, moves []move) *model {
	m, n := &model{}, 0
	m.Server = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails an assertion
		m.mu.Lock()
		defer m.mu.Unlock()
		var next move
		n++
		if r.Method != http.MethodPost {
			http.NotFound(out, r)
			return
		}
		if w.scripted(r, string(body)) {
			m.requests = append(m.requests, string(body))
			if len(moves) > 0 {
				next, moves = moves[0], moves[1:]
			}
		}
		if next.decide != nil {
			next = next.decide(string(body))
		}
		if next.before != nil {
			next.before()
		}

		if next.status != 0 {
			out.Header().Set("Content-Type", "application/json")
			out.Header().Set("Retry-After", "86400")
			out.WriteHeader(next.status)
			fmt.Fprint(out, next.refusal)
			return
		}

		next.tokens = max(next.tokens, 100)
		out.Header().Set("Content-Type", "text/event-stream")
		for _, event := range w.events(next, n) {
			if kind, typed := strings.CutPrefix(event, `{"type":"`); typed {
				fmt.Fprintf(out, "event: %s\n", kind[:strings.IndexByte(kind, '"')])
			}

			fmt.Fprintf(out, "data: %s\n\n", event)
		}
	}))
	t.Cleanup(m.Close)
	return m
}

// quoted is a value's JSON, as a JSON string.
func quoted(value any) []byte { return encode(string(encode(value))) }

var anthropic = wire{
	scripted: func(r *http.Request, body string) bool {
		return r.URL.Path == "/v1/messages" &&
			(strings.Contains(body, `"input_schema"`) || strings.Contains(body, "end of a coding session")) &&
			!strings.Contains(body, "create a detailed summary of the conversation")
	},
	events: func(m move, n int) []string {
		block := `{"type":"text","text":""}`
		delta := `{"type":"text_delta","text":` + m.text() + `}`
		stop := "end_turn"
		if m.tool != "" {
			block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":{}}`, n, m.tool)
			delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, quoted(m.input))
			stop = "tool_use"
		}
		return []string{
			fmt.Sprintf(
				`{"type":"message_start","message":{"id":"msg_%d","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":%d,"output_tokens":1}}}`,
				n,
				m.tokens,
			),
			`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
			`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":10}}`,
			`{"type":"message_stop"}`,
		}
	},
}

// responses answers in Codex's code mode, where a move's input is a script.
var responses = wire{
	scripted: func(r *http.Request, _ string) bool {
		return !strings.Contains(r.Header.Get("x-codex-turn-metadata"), `"request_kind":"compaction"`)
	},
	events: func(m move, n int) []string {
		item := fmt.Sprintf(
			`{"type":"message","role":"assistant","id":"m%d","content":[{"type":"output_text","text":%s}]}`,
			n,
			m.text(),
		)
		if m.tool != "" {
			script := cmp.Or(m.script, fmt.Sprintf("text(await tools.%s(%s))", m.tool, encode(m.input)))
			item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":"c%d","name":"exec","input":%s}`,
				n, encode(script))
		}
		return []string{
			fmt.Sprintf(`{"type":"response.created","response":{"id":"resp_%d"}}`, n),
			`{"type":"response.output_item.done","item":` + cmp.Or(m.item, item) + `}`,
			fmt.Sprintf(
				`{"type":"response.completed","response":{"id":"resp_%d","usage":{"input_tokens":%d,"output_tokens":10,"total_tokens":%d}}}`,
				n,
				m.tokens,
				m.tokens+10,
			),
		}
	},
}

var google = wire{
	scripted: func(r *http.Request, _ string) bool { return strings.HasSuffix(r.URL.Path, ":streamGenerateContent") },
	events: func(m move, _ int) []string {
		part := `{"text":` + m.text() + `}`
		if m.tool != "" {
			part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, m.tool, encode(m.input))
		}
		return []string{
			`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":100,"candidatesTokenCount":10,"totalTokenCount":110}}`,
		}
	},
}

var completions = wire{
	scripted: func(_ *http.Request, body string) bool { return strings.Contains(body, `"tools":[{`) },
	events: func(m move, n int) []string {
		delta, stop := `{"role":"assistant","content":"done"}`, "stop"
		if m.tool != "" {
			delta = fmt.Sprintf(
				`{"role":"assistant","tool_calls":[{"index":0,"id":"call_%d","type":"function","function":{"name":%q,"arguments":%s}}]}`,
				n,
				m.tool,
				quoted(m.input),
			)
			stop = "tool_calls"
		}
		return []string{
			fmt.Sprintf(`{"id":"c%d","choices":[{"index":0,"delta":%s}]}`, n, delta),
			fmt.Sprintf(
				`{"id":"c%d","choices":[{"index":0,"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":10,"total_tokens":%d}}`,
				n,
				stop,
				m.tokens,
				m.tokens+10,
			),
			"[DONE]",
		}
	},
}
