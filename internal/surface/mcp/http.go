package mcp

import (
	"context"
	"crypto/rand"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/app"
)

// Handler serves MCP over streamable HTTP. It keeps no session, so each request is of the caller that its context
// names, and a restart ends nothing.
func Handler(site app.Site, caller func(context.Context) app.Identity) http.Handler {
	connection := rand.Text()
	running := make(chan struct{}, 4*maxRunning)

	serverFor := func(r *http.Request) *sdk.Server {
		who := caller(r.Context())
		who.Connection = connection
		who.Person = false

		s := &Server{app: site.App, roots: roots{home: site.Repo.Root}, who: who, running: running}
		s.offerSets(defaultTools)
		return s.sdk
	}

	return sdk.NewStreamableHTTPHandler(serverFor, &sdk.StreamableHTTPOptions{
		Stateless:                  true,
		JSONResponse:               true,
		DisableLocalhostProtection: true, // the web server checks Host and Origin itself
	})
}
