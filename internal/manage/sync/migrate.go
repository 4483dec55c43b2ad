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

type backend string

const (
	sqlite   backend = "sqlite"
	postgres backend = "postgres"
)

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
		p.Line("Copied %s into .git. PostgreSQL at %s keeps the project for its other clones.", text.Count(m.Copied, "op"), m.Server)
	}
	p.Field("state digest", m.StateDigest)
}

// migrate takes the repository's nested projects along, or their clones would look in different places.
func migrate(c *action.Call, in migrateInput) (migrated, error) {
	out, err := migrateOne(c.Ctx, c.Workspace, in)
	if err != nil || c.Nested != "" {
		return out, err
	}
	links, err := c.AllLinks(c.Ctx)
	for _, l := range links {
		if l.Nested && err == nil {
			err = c.VisitCall(l, func(other *action.Call) (err error) {
				if other.Nested != "" { // a submodule is a repository of its own
					_, err = migrateOne(other.Ctx, other.Workspace, in)
				}
				return err
			})
		}
	}
	return out, err
}

func migrateOne(ctx context.Context, ws *workspace.Workspace, in migrateInput) (out migrated, err error) {
	var moved store.Moved
	switch out.To = in.To; {
	case (ws.Store.Server != "") == (in.To == postgres):
		return out, nil
	case in.To == sqlite:
		if moved, err = ws.Home.MoveToFile(ctx, ws.Store, ws.Writer(ctx)); err == nil && ws.Home.URL != "" && ws.Nested == "" {
			ws.Warn("this clone no longer uses %s, so unset it", store.URLVariable)
		}
	case ws.Home.URL == "":
		return out, fault.New(fault.Invalid, "%s is not set", store.URLVariable).WithHint("Set it like postgres://USER@HOST:5432/DATABASE.")
	default:
		moved, err = ws.Home.MoveToServer(ctx, ws.Store, ws.Writer(ctx))
	}
	if moved.Conflicts > 0 {
		ws.Warn("%s in conflict, which may be claims: `belay record find --conflicted`", text.Count(moved.Conflicts, "record"))
	}
	if moved.Private > 0 {
		ws.Warn("%s of private records stay on this machine, out of sight until `belay migrate sqlite`", text.Count(moved.Private, "op"))
	}
	return migrated{in.To, true, moved.Server, moved.Copied, moved.Digest}, err
}
