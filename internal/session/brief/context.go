package brief

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

type contextInput struct {
	Paths  []string `json:"paths" is:"pattern" doc:"Files, folders or globs. Default: your task's"`
	Since  string   `json:"since" is:"word" doc:"The cursor of an earlier reply"`
	Budget int      `json:"budget" is:"min=100 max=1000000 default=6000" doc:"The most bytes in the brief"`
}

// Check implements action.Checker.
func (in *contextInput) Check(issues *fault.Issues) {
	_, isCursor := store.ParseCursor(in.Since)
	if in.Since != "" && !isCursor {
		issues.Add("since", "is not a cursor that start or context returned")
	}
}

func showContext(c *action.Call, in contextInput) (briefing, error) {
	b, err := action.Reading(readContext)(c, in)
	if err != nil {
		return briefing{}, err
	}

	noteAsTold(c.Ctx, c.Workspace, b)
	return b, nil
}

func readContext(c *action.Call, tx *store.Tx, in contextInput) (briefing, error) {
	if since, ok := store.ParseCursor(in.Since); ok {
		return news(c.Ctx, c.Workspace, tx, since, in.Paths, in.Budget)
	}
	return composeForHeldTask(c.Ctx, c.Workspace, tx, in.Paths, in.Budget)
}

type emitInput struct {
	Paths  []string `json:"paths" is:"pattern" doc:"Also give the notes on these files, folders or globs"`
	Budget int      `json:"budget" is:"min=100 max=1000000 default=6000" doc:"The most bytes in the digest"`
}

// emit writes a brief that is addressed to nobody, so that it can be pasted or kept in a file.
func emit(c *action.Call, tx *store.Tx, in emitInput) (briefing, error) {
	anonymous := *c.Workspace // no fork, since its warnings belong in this reply
	anonymous.Caller = workspace.Caller{}
	return compose(c.Ctx, &anonymous, tx, nil, in.Paths, in.Budget)
}

// Open returns the brief for a session that did not ask for one, and the subjects that it tells of.
func Open(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, budget int) (string, []string, error) {
	b, err := composeForHeldTask(ctx, ws, tx, nil, budget)
	return b.Brief, b.subjects(), err
}

// For returns the brief for a task, which may be nil, whether or not the caller holds it.
func For(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record, budget int) (string, error) {
	b, err := compose(ctx, ws, tx, task, nil, budget)
	return b.Brief, err
}

func composeForHeldTask(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	paths []string,
	budget int,
) (briefing, error) {
	held, err := namedOrHeldTask(ws.Caller, tx, "")
	if err != nil {
		return briefing{}, err
	}
	return compose(ctx, ws, tx, held, paths, budget)
}
