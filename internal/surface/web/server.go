// Package web serves the dashboard, the catalogue's actions over HTTP, and MCP for remote agents.
package web

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/surface/mcp"
)

// Options are the flags of belay serve.
type Options struct {
	Addr     string   `json:"addr" is:"word default=127.0.0.1:8765" doc:"Where to listen. Any address but loopback needs a token"`
	Host     []string `json:"host" is:"word" doc:"The names by which it is reached, beside localhost and its address"`
	ReadOnly bool     `json:"read_only" doc:"Refuse every write"`
}

const (
	maxBody    = 8 << 20
	maxRunning = 8   // actions with a store open
	maxOpen    = 512 // requests, streams included
	timeLimit  = time.Minute
	grace      = 10 * time.Second
)

// Server serves one project.
type Server struct {
	Options
	site     app.Site
	owner    app.Identity // who started it
	token    string       // the owner's, if there is one
	listener net.Listener
	loopback bool
	log      *slog.Logger

	running, open chan struct{}
	bell          bell
	closing       context.Context
}

// Listening says where a server is.
type Listening struct {
	URL string `json:"url"`
}

// Print implements term.Printer.
func (l Listening) Print(p *term.Page) { p.Line("Belay is at %s. Ctrl-C stops it.", l.URL) }

// Listen takes the address. It logs to logs, as JSON.
func Listen(site app.Site, owner app.Identity, token string, options Options, logs io.Writer) (*Server, Listening, error) {
	s := &Server{
		Options: options, site: site, owner: owner, token: token, log: slog.New(slog.NewJSONHandler(logs, nil)),
		running: make(chan struct{}, maxRunning), open: make(chan struct{}, maxOpen),
	}
	addr, err := net.ResolveTCPAddr("tcp", s.Addr)
	if err != nil {
		return nil, Listening{}, fault.Issues{{Path: "addr", Message: "must be like 127.0.0.1:8765: " + err.Error()}}.Err()
	} else if s.loopback = addr.IP.IsLoopback(); !s.loopback && token == "" && !site.HasTokens() {
		return nil, Listening{}, fault.New(fault.Refused, "%s can be reached from other machines, so it needs a token", s.Addr).WithHint("Make one with `belay token add NAME`, or set BELAY_TOKEN.")
	}
	if s.listener, err = net.ListenTCP("tcp", addr); err != nil {
		return nil, Listening{}, fault.New(fault.IO, "%v", err).WithHint("Choose another with --addr. The port 0 is any that is free.")
	}
	return s, Listening{"http://" + s.listener.Addr().String()}, nil
}

// Serve answers until ctx ends, and then lets the requests that have begun finish.
func (s *Server) Serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	s.closing = ctx
	failed := func(job string) func(error) {
		return func(err error) { s.log.Warn(job, "error", err.Error()) }
	}
	background.Go(func() { s.site.Watch(ctx, s.bell.ring, failed("watch")) })
	background.Go(func() { s.site.Deliver(ctx, failed("webhook")) })
	server := &http.Server{
		Handler: s.guard(s.routes()), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: timeLimit + grace, IdleTimeout: time.Minute, MaxHeaderBytes: 32 << 10,
	}
	background.Go(func() {
		<-ctx.Done()
		finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
		s.log.Info("stopped", "clean", server.Shutdown(finishing) == nil)
	})
	s.log.Info("listening", "addr", s.listener.Addr().String(), "read_only", s.ReadOnly)
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// routes has every route. Only /healthz needs no token, and /slack has a signature instead.
func (s *Server) routes() http.Handler {
	mux, shell := http.NewServeMux(), newShell()
	agents := mcp.Handler(s.site, func(ctx context.Context) app.Identity { return callerOf(ctx).who })
	mux.HandleFunc("GET /healthz", s.health)
	mux.HandleFunc("POST /slack", s.slack)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { shell.serve(w, callerOf(r.Context()).known) })
	mux.Handle("GET /view/{page}", known(s.view))
	mux.Handle("GET /events", known(s.events))
	mux.Handle("GET /api/v1/openapi.json", known(s.openAPI))
	mux.Handle("GET /openapi.json", known(s.openAPI))
	mux.Handle("POST /api/v1/{action...}", known(s.act))
	mux.Handle("/mcp", known(agents.ServeHTTP))
	mux.Handle("/", known(func(w http.ResponseWriter, _ *http.Request) {
		fail(w, fault.New(fault.NotFound, "there is no such route").WithHint("An action is POST /api/v1/ACTION, and GET /openapi.json lists them."))
	}))
	return mux
}
