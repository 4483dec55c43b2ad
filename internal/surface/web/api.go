package web

import (
	"bytes"
	"cmp"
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

func statusOf(reply action.Reply) int {
	if reply.OK {
		return http.StatusOK
	}
	return Status(reply.Error.Code)
}

// Status returns the HTTP status of a failure.
func Status(code fault.Code) int {
	switch code {
	case fault.Unauthorized:
		return http.StatusUnauthorized
	case fault.Unreachable:
		return http.StatusServiceUnavailable
	}
	return cmp.Or(map[int]int{2: http.StatusBadRequest, 3: http.StatusNotFound, 4: http.StatusConflict, 5: http.StatusForbidden}[code.Exit()], http.StatusInternalServerError)
}

func send(w http.ResponseWriter, status int, body []byte) {
	if w.Header().Set("Content-Type", "application/json"); status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // the caller may have gone
}

func answer(w http.ResponseWriter, reply action.Reply) { send(w, statusOf(reply), reply.JSON()) }

func fail(w http.ResponseWriter, err error) { answer(w, action.Failure(err, nil)) }

// bodyOf answers the request itself if there is none to be had.
func bodyOf(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		send(w, http.StatusRequestEntityTooLarge, action.Failure(fault.New(fault.Invalid, "the body is larger than the limit of %s", text.Size(maxBody)).WithHint("Send a large change in pieces."), nil).JSON())
	} else if err != nil {
		fail(w, fault.New(fault.Invalid, "the body did not arrive whole: %v", err))
	}
	return body, err == nil
}

// run bounds the stores that are open. An action that only waits takes no turn, and ends with the server.
func (s *Server) run(ctx context.Context, req app.Request) action.Reply {
	if req.Dir = s.site.Repo.Root; req.Action.Name == "mail.wait" || req.Action.Name == "changes" {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.closing, cancel)()
		return s.site.Run(ctx, req)
	}
	select {
	case s.running <- struct{}{}:
		defer func() { <-s.running }()
		return s.site.Run(ctx, req)
	case <-ctx.Done():
		return action.Failure(ctx.Err(), nil)
	}
}

func (s *Server) act(w http.ResponseWriter, r *http.Request) {
	name := strings.ReplaceAll(r.PathValue("action"), "/", ".")
	req := app.Request{Action: s.site.Actions.Find(name), Who: callerOf(r.Context()).who}
	if req.Action == nil {
		fail(w, fault.New(fault.NotFound, "there is no action %s%s", schema.Quote(name), text.Suggest(name, s.site.Actions.Names())).WithHint("GET /openapi.json lists them."))
		return
	}
	body, ok := bodyOf(w, r)
	if !ok {
		return
	} else if len(bytes.TrimSpace(body)) > 0 {
		var err error
		if req.Input, err = schema.ParseObject(text.Decode(body)); err != nil {
			fail(w, err)
			return
		}
	}
	agent, given := req.Input.Get("agent")
	if name, isText := agent.(string); given && !isText {
		req.Faults.Add("agent", "must be text")
	} else if name != "" {
		req.Who = req.Who.Named(name)
	}
	req.Input = req.Input.Without("agent")
	answer(w, s.run(r.Context(), req))
}

// health says nothing of the project, since anyone may ask.
func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	if _, err := s.site.Site(r.Context(), s.site.Repo.Root); err != nil {
		fail(w, fault.New(fault.Unreachable, "the store cannot be opened").WithHint("`belay doctor` says why."))
		return
	}
	answer(w, action.Success(nil, nil))
}

func (s *Server) slack(w http.ResponseWriter, r *http.Request) {
	body, ok := bodyOf(w, r)
	if !ok {
		return
	}
	req, err := s.site.SlackAnswer(r.Header.Get("X-Slack-Request-Timestamp"), r.Header.Get("X-Slack-Signature"), body)
	if req.Who.Remote, req.Who.ReadOnly = true, s.ReadOnly; err != nil {
		fail(w, err)
		return
	}
	answer(w, s.run(r.Context(), req))
}
