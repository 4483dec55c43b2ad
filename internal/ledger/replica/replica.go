// Package replica exchanges ops with other clones through a git ref. Git only carries
// bytes: the ref's tree holds write-once segments of ops, each named by its hash.
// Any step may be cut short, since repeating a sync repairs it.
package replica

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/failpoint"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// DefaultRef is where the log lives, unless the settings say otherwise.
const DefaultRef = "refs/belay/log"

// Remote is a log in another repository.
type Remote struct {
	Repo      git.Repo // that knows it
	Name, Ref string
}

func (r Remote) key() string { return r.Name + " " + r.Ref }

// tracking is outside refs/remotes, where fetch --prune would delete it.
func (r Remote) tracking() string {
	return "refs/belay/remotes/" + r.Name + "/" + strings.TrimPrefix(strings.TrimPrefix(r.Ref, "refs/"), "belay/")
}

// Sync is one exchange with a remote.
type Sync struct {
	Store  *store.Store
	Writer store.Writer
	Remote Remote

	MayCreate bool // the ref, if this store has never seen it
	Restore   bool // publish the whole log afresh
	// Around, if it is set, wraps each batch of arriving ops.
	Around func(tx *store.Tx, ingest func() error) error
}

// Report is what a sync did.
type Report struct {
	Received, Sent int
	Quarantined    []string
	Created        bool
	Rewritten      bool

	rewriting bool // or trying to
	replaced  bool // another clone had
}

// ErrNoLog says that a remote has no log, and none was to be created.
var ErrNoLog = errors.New("the remote has no log")

// Run exchanges ops. What it received before a failure stays, and is in the report.
func (s Sync) Run(ctx context.Context) (report Report, err error) {
	unlock, err := fsx.Lock(ctx, statedir.Of(s.Remote.Repo).SyncLock(), fsx.Forever)
	if err != nil {
		return report, err
	}
	defer unlock()
	// A git that was killed with an earlier sync leaves its own lock, which would stop every later fetch.
	_ = os.Remove(filepath.Join(s.Remote.Repo.CommonDir, s.Remote.tracking()+".lock"))
	const patience = 3 // rounds that fail without anyone else having pushed
	for try, stuck, last := 1, 0, ""; ; try++ {
		tip, err := s.round(ctx, &report)
		if tip == last {
			stuck++
		}
		switch last = tip; {
		case !fault.Is(err, fault.Conflict) && !fault.Is(err, fault.Locked):
			return report, err
		case stuck > patience && report.rewriting:
			return report, fault.New(fault.IO, "%v", err).
				WithHint("Nothing can be sent until the log there is replaced, as a purge needs. Have the host allow one forced push to %s, and sync again.", s.Remote.Ref)
		case stuck > patience:
			return report, fault.New(fault.IO, "%v", err).
				WithHint("Nothing is lost. If the host takes only branches, set ref = \"refs/heads/belay-log\" under [sync].")
		}
		select {
		case <-ctx.Done():
			return report, ctx.Err()
		case <-time.After(rand.N(time.Duration(min(try, 10)) * 50 * time.Millisecond)):
		}
	}
}

// round holds no transaction while it is on the network.
func (s Sync) round(ctx context.Context, report *Report) (tip string, err error) {
	var at place
	err = s.Store.View(ctx, func(tx *store.Tx) (err error) {
		at, err = placeOf(tx, s.Remote)
		return err
	})
	if err != nil {
		return "", err
	}
	switch tip, err = s.Remote.Fetch(ctx); {
	case err != nil:
		return "", err
	case tip != "", s.Restore:
	case at.tip != "":
		return "", fault.New(fault.NotFound, "%s no longer has %s; a mirror push may have deleted it", s.Remote.Name, s.Remote.Ref).
			WithHint("Nothing here is lost. `belay sync --restore` publishes the log again.")
	case !s.MayCreate:
		return "", ErrNoLog
	}
	if err := failpoint.Hit("fetched"); err != nil {
		return tip, err
	}
	at, unsent, err := s.pull(ctx, at, tip, report)
	if err != nil {
		return tip, err
	}
	var scrubErr error
	if !s.Writer.DryRun {
		scrubErr = s.Store.Scrub(ctx)
	}
	err = s.push(ctx, at, unsent, report)
	// Git keeps its own copy of a branch, with a reflog, which would still reach purged text.
	if branch, isBranch := strings.CutPrefix(s.Remote.Ref, "refs/heads/"); isBranch && (report.Rewritten || report.replaced) && !s.Writer.DryRun {
		scrubErr = cmp.Or(scrubErr, s.Remote.Repo.SetRef(ctx, "refs/remotes/"+s.Remote.Name+"/"+branch, ""))
	}
	return tip, cmp.Or(err, scrubErr)
}

// WasFetched reports whether this clone has had the remote's log, with any store.
func (r Remote) WasFetched(ctx context.Context) bool {
	_, err := r.Repo.Commit(ctx, r.tracking())
	return err == nil
}

// Fetch returns the remote's tip, or "" if it has no log.
func (r Remote) Fetch(ctx context.Context) (string, error) {
	return r.Repo.Fetch(ctx, r.Name, r.Ref, r.tracking())
}
