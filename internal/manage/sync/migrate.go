package sync

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// backend is input that names a database.
type backend string

const (
	sqlite   backend = "sqlite"
	postgres backend = "postgres"
)

// Choices implements schema.Chooser.
func (backend) Choices() []string { return []string{string(postgres), string(sqlite)} }

type migrateInput struct {
	To backend `json:"to" is:"required" doc:"Where the store goes"`
}

type migrated struct {
	To          backend `json:"to"`
	Moved       bool    `json:"moved"`
	Server      string  `json:"server,omitempty"`
	Copied      int     `json:"copied"`
	StateDigest string  `json:"state_digest,omitempty"`
}

func (m migrated) Print(p *term.Page) {
	switch {
	case !m.Moved:
		p.Line("The store is in %s already.", m.To)
	case m.To == postgres:
		p.Line("Moved %s to PostgreSQL at %s.", text.Count(m.Copied, "op"), m.Server)
	default:
		p.Line("Copied %s into .git. PostgreSQL at %s keeps the project for its other clones.",
			text.Count(m.Copied, "op"), m.Server)
	}
	p.Field("state digest", m.StateDigest)
}

// migrate takes the repository's nested projects along, or their clones would look in different places.
func migrate(c *action.Call, in migrateInput) (migrated, error) {
	out, err := moveStore(c.Ctx, c.Workspace, in.To)
	if err != nil {
		return migrated{}, err
	}
	if c.Nested != "" {
		return out, nil
	}
	return out, moveNestedStores(c.Ctx, c.Workspace, in.To)
}

func moveNestedStores(ctx context.Context, ws *workspace.Workspace, to backend) error {
	links, err := ws.AllLinks(ctx)
	if err != nil {
		return err
	}

	for _, link := range links {
		if !link.Nested {
			continue
		}
		err := ws.Visit(ctx, link, func(there *workspace.Workspace) error {
			if there.Nested == "" { // a submodule is a repository of its own
				return nil
			}
			_, err := moveStore(ctx, there, to)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func moveStore(ctx context.Context, ws *workspace.Workspace, to backend) (migrated, error) {
	if backendOf(ws.Store) == to {
		return migrated{To: to}, nil
	}

	move := moveToServer
	if to == sqlite {
		move = moveToFile
	}
	moved, err := move(ctx, ws)
	warnOfMove(ws.Console, moved) // the ops may have been copied before a later step failed
	if err != nil {
		return migrated{}, err
	}
	return migrated{To: to, Moved: true, Server: moved.Server, Copied: moved.Copied, StateDigest: moved.Digest}, nil
}

func backendOf(s *store.Store) backend {
	if s.Server != "" {
		return postgres
	}
	return sqlite
}

func moveToServer(ctx context.Context, ws *workspace.Workspace) (store.Moved, error) {
	if ws.Home.URL == "" {
		return store.Moved{}, fault.New(fault.Invalid, "%s is not set", store.URLVariable).
			WithHint("Set it like postgres://USER@HOST:5432/DATABASE.")
	}
	return ws.Home.MoveToServer(ctx, ws.Store, ws.Writer(ctx))
}

func moveToFile(ctx context.Context, ws *workspace.Workspace) (store.Moved, error) {
	moved, err := ws.Home.MoveToFile(ctx, ws.Store, ws.Writer(ctx))
	if err != nil {
		return moved, err
	}

	if ws.Home.URL != "" && ws.Nested == "" {
		ws.Warn("this clone no longer uses %s, so unset it", store.URLVariable)
	}
	return moved, nil
}

func warnOfMove(console *workspace.Console, moved store.Moved) {
	if moved.Conflicts > 0 {
		console.Warn("%s in conflict, which may be claims: `belay record find --conflicted`",
			text.Count(moved.Conflicts, "record"))
	}
	if moved.Private > 0 {
		console.Warn("%s of private records stay on this machine, out of sight until `belay migrate sqlite`",
			text.Count(moved.Private, "op"))
	}
}
