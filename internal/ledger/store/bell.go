package store

import (
	"context"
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

// listen returns nil where the system cannot watch the bell.
func (b bell) listen() *fsnotify.Watcher {
	f, err := os.OpenFile(string(b), os.O_CREATE|os.O_RDONLY, 0o666)
	if err != nil || f.Close() != nil {
		return nil
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	if watcher.Add(string(b)) != nil {
		_ = watcher.Close() // it watches nothing
		return nil
	}
	return watcher
}

func (d sqlite) await(ctx context.Context, done func() (bool, error)) error {
	var rung <-chan fsnotify.Event
	anyway := time.Second / 4
	if watcher := d.bell().listen(); watcher != nil {
		defer watcher.Close()
		rung, anyway = watcher.Events, 10*time.Second // a writer may die between its commit and the bell
	}
	for {
		if is, err := done(); is || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-rung:
		case <-time.After(anyway):
		}
	}
}
