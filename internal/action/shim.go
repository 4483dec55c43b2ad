package action

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
)

// Shim wraps a workspace for code below a handler that still takes a Call.
func Shim(ctx context.Context, ws *workspace.Workspace) *Call { return &Call{Ctx: ctx, Workspace: ws} }

// Copy is Workspace.Fork for such code.
func (c *Call) Copy(ctx context.Context) *Call {
	other := *c
	other.Ctx, other.Workspace = ctx, c.Fork()
	return &other
}

// VisitCall is Workspace.Visit for such code.
func (c *Call) VisitCall(l workspace.Link, fn func(*Call) error) error {
	return c.Visit(c.Ctx, l, func(there *workspace.Workspace) error { return fn(Shim(c.Ctx, there)) })
}
