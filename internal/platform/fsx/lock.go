package fsx

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay-dev/belay/internal/platform/failpoint"
)

const lockPoll = 3 * time.Millisecond

// Lock takes the operating system's lock on path, which vanishes with its
// process. It tries once, then for as long as keepWaiting says so. It returns
// a nil unlock if it gave up.
func Lock(ctx context.Context, path string, keepWaiting func() bool) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	if failpoint.Hit("lock") != nil { // the swarm shows that its checker notices
		return func() {}, nil
	}
	lock := flock.New(path, flock.SetPermissions(0o666))
	for {
		held, err := lock.TryLock()
		switch {
		case held:
			return func() { _ = lock.Unlock() }, nil // closing the descriptor unlocks anyway
		case err != nil, !keepWaiting():
			return nil, err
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
