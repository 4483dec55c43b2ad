package web

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// agentField is the member of a body by which a caller names itself. It is no part of the action's input.
const agentField = "agent"

// serveAction runs the action that the path names, as task.add or as task/add. The body is its input.
func (s *Server) serveAction(w http.ResponseWriter, r *http.Request) {
	name := strings.ReplaceAll(r.PathValue("action"), "/", ".")
	found := s.site.Actions.Find(name)
	if found == nil {
		suggestion := text.Suggest(name, s.site.Actions.Names())
		writeError(w, fault.New(fault.NotFound, "there is no action %s%s", schema.Quote(name), suggestion).
			WithHint("GET /openapi.json lists them."))
		return
	}

	body, ok := readBody(w, r)
	if !ok {
		return
	}
	req, err := newRequest(found, callerOf(r.Context()).identity, body)
	if err != nil {
		writeError(w, err)
		return
	}

	writeReply(w, s.run(r.Context(), req))
}

// parseInput takes nothing for empty input.
func parseInput(data []byte) (schema.Object, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	return schema.ParseObject(text.Decode(data))
}

func newRequest(a *action.Action, who app.Identity, body []byte) (app.Request, error) {
	input, err := parseInput(body)
	if err != nil {
		return app.Request{}, err
	}
	req := app.Request{Action: a, Who: who, Input: input.Without(agentField)}

	agent, isGiven := input.Get(agentField)
	name, isText := agent.(string)
	if isGiven && !isText {
		req.Faults.Add(agentField, "must be text")
	}
	if name != "" {
		req.Who = who.Named(name)
	}
	return req, nil
}

// readBody returns the request's body. If it cannot, it has answered the request.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	if r.ContentLength > maxBody {
		refuseLargeBody(w)
		return nil, false
	}

	body, err := io.ReadAll(r.Body)
	if err == nil {
		return body, true
	}

	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		refuseLargeBody(w)
		return nil, false
	}

	writeError(w, fault.New(fault.Invalid, "the body did not arrive whole: %v", err))
	return nil, false
}

func refuseLargeBody(w http.ResponseWriter) {
	refusal := fault.New(fault.Invalid, "the body is larger than the limit of %s", text.Size(maxBody)).
		WithHint("Send a large change in pieces.")
	writeJSON(w, http.StatusRequestEntityTooLarge, action.Failure(refusal, nil).JSON())
}

// withBodyRead reads the body for a handler that would not name the limit.
func withBodyRead(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, ok := readBody(w, r)
		if !ok {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	}
}

// run runs an action in the server's worktree, once fewer than maxRunning others are running.
func (s *Server) run(ctx context.Context, req app.Request) action.Reply {
	req.Dir = s.site.Repo.Root
	if req.Action.Waits {
		return s.runWaiting(ctx, req)
	}

	select {
	case s.runningActions <- struct{}{}:
		defer func() { <-s.runningActions }()
		return s.site.Run(ctx, req)
	case <-ctx.Done():
		return action.Failure(ctx.Err(), nil)
	}
}

// runWaiting runs an action that mostly sleeps. It is not counted, since a few such would hold up the very writes that
// they wait for, and it ends as soon as the server begins to stop.
func (s *Server) runWaiting(ctx context.Context, req app.Request) action.Reply {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	unregister := context.AfterFunc(s.serving, cancel)
	defer unregister()

	return s.site.Run(ctx, req)
}
