package fsx

import (
	"context"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// LockMode says whom a lock keeps out.
type LockMode int

// The modes.
const (
	Exclusive LockMode = iota
	Shared             // it keeps out only an exclusive holder
)

// Await takes the operating system's lock on path, whose folder must exist. Unlike Lock it sleeps until its turn,
// so many waiters leave the processor to the holder. After waiting too long it fails with fault.Locked.
func Await(ctx context.Context, path string, mode LockMode, wait time.Duration) (unlock func(), err error) {
	lock := flock.New(path, flock.SetPermissions(0o600))
	release := func() { _ = lock.Unlock() } // closing the descriptor unlocks anyway
	try, take := lock.TryLock, lock.Lock
	if mode == Shared {
		try, take = lock.TryRLock, lock.RLock
	}
	held, err := try()
	if err != nil {
		return nil, err
	}
	if held {
		return release, nil
	}

	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	taken := make(chan error)
	go func() {
		select {
		case taken <- take():
		case <-ctx.Done(): // nobody waits any more
			release()
		}
	}()
	select {
	case err := <-taken:
		if err != nil {
			return nil, err
		}
		return release, nil
	case <-ctx.Done():
		return nil, fault.New(fault.Locked, "another process has held %s for too long", path).WithHint("Try again.")
	}
}
