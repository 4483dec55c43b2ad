// Package mcp serves the catalogue's actions over the Model Context Protocol.
package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
)

// Some harnesses show only the first 240 characters, so those carry the essence.
const instructions = "Other agents share this repository. Call start first: it briefs you and can claim a task. " +
	"Write files with change_apply, so nothing is overwritten. " +
	"Call remember for decisions, search before deciding, and finish at the end.\n\n" +
	envelope + " `describe` finds the other actions and `do` runs them. " +
	"In a worktree other than the one this server started in, pass cwd."

const envelope = "Every result is one JSON envelope. " +
	"On failure, error.issues lists each fault and error.hint gives a safe next step."

// maxRunning bounds the calls that hold a store open at once.
const maxRunning = 8

// Options are the flags of belay mcp.
type Options struct {
	Root  []string  `json:"root" is:"line" doc:"Work only inside these folders. Default: this repository and its worktrees"`
	Tools []toolSet `json:"tools" is:"default=core" doc:"Which actions to list as tools, by tier or category"`
	Only  []string  `json:"only" is:"word" doc:"Offer these tools and no others, in this project alone"`
	Relay string    `json:"relay" is:"line" doc:"Pass everything on to the server behind this socket, as a mission's agent does"`
}

// Server is one MCP server. It keeps a store open for only a moment after a call, so it holds no lock while idle and
// needs no restart after init.
type Server struct {
	app     *app.App
	roots   roots
	who     app.Identity // as the environment gives it
	parent  string       // the process that started it
	running chan struct{}
	spare   app.Spare
	callers callers
	sdk     *sdk.Server
}

// New returns a server that was started in dir.
func New(a *app.App, dir string, who app.Identity, options Options) (*Server, error) {
	roots, err := newRoots(dir, options.Root)
	if err != nil {
		return nil, err
	}

	// A name given to the server only labels its connection, since one server may serve several agents.
	who.Connection = rand.Text()
	who.Label = cmp.Or(who.Name, who.Label)
	who.Name = ""

	s := &Server{app: a, roots: roots, who: who, parent: harness.Parent(), running: make(chan struct{}, maxRunning)}
	if len(options.Only) == 0 {
		s.offerSets(options.Tools)
		return s, nil
	}
	if err := s.offerOnly(options.Only); err != nil {
		return nil, err
	}
	return s, nil
}

// offerSets lists some actions as tools, and offers the rest through do.
func (s *Server) offerSets(sets []toolSet) {
	s.sdk = newSDKServer(instructions)
	s.addTools(sets)
	s.addResources()
	s.addPrompts()
}

// offerOnly offers the named tools, and no way to any other action.
func (s *Server) offerOnly(names []string) error {
	s.sdk = newSDKServer("Belay has this project's memory and tasks. " + envelope)
	for name := range strings.SplitSeq(strings.Join(names, ","), ",") {
		if err := s.addConfinedTool(name); err != nil {
			return err
		}
	}
	return nil
}

func newSDKServer(instructions string) *sdk.Server {
	return sdk.NewServer(&sdk.Implementation{Name: "belay", Title: "Belay", Version: app.Version()}, &sdk.ServerOptions{
		Instructions:      instructions,
		CompletionHandler: completeNothing,
		Capabilities: &sdk.ServerCapabilities{
			Tools:     &sdk.ToolCapabilities{},
			Resources: &sdk.ResourceCapabilities{},
			Prompts:   &sdk.PromptCapabilities{},
		},
	})
}

// completeNothing offers no completions, since each argument is free text.
func completeNothing(context.Context, *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
	return &sdk.CompleteResult{Completion: sdk.CompletionResultDetails{Values: []string{}}}, nil
}

// Serve answers requests until in ends or ctx does. Its callers have then left.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.spare.Close()

	err := s.sdk.Run(ctx, newStdio(in, out))
	if errors.Is(err, context.Canceled) {
		err = nil // harnesses stop their servers with a signal
	}
	return errors.Join(err, s.callers.leave(ctx))
}

// run answers one request, from the folder that the caller named or else the server's own.
func (s *Server) run(ctx context.Context, req app.Request) action.Reply {
	if req.Who.Remote && req.Dir != "" {
		return action.Failure(workspace.OutOfReach("cwd", req.Dir), nil)
	}
	dir, err := s.roots.enter(req.Dir)
	if err != nil {
		return action.Failure(err, nil)
	}

	req.Roams = req.Dir == ""
	req.Dir = dir
	req.Surface = workspace.MCP
	req.Roots = s.roots
	req.Spare = &s.spare
	s.callers.add(dir, req.Who)

	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
		return s.app.Run(ctx, req)
	case <-ctx.Done():
		return action.Failure(ctx.Err(), nil)
	}
}
