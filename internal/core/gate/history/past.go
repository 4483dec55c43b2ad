package history

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// Past is a Reader that is bound to one context.
type Past struct {
	*Reader
	ctx context.Context
}

// New is NewReader for a caller that passes no context to Writes and Last.
func New(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) *Past {
	return &Past{Reader: NewReader(ctx, ws, tx), ctx: ctx}
}

// Writes is Reader.Writes.
func (p *Past) Writes(path string) ([]Write, error) { return p.Reader.Writes(p.ctx, path) }

// Last is Reader.LastWrite.
func (p *Past) Last(path string) (Write, error) { return p.LastWrite(p.ctx, path) }
