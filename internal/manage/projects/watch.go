package projects

import (
	"context"
	"sync"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
)

// retryPause is how long Watch waits before it tries again a project that is out of reach.
const retryPause = time.Second

// Watch refreshes the awaited stand-ins whenever their projects change, until stop is called.
func Watch(ctx context.Context, ws *workspace.Workspace) (stop func()) {
	found, err := readStandIns(ctx, ws)
	if err != nil {
		return func() {} // the caller's own wait will meet a store that cannot be read
	}

	ctx, cancel := context.WithCancel(ctx)
	var watchers sync.WaitGroup
	for home, ids := range found.awaited {
		own := ws.Fork()
		watchers.Go(func() { keepWatching(ctx, own, home, ids) })
	}

	return func() {
		cancel()
		watchers.Wait()
	}
}

// keepWatching watches one project until ctx ends.
func keepWatching(ctx context.Context, ws *workspace.Workspace, home string, ids []string) {
	for {
		_ = watchProject(ctx, ws, home, ids) // the project may come back within reach

		select {
		case <-ctx.Done():
			return
		case <-time.After(retryPause):
		}
	}
}

// watchProject refreshes some stand-ins after each write to their home. It returns when that fails, or ctx ends.
func watchProject(ctx context.Context, ws *workspace.Workspace, home string, ids []string) error {
	l, err := ws.FindLink(ctx, home)
	if err != nil {
		return err
	}

	return ws.Visit(ctx, l, func(there *workspace.Workspace) error {
		for {
			// The log's length is read first, so that a write during the refresh ends the wait at once.
			seq, err := lastSeq(ctx, there.Store)
			if err != nil {
				return err
			}
			if err := refreshFrom(ctx, ws, home, ids); err != nil {
				return err
			}
			if err := there.Store.Await(ctx, seq); err != nil {
				return err
			}
		}
	})
}

func lastSeq(ctx context.Context, s *store.Store) (int64, error) {
	var seq int64
	err := s.View(ctx, func(tx *store.Tx) error {
		var err error
		seq, err = tx.Seq()
		return err
	})
	return seq, err
}
