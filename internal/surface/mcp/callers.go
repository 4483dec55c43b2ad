package mcp

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/app"
)

// callers are the agents that have called through one client.
type callers struct {
	mu   sync.Mutex
	seen map[callerKey]app.Identity
}

type callerKey struct{ dir, harness, session, name string }

func (c *callers) add(dir string, who app.Identity) {
	who.Call = "" // it is over by the time that this is used

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen == nil {
		c.seen = map[callerKey]app.Identity{}
	}
	c.seen[callerKey{dir, who.Harness, who.ID, who.Name}] = who
}

// leave notes that they have all gone, also after the signal that ended ctx.
func (c *callers) leave(ctx context.Context) error {
	const wait = 3 * time.Second // a client soon kills a server that lingers
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wait)
	defer cancel()

	c.mu.Lock()
	defer c.mu.Unlock()
	var errs []error
	for key, who := range c.seen {
		errs = append(errs, app.Leave(ctx, key.dir, who))
	}
	return errors.Join(errs...)
}
