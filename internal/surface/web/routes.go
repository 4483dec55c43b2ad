package web

import (
	"context"
	"net/http"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/surface/mcp"
)

// eventsPath is the one route that has no time limit.
const eventsPath = "/events"

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()

	// These need no token. Slack signs its requests, and the others say nothing of the project.
	mux.HandleFunc("GET /healthz", s.serveHealth)
	mux.HandleFunc("POST /slack", s.serveSlackAnswer)
	ui := newDashboard()
	mux.HandleFunc("GET /{$}", ui.serveDocument)
	mux.HandleFunc("GET /dashboard.js", ui.serveScript)

	agents := mcp.Handler(s.site, func(ctx context.Context) app.Identity { return callerOf(ctx).identity })
	mux.Handle("GET /view/{action}", authenticated(s.serveView))
	mux.Handle("GET "+pulsePath, authenticated(s.servePulse))
	mux.Handle("GET "+eventsPath, authenticated(s.serveEvents))
	mux.Handle("GET /api/v1/openapi.json", authenticated(s.serveOpenAPI))
	mux.Handle("GET /openapi.json", authenticated(s.serveOpenAPI))
	mux.Handle("POST /api/v1/{action...}", authenticated(s.serveAction))
	mux.Handle("/mcp", authenticated(withBodyRead(agents)))
	mux.Handle("/", authenticated(serveNotFound))
	return mux
}

// serveHealth keeps the cause of a failure to itself, since anyone may ask.
func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	if _, err := s.site.Site(r.Context(), s.site.Repo.Root); err != nil {
		writeError(w, fault.New(fault.Unreachable, "the store cannot be opened").WithHint("`belay doctor` says why."))
		return
	}
	writeReply(w, action.Success(nil, nil))
}

func serveNotFound(w http.ResponseWriter, _ *http.Request) {
	writeError(w, fault.New(fault.NotFound, "there is no such route").
		WithHint("An action is POST /api/v1/ACTION, and GET /openapi.json lists them."))
}
