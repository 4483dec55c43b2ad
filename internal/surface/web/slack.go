package web

import (
	"context"
	"net/http"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/app"
	"github.com/belay-dev/belay/internal/platform/fault"
)

const (
	slackPatience = time.Second      // Slack takes a click for lost unless it has an answer within three
	slackTimeout  = 25 * time.Minute // it takes an update of the message for thirty
)

// serveSlackAnswer decides a request as the person who has clicked a button in Slack. If that takes long, as when the
// store is busy, it goes on after Slack has had its answer.
func (s *Server) serveSlackAnswer(w http.ResponseWriter, r *http.Request) {
	body, ok := readBody(w, r)
	if !ok {
		return
	}

	timestamp := r.Header.Get("X-Slack-Request-Timestamp")
	signature := r.Header.Get("X-Slack-Signature")
	click, err := s.site.ReadSlackClick(timestamp, signature, body)
	if err != nil {
		writeError(w, err)
		return
	}
	click.Request.Who.Remote = true
	click.Request.Who.ReadOnly = s.ReadOnly

	ctx := context.WithoutCancel(r.Context())
	decided := make(chan action.Reply, 1)
	s.background.Go(func() {
		reply := s.runWhenFree(ctx, click.Request)
		decided <- reply
		s.showInSlack(ctx, click, reply)
	})

	select {
	case reply := <-decided:
		writeReply(w, reply)
	case <-time.After(slackPatience):
		writeReply(w, action.Success(nil, []string{"the store is busy, so the outcome follows in the message"}))
	}
}

// runWhenFree runs an action, and again for as long as another process keeps the store locked. Once the server stops,
// it has the same grace as a request.
func (s *Server) runWhenFree(ctx context.Context, req app.Request) action.Reply {
	ctx, cancel := context.WithTimeout(ctx, slackTimeout)
	defer cancel()

	unregister := context.AfterFunc(s.serving, func() { time.AfterFunc(shutdownGrace, cancel) })
	defer unregister()

	for {
		reply := s.run(ctx, req)
		if reply.OK || reply.Error.Code != fault.Locked {
			return reply
		}

		select {
		case <-ctx.Done():
			return reply
		case <-time.After(time.Second):
		}
	}
}

func (s *Server) showInSlack(ctx context.Context, click app.SlackClick, reply action.Reply) {
	var err error
	if reply.OK {
		err = click.Answer.ShowDecided(ctx)
	} else {
		err = click.Answer.ShowFailure(ctx, reply.Error)
	}

	if err != nil {
		s.log.Warn("slack", "error", err.Error())
	}
}
