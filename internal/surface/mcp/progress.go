package mcp

import (
	"context"
	"fmt"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay-dev/belay/internal/action/workspace"
)

// progress implements workspace.Watcher for a client that has asked how far its call has come.
type progress struct {
	workspace.Unwatched
	notify func(*sdk.ProgressNotificationParams)

	mu   sync.Mutex
	last string
	sent int
}

// Progress notifies at each whole percent. The protocol wants a number that only rises, and a call may have several
// steps, so that number counts the notifications.
func (p *progress) Progress(step string, done, total int) {
	message := fmt.Sprintf("%s %d%%", step, min(100*done/max(total, 1), 100))

	p.mu.Lock()
	defer p.mu.Unlock()
	if message == p.last {
		return
	}
	p.last = message
	p.sent++
	p.notify(&sdk.ProgressNotificationParams{Progress: float64(p.sent), Message: message})
}

// watcherOf returns nil unless the call has a progress token.
func watcherOf(ctx context.Context, call *sdk.CallToolRequest) workspace.Watcher {
	token := call.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	return &progress{notify: func(params *sdk.ProgressNotificationParams) {
		params.ProgressToken = token
		_ = call.Session.NotifyProgress(ctx, params) // the call goes on without it
	}}
}
