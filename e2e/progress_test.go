package e2e

import (
	"context"
	"slices"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestLongChecksTellAnMCPClientOfTheirProgress(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ok("remember", "Pools are bounded")
	p.ok("remember", "Times are in UTC")

	var mu sync.Mutex
	told := map[any][]string{} // by token
	note := func(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
		mu.Lock()
		defer mu.Unlock()
		told[req.Params.ProgressToken] = append(told[req.Params.ProgressToken], req.Params.Message)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{ProgressNotificationHandler: note}).
		Connect(t.Context(), &sdk.CommandTransport{Command: p.command("mcp")}, nil)
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })

	for action, want := range map[string]string{"doctor": "log 100%", "memory.health": "reading 50%"} {
		c := client{ClientSession: session, t: t, meta: sdk.Meta{"progressToken": action}}
		c.ok("do", args{"action": action})
		eventually(t, action+" told of "+want, func() bool {
			mu.Lock()
			defer mu.Unlock()
			return slices.Contains(told[action], want)
		})
	}
}
