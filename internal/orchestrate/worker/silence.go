package worker

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/platform/proc"
)

const (
	// looksPerSilence is how often a worker is looked at in the time for which it may be silent.
	looksPerSilence = 10

	// idleShare is the part of one core, as 1/idleShare, that a program may use while it only waits. A harness's timers
	// never rest entirely.
	idleShare = 50
)

// pulse follows a running worker's signs of life. Its output is written to it.
type pulse struct {
	job     Job
	pid     atomic.Int64
	printed atomic.Bool // since the last look

	lastSign  time.Time
	cpuAtSign time.Duration
}

func (p *pulse) Write(output []byte) (int, error) {
	p.printed.Store(true)
	return len(output), nil
}

// watch calls stop once the worker has been silent for too long. The returned function ends the watch, and reports
// whether it did.
func (p *pulse) watch(ctx context.Context, stop func()) (finish func() (wasSilent bool)) {
	if p.job.Silence == 0 || p.job.IsPlain || runner.UsesImage(p.job.Runner) { // there its processes cannot be seen
		return func() bool { return false }
	}

	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	var wasSilent bool
	watcher.Go(func() {
		wasSilent = p.awaitSilence(ctx)
		if wasSilent {
			stop()
		}
	})
	return func() bool {
		cancel()
		watcher.Wait()
		return wasSilent
	}
}

// awaitSilence returns false if ctx ends first.
func (p *pulse) awaitSilence(ctx context.Context) bool {
	ticker := time.NewTicker(p.job.Silence / looksPerSilence)
	defer ticker.Stop()

	p.lastSign = time.Now()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
			if p.isSilent(ctx) {
				return ctx.Err() == nil
			}
		}
	}
}

func (p *pulse) isSilent(ctx context.Context) bool {
	// The sum falls when a process ends that nobody of the worker's waits for, which is a sign too. A worker whose
	// CPU time cannot be told may be in a long test, so only its timeout ends it.
	cpu, isKnown := proc.CPUTime(ctx, int(p.pid.Load()), processMark(p.job.ID))
	computes := !isKnown || (cpu-p.cpuAtSign).Abs() > p.job.Silence/idleShare

	if !p.printed.Swap(false) && !computes {
		if time.Since(p.lastSign) < p.job.Silence {
			return false
		}
		if !p.hasTouchedFiles() {
			return true
		}
	}

	p.lastSign = time.Now()
	p.cpuAtSign = cpu
	return false
}

// hasTouchedFiles reports whether the worker has called Belay or changed its worktree since its last sign. That costs a
// walk, so it is asked last.
func (p *pulse) hasTouchedFiles() bool {
	now := time.Now()
	isNew := func(name string) bool {
		info, err := os.Lstat(name)
		return err == nil && info.ModTime().After(p.lastSign) && info.ModTime().Before(now.Add(time.Minute))
	}
	if isNew(p.job.Kept.Worker()) {
		return true
	}

	found := false
	_ = filepath.WalkDir(p.job.Dir, func(name string, _ fs.DirEntry, _ error) error { // it skips what cannot be read
		if isNew(name) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
