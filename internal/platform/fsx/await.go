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
	lock := fileLock{file: flock.New(path, flock.SetPermissions(0o600)), mode: mode}

	held, err := lock.try()
	if err != nil {
		return nil, err
	}
	if !held {
		if err := lock.takeWithin(ctx, wait); err != nil {
			return nil, err
		}
	}
	return lock.release, nil
}

// fileLock is a lock on a file, in one mode.
type fileLock struct {
	file *flock.Flock
	mode LockMode
}

func (l fileLock) try() (bool, error) {
	if l.mode == Shared {
		return l.file.TryRLock()
	}
	return l.file.TryLock()
}

func (l fileLock) take() error {
	if l.mode == Shared {
		return l.file.RLock()
	}
	return l.file.Lock()
}

func (l fileLock) release() {
	_ = l.file.Unlock() // closing the descriptor unlocks anyway
}

// takeWithin waits in a goroutine, because nothing can interrupt the system call. If the lock comes after the caller
// has given up, that goroutine releases it.
func (l fileLock) takeWithin(ctx context.Context, wait time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()

	taken := make(chan error)
	go func() {
		err := l.take()
		select {
		case taken <- err:
		case <-ctx.Done():
			l.release()
		}
	}()

	select {
	case err := <-taken:
		return err
	case <-ctx.Done():
		return fault.New(fault.Locked, "another process has held %s for too long", l.file.Path()).
			WithHint("Try again.")
	}
}
