//go:build harness

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// hookServer is an MCP server whose one tool passes an event to Belay's hook.
// Once it is down, it drops every connection.
func hookServer(p project, harness string, down *atomic.Bool) string {
	relay := func(_ context.Context, _ *sdk.CallToolRequest, event args) (*sdk.CallToolResult, any, error) {
		cmd := exec.Command(bin+"/belay", "hook", harness)
		cmd.Dir, cmd.Env = p.dir, p.env
		cmd.Stdin = bytes.NewReader(encode(event))
		answer, err := cmd.Output()
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(answer)}}}, nil, err
	}

	server := sdk.NewServer(&sdk.Implementation{Name: "relay", Version: "1"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "hook"}, relay)

	handler := sdk.NewStreamableHTTPHandler(
		func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: true},
	)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	p.t.Cleanup(site.Close)
	return site.URL
}

// This is why init installs commands. If it fails, a harness has changed,
// and docs/performance.md is due for another look.
func TestHarnessHookOverMCPLetsAllThroughOnceItsServerIsGone(t *testing.T) {
	const hooks = `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "mcp_tool", "server": "relay", "tool": "hook", "input": {
		"hook_event_name": "${hook_event_name}", "session_id": "${session_id}", "cwd": "${cwd}",
		"tool_name": "${tool_name}", "tool_input": {"command": "${tool_input.command}"}}}]}]}}`
	for d, files := range map[*driver]struct{ hooks, server, entry string }{
		&claudeCode: {
			".claude/settings.local.json",
			".mcp.json",
			`{"mcpServers": {"relay": {"type": "http", "url": %q, "alwaysLoad": true}}}`,
		},
		&codexCLI: {".codex/hooks.json", ".codex/config.toml", "[mcp_servers.relay]\nurl = %q\nrequired = true\n"},
	} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			var down atomic.Bool
			p := busyProject(t, "none")
			p.write(files.hooks, hooks)
			p.write(files.server, fmt.Sprintf(files.entry, hookServer(p, d.name, &down)))
			d.run(p,
				d.shell("echo two > leased.txt"),
				d.shell("echo three > leased.txt").after(func() {
					p.holds("leased.txt", "one\n")
					down.Store(true)
				}),
				move{},
			).learnt(1, "leased.txt: is leased by rival")
			p.holds("leased.txt", "three\n")
		})
	}
}
