package supervisor

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
)

// Lock is a file that a process locks for as long as it looks after something. The system frees it when the process
// dies, so work that reads as running while its lock is free has lost its supervisor.
type Lock string

// Take takes the lock. If another process keeps it for longer than the patience, the error is fsx.ErrBusy.
func (l Lock) Take(ctx context.Context, patience time.Duration) (unlock func(), err error) {
	return fsx.Lock(ctx, string(l), fsx.For(patience))
}

// IsFree reports whether the lock is known to be free.
func (l Lock) IsFree(ctx context.Context) bool {
	return l.try(ctx) == nil
}

// IsHeld reports whether the lock is known to be held. It creates no file.
func (l Lock) IsHeld(ctx context.Context) bool {
	if _, err := os.Stat(string(l)); err != nil {
		return false
	}
	return errors.Is(l.try(ctx), fsx.ErrBusy)
}

func (l Lock) try(ctx context.Context) error {
	unlock, err := l.Take(ctx, 0)
	if err != nil {
		return err
	}
	unlock()
	return nil
}
