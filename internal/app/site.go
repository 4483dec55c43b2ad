package app

import (
	"context"
	"os"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/manage/token"
	"github.com/belay-dev/belay/internal/manage/webhook"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

const (
	retryAfter = 2 * time.Second // a failure of the server's background work
	filePoll   = time.Second     // for what is no op, which the store does not signal
)

// Site is a project that is served over HTTP.
type Site struct {
	*App
	Repo git.Repo
}

// Site returns the project at dir, which must be set up.
func (a *App) Site(ctx context.Context, dir string) (Site, error) {
	site := Site{App: a}
	err := asBelay(ctx, dir, func(ws *workspace.Workspace) error {
		site.Repo = ws.Repo
		return nil
	})
	return site, err
}

// asBelay runs fn on the project at dir, in Belay's own name.
func asBelay(ctx context.Context, dir string, fn func(*workspace.Workspace) error) error {
	p := openProject(ctx, unwatched("serve", workspace.Origin{Dir: dir}))
	defer p.Close()
	if p.unready != nil {
		return p.unready
	}

	if err := p.identify(ctx, itself); err != nil {
		return err
	}
	return fn(p.Workspace)
}

// HasTokens reports whether callers must have one.
func (s Site) HasTokens() bool { return token.InUse(s.Repo) }

// Holder returns the caller that a token stands for.
func (s Site) Holder(secret string) (Identity, bool) {
	holder, found := token.Find(s.Repo, secret)
	who := Identity{
		Name:     holder.Name,
		Fixed:    true,
		Person:   holder.Role == token.Person,
		ReadOnly: holder.Role == token.Viewer,
	}
	who.Model = holder.Model
	return who, found
}

// SlackClick is a click in Slack, and the request that it amounts to.
type SlackClick struct {
	Answer  webhook.Answer
	Request Request
}

// ReadSlackClick checks and reads what Slack has sent.
func (s Site) ReadSlackClick(timestamp, signature string, body []byte) (SlackClick, error) {
	click, err := webhook.ReadAnswer(s.Repo, timestamp, signature, body)
	if err != nil {
		return SlackClick{}, err
	}

	req := Request{
		Action: s.Actions.Find("request.resolve"),
		Input: schema.Object{}.With("id", click.Request).
			With("answer", click.Option).
			With("note", "Answered in Slack."),
		Who: Identity{Name: click.Person, Fixed: true, Person: true},
	}
	return SlackClick{Answer: click, Request: req}, nil
}

// Deliver serves the webhooks until ctx ends.
func (s Site) Deliver(ctx context.Context, failed func(error)) {
	s.keepRunning(ctx, failed, func(ws *workspace.Workspace) error {
		return webhook.Serve(ctx, ws, failed)
	})
}

// Watch calls changed after each write, denial, step or loss, and when a merge queue or a pause changes, until ctx
// ends.
func (s Site) Watch(ctx context.Context, changed func(), failed func(error)) {
	s.keepRunning(ctx, failed, func(ws *workspace.Workspace) error {
		var seen activity
		for ctx.Err() == nil {
			now, err := latestActivity(ctx, ws)
			if err != nil {
				return err
			}
			if now != seen {
				seen = now
				changed()
			}

			if err := awaitWrite(ctx, ws.Store, now.seq); err != nil {
				return err
			}
		}
		return nil
	})
}

// keepRunning runs fn on the open project until ctx ends, and again after a failure.
func (s Site) keepRunning(ctx context.Context, failed func(error), fn func(*workspace.Workspace) error) {
	for {
		err := asBelay(ctx, s.Repo.Root, fn)
		if err != nil && ctx.Err() == nil {
			failed(err)
		}

		select {
		case <-ctx.Done():
			return
		case <-time.After(retryAfter):
		}
	}
}

// activity is how far the log has come, and all else that the dashboard shows.
type activity struct {
	seq      int64
	timeline timeline.Extent
	deniedAt int64
	queuedAt int64
	pausedAt int64
}

func latestActivity(ctx context.Context, ws *workspace.Workspace) (activity, error) {
	state := statedir.Of(ws.Repo)
	latest := activity{
		deniedAt: modifiedAt(state.Denials().String()),
		queuedAt: modifiedAt(state.MergeQueues()), // a queue is saved by a rename
		pausedAt: modifiedAt(state.Pauses()),
	}
	// A timeline that cannot be read must not silence the log. Its own page says what is wrong.
	latest.timeline, _ = timeline.Of(ws.Repo, ws.Config).Extent(ctx)

	err := ws.View(ctx, func(tx *store.Tx) (err error) {
		latest.seq, err = tx.Seq()
		return err
	})
	return latest, err
}

// modifiedAt returns 0 if there is no such file.
func modifiedAt(name string) int64 {
	info, err := os.Stat(name)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// awaitWrite returns once the log is longer than seq, or it is time to look for what is no op.
func awaitWrite(ctx context.Context, s *store.Store, seq int64) error {
	ctx, cancel := context.WithTimeout(ctx, filePoll)
	defer cancel()

	err := s.Await(ctx, seq)
	if ctx.Err() != nil {
		return nil
	}
	return err
}
