package brief

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Open returns the brief for a session that did not ask for one.
func Open(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, budget int) (string, error) {
	b, err := briefOnly(action.Shim(ctx, ws), tx, contextInput{Budget: budget})
	return b.Brief, err
}

// For returns the brief for a task, which may be nil, whether or not the caller holds it.
func For(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record, budget int) (string, error) {
	b, err := compose(ctx, ws, tx, task, nil, budget)
	return b.Brief, err
}

// Abandon finishes for a session that ended without doing so. It leaves a
// handoff if the session held a task, or had edited files that are not sealed.
func Abandon(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, unsealed []string) error {
	mine, err := task.Mine(ws.Caller, tx)
	if err != nil || len(mine) > 0 && ws.Caller.Assigned != "" { // its dispatcher does that
		return err
	}
	var in finishInput
	if len(mine)+len(unsealed) > 0 {
		in.Summary = ws.Caller.Name + " ended its session without finishing."
	}
	if len(unsealed) > 0 {
		in.Summary += " Its edits are in the tree, and not sealed: " + text.Some(unsealed, 30) + "."
	}
	_, err = leave(ctx, ws, tx, in)
	return err
}
