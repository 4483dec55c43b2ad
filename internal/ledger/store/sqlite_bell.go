package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/belay-dev/belay/internal/platform/statedir"
)

// bell is a file whose time a writer sets after its commit, since SQLite has no server to announce one.
// It exists only once somebody has waited.
type bell string

func (d sqlite) bell() bell { return bell(statedir.Store(filepath.Dir(d.path)).Bell()) }

func (b bell) ring() {
	now := time.Now()
	_ = os.Chtimes(string(b), now, now) // usually nobody listens
}

// listen fails where the system cannot watch the bell.
func (b bell) listen() (*fsnotify.Watcher, error) {
	f, err := os.OpenFile(string(b), os.O_CREATE|os.O_RDONLY, 0o666)
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}

	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	if err := watcher.Add(string(b)); err != nil {
		return nil, errors.Join(err, watcher.Close())
	}
	return watcher, nil
}

func (d sqlite) await(ctx context.Context, isDone func() (bool, error)) error {
	// Without a bell, it polls. With one it still does, since a writer may die between its commit and the bell.
	var rung <-chan fsnotify.Event
	interval := pollInterval
	watcher, err := d.bell().listen()
	if err == nil {
		defer watcher.Close()
		rung = watcher.Events
		interval = 10 * time.Second
	}
	return poll(ctx, rung, interval, isDone)
}
