package mcp

import (
	"context"
	"crypto/rand"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
)

// Handler serves MCP over streamable HTTP. It keeps no session, so each request is of the caller that its context names, and a restart ends nothing.
func Handler(site app.Site, caller func(context.Context) app.Identity) http.Handler {
	connection, running := rand.Text(), make(chan struct{}, 4*maxRunning)
	return sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
		who := caller(r.Context())
		who.Connection, who.Person = connection, false
		s := &Server{app: site.App, roots: roots{home: site.Repo.Root}, who: who, running: running}
		_ = s.offer(Options{Tools: []toolSet{toolSet(action.Core)}}) // only a name in Only can be wrong
		return s.sdk
	}, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true}) // its caller checks Host and Origin
}
