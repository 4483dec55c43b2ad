package fsx

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay-dev/belay/internal/platform/failpoint"
)

const lockPoll = 3 * time.Millisecond

// ErrBusy says that another process still held a lock when the caller gave up waiting.
var ErrBusy = errors.New("another process holds the lock")

// Lock takes the operating system's lock on path, which vanishes with its process. It tries once, and then for as
// long as keepWaiting says so. After that it returns ErrBusy.
func Lock(ctx context.Context, path string, keepWaiting func() bool) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if failpoint.Hit("lock") != nil { // the swarm runs without locks, to show that its checker notices
		return func() {}, nil
	}

	lock := flock.New(path, flock.SetPermissions(0o666))
	for {
		held, err := lock.TryLock()
		if err != nil {
			return nil, err
		}
		if held {
			return func() { _ = lock.Unlock() }, nil // closing the descriptor unlocks anyway
		}
		if !keepWaiting() {
			return nil, ErrBusy
		}

		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockPoll):
		}
	}
}

// For returns a keepWaiting function that gives up after d.
func For(d time.Duration) func() bool {
	deadline := time.Now().Add(d)
	return func() bool { return time.Now().Before(deadline) }
}

// Forever is a keepWaiting function that never gives up.
func Forever() bool { return true }
