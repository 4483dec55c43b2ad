package proc

import (
	"context"
	"sync"
	"time"
)

// Poll calls a function after each interval, as to follow what a running process writes. The returned function ends
// that, and makes a last call for what is left.
func Poll(interval time.Duration, catchUp func()) (finish func()) {
	ctx, stop := context.WithCancel(context.Background())
	var follower sync.WaitGroup
	follower.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-time.After(interval):
				catchUp()
			}
		}
	})

	return func() {
		stop()
		follower.Wait()
		catchUp()
	}
}
