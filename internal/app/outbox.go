package app

import (
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/manage/outbox"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
)

// enqueue keeps a request that could not reach the server.
func enqueue(ws *workspace.Workspace, input schema.Object, outage error) (term.Printer, error) {
	receipt, err := outbox.Put(ws, input)
	if err != nil {
		return nil, err
	}
	ws.Warn("this is queued locally, and nobody else sees it yet: %v", outage)
	return receipt, nil
}

// sendOutbox runs the requests that have waited for the server, each in the name of whoever made it.
func sendOutbox(ctx context.Context, ws *workspace.Workspace, actions action.Catalogue) {
	outbox.Send(ws.Home, ws.Console, func(request outbox.Request) error {
		act := actions.Find(request.Action)
		if act == nil || !act.Queues {
			return outbox.ErrUnknown
		}
		input, err := schema.ParseObject(request.Input)
		if err != nil {
			return err
		}

		theirs := ws.Fork()
		theirs.Caller = workspace.Caller{Actor: request.Actor}
		theirs.Terms = termsOf(act.Spec)
		theirs.Terms.Request = request.ID

		call := &action.Call{Ctx: ctx, Workspace: theirs, Spec: act.Spec, Catalogue: actions}
		handler, err := act.Bind(call, input, nil)
		if err != nil {
			return err
		}
		_, err = handler()
		return err
	})
}
