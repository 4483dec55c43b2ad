package e2e

import (
	"maps"
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// client is the SDK's MCP client, connected to the built binary over stdio.
type client struct {
	*sdk.ClientSession
	t    *testing.T
	pid  int
	meta sdk.Meta
}

func (p project) serve(flags ...string) client {
	p.t.Helper()
	cmd := p.command(append([]string{"mcp"}, flags...)...)
	cmd.Stderr = os.Stderr
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).
		Connect(p.t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	check(p.t, err)
	p.t.Cleanup(func() { check(p.t, session.Close()) })
	return client{ClientSession: session, t: p.t, pid: cmd.Process.Pid}
}

func (c client) call(tool string, arguments args) reply {
	c.t.Helper()
	params := &sdk.CallToolParams{Name: tool, Arguments: arguments, Meta: maps.Clone(c.meta)}
	result, err := c.CallTool(c.t.Context(), params)
	if err != nil || len(result.Content) != 1 || result.StructuredContent != nil {
		c.t.Errorf("%s should give one text block: %v, %+v", tool, err, result)
		return reply{}
	}

	block, _ := result.Content[0].(*sdk.TextContent)
	r := decode(c.t, []byte(block.Text))
	if r.OK == result.IsError {
		c.t.Errorf("%s: isError is %t for %s", tool, result.IsError, r.raw)
	}
	return r
}

// gives checks the code that a tool fails with, or that it succeeds.
func (c client) gives(code fault.Code, tool string, arguments args) reply {
	c.t.Helper()
	r := c.call(tool, arguments)
	if r.Error.Code != code {
		c.t.Errorf("%s: want the code %q: %s", tool, code, r.raw)
	}
	return r
}

func (c client) ok(tool string, arguments args) reply {
	c.t.Helper()
	return c.gives("", tool, arguments)
}

func (c client) tools() []*sdk.Tool {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	check(c.t, err)
	return list.Tools
}
