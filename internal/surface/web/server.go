// Package web serves the dashboard, the catalogue's actions over HTTP, and MCP for remote agents.
//
// Each request passes guard.go, which checks where it comes from, and auth.go, which says who is calling. routes.go
// lists where it goes from there.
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
)

// Options are the flags of belay serve.
type Options struct {
	Addr     string   `json:"addr" is:"word default=127.0.0.1:8765" doc:"Where to listen. Any address but loopback needs a token"`
	Host     []string `json:"host" is:"word" doc:"The names by which it is reached, beside localhost and its address"`
	ReadOnly bool     `json:"read_only" doc:"Refuse every write"`
}

const (
	maxBody       = 8 << 20
	maxRunning    = 8   // actions with a store open
	maxOpen       = 512 // requests, streams included
	timeLimit     = time.Minute
	shutdownGrace = 10 * time.Second // for the requests that have begun
)

// Server serves one project.
type Server struct {
	Options
	site       app.Site
	owner      app.Identity // who started it
	ownerToken string       // empty if the owner has set none
	listener   net.Listener
	isLoopback bool
	log        *slog.Logger

	runningActions chan struct{} // has an element for each, which bounds them
	openRequests   chan struct{} // likewise
	changes        changeSignal
	serving        context.Context // it ends when the server begins to stop
	background     sync.WaitGroup  // the work that no request waits for
}

// Listening says where a server is.
type Listening struct {
	URL string `json:"url"`
}

// Print implements term.Printer.
func (l Listening) Print(p *term.Page) { p.Line("Belay is at %s. Ctrl-C stops it.", l.URL) }

// Listen takes the address. The token, which may be empty, is the owner's. The server logs to logs, as JSON.
func Listen(
	site app.Site,
	owner app.Identity,
	token string,
	options Options,
	logs io.Writer,
) (*Server, Listening, error) {
	addr, err := net.ResolveTCPAddr("tcp", options.Addr)
	if err != nil {
		issues := fault.Issues{{Path: "addr", Message: "must be like 127.0.0.1:8765: " + err.Error()}}
		return nil, Listening{}, issues.Err()
	}

	isLoopback := addr.IP.IsLoopback()
	if !isLoopback && token == "" && !site.HasTokens() {
		const format = "%s can be reached from other machines, so it needs a token"
		return nil, Listening{}, fault.New(fault.Refused, format, options.Addr).
			WithHint("Make one with `belay token add NAME`, or set BELAY_TOKEN.")
	}

	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, Listening{}, fault.New(fault.IO, "%v", err).
			WithHint("Choose another with --addr. The port 0 is any that is free.")
	}

	s := &Server{
		Options:        options,
		site:           site,
		owner:          owner,
		ownerToken:     token,
		listener:       listener,
		isLoopback:     isLoopback,
		log:            slog.New(slog.NewJSONHandler(logs, nil)),
		runningActions: make(chan struct{}, maxRunning),
		openRequests:   make(chan struct{}, maxOpen),
	}
	return s, Listening{URL: "http://" + listener.Addr().String()}, nil
}

// Serve answers until ctx ends, and then lets the requests that have begun finish.
func (s *Server) Serve(ctx context.Context) error {
	defer s.background.Wait()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.serving = ctx

	s.background.Go(func() { s.site.Watch(ctx, s.changes.broadcast, s.logFailuresOf("watch")) })
	s.background.Go(func() { s.site.Deliver(ctx, s.logFailuresOf("webhook")) })

	server := &http.Server{
		Handler:           s.guard(s.routes()),
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      timeLimit + shutdownGrace,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    32 << 10,
	}
	s.background.Go(func() { s.shutDownAfter(ctx, server) })

	s.log.Info("listening", "addr", s.listener.Addr().String(), "read_only", s.ReadOnly)
	err := server.Serve(s.listener)
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) shutDownAfter(ctx context.Context, server *http.Server) {
	<-ctx.Done()

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()

	err := server.Shutdown(grace)
	s.log.Info("stopped", "clean", err == nil)
}

func (s *Server) logFailuresOf(job string) func(error) {
	return func(err error) { s.log.Warn(job, "error", err.Error()) }
}
