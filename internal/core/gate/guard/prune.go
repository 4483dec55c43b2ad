package guard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

const (
	pruneEvery    = 24 * time.Hour
	unusedLife    = 7 * 24 * time.Hour
	maxCacheBytes = 8 << 30 // in all of one pool's homes and caches
	removalWait   = 5 * time.Second
)

// RemoveCopies deletes a clone's copies with their caches. It fails if guards go on running in one.
func RemoveCopies(ctx context.Context, repo git.Repo) error {
	var failures []error
	for _, place := range places() {
		p := poolIn(place, repo)
		if isOwnFolder(place) && fsx.Exists(string(p)) {
			failures = append(failures, p.remove(ctx, 0, removalWait))
		}
	}
	return errors.Join(failures...)
}

// pruneIfDue bounds the pools beside this one too, since a clone that was deleted never comes back for its own. What
// cannot be removed now is tried again the next day.
func (p pool) pruneIfDue(ctx context.Context) {
	place := filepath.Dir(string(p))
	mark := filepath.Join(place, "pruned")
	if isYounger(mark, pruneEvery) {
		return
	}
	_ = os.WriteFile(mark, []byte("\n"), 0o600)

	entries, _ := os.ReadDir(place)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}

		other := pool(filepath.Join(place, entry.Name()))
		age := unusedLife
		if other.cacheBytes() > maxCacheBytes {
			age = 0
		}
		_ = other.remove(ctx, age, 0)
	}
}

func (p pool) cacheBytes() int64 {
	size := fsx.SizeOnDisk(p.cacheDir())
	for number := range poolSize {
		size += fsx.SizeOnDisk(filepath.Join(p.copyDir(number), homeName))
	}
	return size
}

// remove deletes the copies that nobody has used for a time, and with the last of them the pool's caches. The locks'
// empty files stay, since another process may have one open.
func (p pool) remove(ctx context.Context, unusedFor, wait time.Duration) error {
	var failures []error
	isUsed := false
	for number := range poolSize {
		dir := p.copyDir(number)
		unlock, err := p.lock(ctx, number, wait)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", dir, err))
			isUsed = true
			continue
		}
		defer unlock() // only once the caches are gone

		if unusedFor > 0 && isYounger(dir, unusedFor) {
			isUsed = true
			continue
		}
		failures = append(failures, fsx.RemoveScratch(dir))
	}

	if !isUsed {
		failures = append(failures, fsx.RemoveScratch(p.cacheDir()))
	}
	return errors.Join(failures...)
}

func isYounger(name string, age time.Duration) bool {
	info, err := os.Stat(name)
	return err == nil && time.Since(info.ModTime()) < age
}
