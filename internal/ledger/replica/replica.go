// Package replica exchanges ops with other clones through a git ref. Git only carries
// bytes: the ref's tree holds write-once segments of ops, each named by its hash.
// Any step may be cut short, since repeating a sync repairs it.
package replica

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Sync is one exchange with a remote.
type Sync struct {
	Store  *store.Store
	Writer store.Writer
	Remote Remote

	MayCreate bool // the ref, if this store has never seen it
	Restore   bool // publish the whole log afresh
	// Around, if it is set, wraps each batch of arriving ops.
	Around func(tx *store.Tx, ingest func() error) error
	// Progress, if it is set, hears how far the reading of a whole log has come.
	Progress func(done, total int)
}

// Report is what a sync did.
type Report struct {
	Received, Sent int
	Quarantined    []string
	Created        bool
	Rewritten      bool

	triedRewrite bool // the last push was to replace the remote's log
	readWhole    bool // the remote's log was new to this store, or another clone had replaced it
}

// ErrNoLog says that a remote has no log, and none was to be created.
var ErrNoLog = errors.New("the remote has no log")

// Run exchanges ops. What it received before a failure stays, and is in the report.
func (s Sync) Run(ctx context.Context) (Report, error) {
	unlock, err := fsx.Lock(ctx, statedir.Of(s.Remote.Repo).SyncLock(), fsx.Forever)
	if err != nil {
		return Report{}, err
	}
	defer unlock()

	// A git that was killed with an earlier sync leaves its own lock, which would stop every later fetch.
	_ = os.Remove(filepath.Join(s.Remote.Repo.CommonDir, s.Remote.trackingRef()+".lock"))

	var report Report
	err = s.retryRounds(ctx, &report)
	return report, err
}

// retryRounds goes on for as long as a round fails because another clone was first.
func (s Sync) retryRounds(ctx context.Context, report *Report) error {
	const patience = 3 // rounds that fail without anyone else having pushed

	stuck := 0
	lastTip := ""
	for try := 1; ; try++ {
		tip, err := s.round(ctx, report)
		if !fault.Is(err, fault.Conflict) && !fault.Is(err, fault.Locked) {
			return err
		}

		if tip == lastTip {
			stuck++
		}
		lastTip = tip
		if stuck > patience {
			return s.refusedByHost(err, report.triedRewrite)
		}

		pause := rand.N(time.Duration(min(try, 10)) * 50 * time.Millisecond)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (s Sync) refusedByHost(err error, triedRewrite bool) error {
	refused := fault.New(fault.IO, "%v", err)
	if triedRewrite {
		return refused.WithHint("Nothing can be sent until the log there is replaced, as a purge needs. "+
			"Have the host allow one forced push to %s, and sync again.", s.Remote.Ref)
	}
	return refused.WithHint(
		`Nothing is lost. If the host takes only branches, set ref = "refs/heads/belay-log" under [sync].`)
}

// round fetches, pulls and pushes, and returns the tip that it fetched. It holds no transaction while it is on the
// network.
func (s Sync) round(ctx context.Context, report *Report) (string, error) {
	var from checkpoint
	err := s.Store.View(ctx, func(tx *store.Tx) (err error) {
		from, err = loadCheckpoint(tx, s.Remote)
		return err
	})
	if err != nil {
		return "", err
	}

	tip, err := s.fetch(ctx, from)
	if err != nil {
		return "", err
	}
	if err := failpoint.Hit("fetched"); err != nil {
		return tip, err
	}

	at, unsent, err := s.pull(ctx, from, tip, report)
	if err != nil {
		return tip, err
	}
	if s.Writer.DryRun {
		return tip, s.push(ctx, at, unsent, report)
	}

	// Each of these removes purged text from one place, so none waits for another to succeed.
	scrubErr := s.Store.Scrub(ctx)
	pushErr := s.push(ctx, at, unsent, report)
	var dropErr error
	if report.Rewritten || report.readWhole {
		dropErr = s.Remote.dropGitsCopy(ctx)
	}

	if pushErr != nil {
		return tip, pushErr
	}
	return tip, errors.Join(scrubErr, dropErr)
}

// fetch returns the remote's tip, or "" if it has no log and this sync may publish one.
func (s Sync) fetch(ctx context.Context, from checkpoint) (string, error) {
	tip, err := s.Remote.Fetch(ctx)
	if err != nil {
		return "", err
	}

	switch {
	case tip != "", s.Restore:
		return tip, nil
	case from.tip != "":
		return "", fault.New(fault.NotFound, "%s no longer has %s; a mirror push may have deleted it",
			s.Remote.Name, s.Remote.Ref).
			WithHint("Nothing here is lost. `belay sync --restore` publishes the log again.")
	case s.MayCreate:
		return "", nil
	default:
		return "", ErrNoLog
	}
}
