package app

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/session/hookrule"
)

// Leave notes that the MCP client through which an agent called from dir has gone.
//
// An agent that is known only by that connection can never call again, so what it holds is handed over. One with a
// session or a name keeps that, since its server may only be restarting, and is at work again with its next call.
func Leave(ctx context.Context, dir string, who Identity) error {
	p := openProject(ctx, unwatched("finish", workspace.Origin{Surface: workspace.MCP, Dir: dir}))
	defer p.Close()
	if p.Store == nil {
		return nil
	}
	if err := p.identify(ctx, who); err != nil {
		return nil // none of its calls was run either
	}

	switch {
	case p.Caller.Assigned != "": // its dispatcher knows when it ends
		return nil
	case p.Caller.ID == agent.ID("connection", who.Connection):
		return hookrule.Leave(ctx, p.Workspace)
	case !p.Caller.Hooked:
		if err := timeline.Of(p.Repo, p.Config).EndSession(ctx, timeline.AgentOf(p.Caller)); err != nil {
			return err
		}
	}
	return p.Update(ctx, func(tx *store.Tx) error { return agent.EndSession(p.Caller, tx) })
}
