package store

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

// pollInterval is how often a waiter looks at the log if nothing can wake it.
const pollInterval = time.Second / 4

// poll calls isDone at once, and then at each interval and whenever the bell is rung, until it says so. rung may be
// nil.
func poll(ctx context.Context, rung <-chan fsnotify.Event, interval time.Duration, isDone func() (bool, error)) error {
	for {
		done, err := isDone()
		if err != nil || done {
			return err
		}

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-rung:
		case <-time.After(interval):
		}
	}
}
