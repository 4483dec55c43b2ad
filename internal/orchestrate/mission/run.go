package mission

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type runInput struct {
	draftInput
	pacing
}

func run(c *action.Call, in runInput) (Mission, error) {
	l := launch{tools: c.Catalogue, pacing: in.pacing}
	return l.run(c.Ctx, c.Workspace, func(ws *workspace.Workspace, tx *store.Tx) (Mission, error) {
		return in.write(ws, tx, l.tools, false)
	})
}

type resumeInput struct {
	missionInput
	options
	pacing
}

func start(c *action.Call, in resumeInput) (Mission, error) {
	return in.goOnFrom(c.Ctx, c.Workspace, c.Catalogue, record.Drafted)
}

func resume(c *action.Call, in resumeInput) (Mission, error) {
	return in.goOnFrom(c.Ctx, c.Workspace, c.Catalogue, record.Running, record.Blocked, record.Failed)
}

// goOnFrom launches a mission that has one of some statuses.
func (in resumeInput) goOnFrom(
	ctx context.Context, ws *workspace.Workspace, tools action.Catalogue, statuses ...string,
) (Mission, error) {
	l := launch{tools: tools, options: in.options, pacing: in.pacing}
	return l.run(ctx, ws, func(ws *workspace.Workspace, tx *store.Tx) (Mission, error) {
		m, err := read(ws, tx, in.ID)
		if err != nil {
			return Mission{}, err
		}
		m.warnIfRecipeChanged(ws)

		if !slices.Contains(statuses, m.Status) {
			return Mission{}, fault.New(fault.Conflict, "mission %s is %s", m.Item, m.Status).
				WithHint("`belay mission start` starts a draft, " +
					"and `belay mission resume` continues one that has stopped short.")
		}
		return m, nil
	})
}

func (m Mission) warnIfRecipeChanged(ws *workspace.Workspace) {
	_, source, err := findRecipe(ws, m.Recipe)
	if err == nil && source != m.record.Get(record.Recipe) {
		ws.Warn("the mission keeps its own copy of the recipe %s, which differs from the file", m.Recipe)
	}
}
