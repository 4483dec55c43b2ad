package supervisor

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrLost says that a job may not go on, since its lease is another's or its work is no longer wanted.
var ErrLost = errors.New("its lease has gone to another")

// Lease is a job's right to its work, for a limited time. Both methods return ErrLost once that right has ended. Any
// other error is taken for one that will pass.
type Lease interface {
	// Check only reads.
	Check(ctx context.Context) error
	// Renew checks the lease, and gives it its full time again.
	Renew(ctx context.Context) error
}

// Keep renews a lease that has just been taken, until release is called or ctx ends. The context that it returns ends
// once the lease is lost, or has gone unrenewed for so long that it may be.
func Keep(ctx context.Context, l Lease, ttl time.Duration) (held context.Context, release func()) {
	held, stop := context.WithCancel(ctx)

	var keeper sync.WaitGroup
	keeper.Go(func() {
		defer stop()
		renewUntilLost(held, l, ttl)
	})
	return held, func() {
		stop()
		keeper.Wait()
	}
}

func renewUntilLost(ctx context.Context, l Lease, ttl time.Duration) {
	uninterrupted := context.WithoutCancel(ctx) // a write that has begun is completed
	renewedAt := time.Now()

	for time.Since(renewedAt) < ttl {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(ttl/4, pollInterval)):
		}

		if time.Since(renewedAt) <= ttl/3 {
			if err := l.Check(uninterrupted); errors.Is(err, ErrLost) {
				return
			}
			continue
		}

		err := l.Renew(uninterrupted)
		if errors.Is(err, ErrLost) {
			return
		}
		if err == nil {
			renewedAt = time.Now()
		}
	}
}
