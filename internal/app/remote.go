package app

import (
	"context"
	"os"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/token"
	"github.com/belay-dev/belay/internal/manage/webhook"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

func (req Request) checkAllowed(input schema.Object) error {
	switch {
	case req.Who.ReadOnly && req.Action.Effect != action.Reads && !req.Looks:
		return fault.New(fault.Refused, "%s writes, and you may only read here", req.Action.Name).WithHint("Use the command line, or a server and a token that are not read-only.")
	case !req.Who.Remote || req.Looks:
		return nil
	case !req.Action.OverHTTP:
		return fault.New(fault.Refused, "%s is not offered over HTTP", req.Action.Name).WithHint("Run it on the server's machine.")
	}
	for _, m := range input {
		if req.Action.IsLocal(m.Name) && m.Value != false && m.Value != "" {
			return fault.Issues{{Path: m.Name, Message: "is not offered over HTTP"}}.As(fault.Refused).WithHint("Leave it out.")
		}
	}
	return nil
}

// Site is a project that is served.
type Site struct {
	*App
	Repo git.Repo
}

// Site returns the project at dir, which must be set up.
func (a *App) Site(ctx context.Context, dir string) (s Site, err error) {
	s.App = a
	err = within(ctx, dir, func(c *action.Call) error {
		s.Repo = c.Repo
		return nil
	})
	return s, err
}

func within(ctx context.Context, dir string, fn func(*action.Call) error) error {
	ws := workspace.New(workspace.Origin{Dir: dir}, workspace.Unwatched{}, termsOf(action.Spec{Name: "serve"}))
	err := ws.Open(ctx, dir)
	defer ws.Close()
	if err != nil {
		return err
	}
	c := action.Shim(ctx, ws)
	if err := itself.resolve(c); err != nil {
		return err
	}
	return fn(c)
}

// HasTokens reports whether callers must have one.
func (s Site) HasTokens() bool { return token.InUse(s.Repo) }

// Holder returns the caller that a token stands for.
func (s Site) Holder(secret string) (Identity, bool) {
	h, found := token.Find(s.Repo, secret)
	who := Identity{Name: h.Name, Fixed: true, Person: h.Role == token.Person, ReadOnly: h.Role == token.Viewer}
	who.Model = h.Model
	return who, found
}

// SlackAnswer returns the request that a click in Slack amounts to.
func (s Site) SlackAnswer(timestamp, signature string, body []byte) (Request, error) {
	a, err := webhook.ReadAnswer(s.Repo, timestamp, signature, body)
	input := schema.Object{}.With("id", a.Request).With("answer", a.Option).With("note", "Answered in Slack.")
	return Request{Action: s.Actions.Find("request.resolve"), Input: input, Who: Identity{Name: a.Person, Fixed: true, Person: true}}, err
}

// keep runs fn on the open project until ctx ends, and again after a failure.
func (s Site) keep(ctx context.Context, failed func(error), fn func(*action.Call) error) {
	for {
		if err := within(ctx, s.Repo.Root, fn); err != nil && ctx.Err() == nil {
			failed(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
	}
}

// Deliver serves the webhooks until ctx ends.
func (s Site) Deliver(ctx context.Context, failed func(error)) {
	s.keep(ctx, failed, func(c *action.Call) error {
		webhook.Serve(c.Ctx, c.Workspace, failed)
		return nil
	})
}

// Watch calls changed after each write, and each denial, until ctx ends.
func (s Site) Watch(ctx context.Context, changed func(), failed func(error)) {
	s.keep(ctx, failed, func(c *action.Call) error {
		var seen [2]int64
		for ctx.Err() == nil {
			var now [2]int64
			if info, err := os.Stat(statedir.Of(s.Repo).Denials().String()); err == nil {
				now[1] = info.ModTime().UnixNano()
			}
			if err := c.View(c.Ctx, func(tx *store.Tx) (err error) { now[0], err = tx.Seq(); return err }); err != nil {
				return err
			} else if now != seen {
				seen = now
				changed()
			}
			waiting, stop := context.WithTimeout(ctx, 2*time.Second)
			err := c.Store.Await(waiting, now[0])
			timedOut := waiting.Err() != nil
			if stop(); err != nil && !timedOut {
				return err
			}
		}
		return nil
	})
}
