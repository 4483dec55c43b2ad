// Package mcp serves the catalogue's actions over the Model Context Protocol.
package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/harness"
)

// Some harnesses show only the first 240 characters, so those carry the essence.
const instructions = "Other agents share this repository. Call start first: it briefs you and can claim a task. " +
	"Write files with change_apply, so nothing is overwritten. Call remember for decisions, search before deciding, and finish at the end.\n\n" +
	envelope + " `describe` lists the other actions and `do` runs them. In a worktree other than the one this server started in, pass cwd."

const envelope = "Every result is one JSON envelope. On failure, error.issues lists each fault and error.hint gives a safe next step."

// maxRunning bounds the calls that hold a store open at once.
const maxRunning = 8

// Options are the flags of belay mcp.
type Options struct {
	Root  []string  `json:"root" is:"line" doc:"Work only inside these folders. Default: this repository and its worktrees"`
	Tools []toolSet `json:"tools" is:"default=core" doc:"Which actions to list as tools, by tier or category"`
	Only  []string  `json:"only" is:"word" doc:"Offer these tools and no others, in this project alone"`
	Relay string    `json:"relay" is:"line" doc:"Pass everything on to the server behind this socket, as a mission's agent does"`
}

// Server is one MCP server. It keeps no store open between calls, so it holds
// no lock while idle and needs no restart after init.
type Server struct {
	app     *app.App
	roots   roots
	who     app.Identity // as the environment gives it
	parent  string       // the process that started it
	running chan struct{}
	sdk     *sdk.Server
}

// New returns a server that was started in dir.
func New(a *app.App, dir string, who app.Identity, options Options) (*Server, error) {
	roots, err := newRoots(dir, options.Root)
	if err != nil {
		return nil, err
	}
	who.Connection, who.Label, who.Name = rand.Text(), cmp.Or(who.Name, who.Label), ""
	s := &Server{app: a, roots: roots, who: who, parent: harness.Parent(), running: make(chan struct{}, maxRunning)}
	return s, s.offer(options)
}

func (s *Server) offer(options Options) error {
	told := instructions
	if len(options.Only) > 0 {
		told = "Belay has this project's memory and tasks. " + envelope
	}
	s.sdk = sdk.NewServer(&sdk.Implementation{Name: "belay", Title: "Belay", Version: app.Version()}, &sdk.ServerOptions{
		Instructions: told,
		CompletionHandler: func(context.Context, *sdk.CompleteRequest) (*sdk.CompleteResult, error) { // each argument is free text
			return &sdk.CompleteResult{Completion: sdk.CompletionResultDetails{Values: []string{}}}, nil
		},
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}, Resources: &sdk.ResourceCapabilities{}, Prompts: &sdk.PromptCapabilities{}},
	})
	if len(options.Only) > 0 {
		return s.addOnly(options.Only)
	}
	s.addTools(options.Tools)
	s.addResources()
	s.addPrompts()
	return nil
}

// Serve answers requests until in ends or ctx does.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	err := s.sdk.Run(ctx, newStdio(in, out))
	if errors.Is(err, context.Canceled) {
		return nil // harnesses stop their servers with a signal
	}
	return err
}

// run answers one request, from the folder that the caller named or else the server's own.
func (s *Server) run(ctx context.Context, req app.Request) action.Reply {
	var err error
	if req.Who.Remote && req.Dir != "" {
		return action.Failure(workspace.OutOfReach("cwd", req.Dir), nil)
	}
	req.Roams = req.Dir == ""
	if req.Dir, err = s.roots.enter(req.Dir); err != nil {
		return action.Failure(err, nil)
	}
	req.Surface, req.Roots = workspace.MCP, s.roots
	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
		return s.app.Run(ctx, req)
	case <-ctx.Done():
		return action.Failure(ctx.Err(), nil)
	}
}

// identify works out who makes one request. One server may serve many agents,
// and its environment may be that of another harness above this one.
func identify[P sdk.Params](s *Server, req *sdk.ServerRequest[P]) app.Identity {
	who := s.who
	if who.Remote { // no hook of this machine has seen its session
		return who
	}
	if client := req.ClientInfo(); client != nil {
		if name := harness.FromClient(client.Name); name != "" && (name != who.Harness || name == "codex") {
			who.Session = harness.Session{Harness: name, Model: who.Model}
		}
	}
	meta := req.Params.GetMeta()
	if who.Call, _ = meta["claudecode/toolUseId"].(string); who.Call != "" || who.Harness == "claude" {
		who.Harness, who.Process = "claude", s.parent // the id in the environment goes stale
	}
	thread, _ := meta["threadId"].(string)
	session, _ := meta["sessionId"].(string)
	if thread != "" || session != "" && who.Harness == "codex" {
		turn, _ := meta["x-codex-turn-metadata"].(map[string]any)
		parent, _ := turn["parent_thread_id"].(string)
		who.Session = harness.Codex(thread, session, parent)
		who.Model = s.who.Model
	}
	return who
}
