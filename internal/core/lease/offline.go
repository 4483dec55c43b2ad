package lease

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/agent"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// A clone whose store is on a server keeps a copy of the leases in a file, so that they still bind while the server is
// down.

// KnownLease is a lease that is enforced in this clone, with its times by this machine's clock.
type KnownLease struct {
	Path      string    `json:"path"`
	AgentID   string    `json:"agent_id"`
	Agent     string    `json:"agent"`
	Worktree  string    `json:"worktree"` // empty if it binds all
	IsHooked  bool      `json:"hooked"`   // its holder's writes are seen
	TakenAt   time.Time `json:"taken_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Binds reports whether the lease is on a file of a worktree.
func (l KnownLease) Binds(worktree, file string) bool {
	reaches := l.Worktree == "" || l.Worktree == worktree
	return reaches && glob.Covers(l.Path, file)
}

// Enforced returns the live leases that pass a filter and are enforced in this clone.
func Enforced(ws *workspace.Workspace, tx *store.Tx, passes Filter) ([]KnownLease, error) {
	var clockSkew time.Duration
	if ws.Store.Server != "" {
		clockSkew = time.Since(tx.Now)
	}

	leases, err := Leases(ws.Place(), tx, passes)
	if err != nil || len(leases) == 0 {
		return nil, err
	}
	hooked, err := agentsWithHooks(tx, agent.PresentSince(ws.Config, tx))
	if err != nil {
		return nil, err
	}

	var enforced []KnownLease
	for _, l := range leases {
		if !l.isEnforced(ws) {
			continue
		}

		known := KnownLease{
			Path:      l.Path,
			AgentID:   l.claim.Agent,
			Agent:     l.Agent,
			IsHooked:  slices.Contains(hooked, l.claim.Agent),
			TakenAt:   l.TakenAt().Add(clockSkew),
			ExpiresAt: l.ExpiresAt.Add(clockSkew),
		}
		if l.Scope != InProject {
			known.Worktree = l.record.Get(record.Worktree)
		}
		enforced = append(enforced, known)
	}
	return enforced, nil
}

// offlineCopy is the content of the file.
type offlineCopy struct {
	Digest string       `json:"digest"` // of the live leases, to tell cheaply whether the copy is current
	Leases []KnownLease `json:"leases"`
}

func readOfflineCopy(repo git.Repo) offlineCopy {
	var saved offlineCopy
	data, _ := os.ReadFile(statedir.Of(repo).KnownLeases()) // without it, no lease is known
	_ = json.Unmarshal(data, &saved)
	return saved
}

// save replaces the file in one step. Unlike fsx.Save it does not wait for the disk, since it runs in hooks and the
// next call can write the copy again.
func (c offlineCopy) save(repo git.Repo) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}

	name := statedir.Of(repo).KnownLeases()
	temp := name + "." + store.NewID()
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	if err := os.Rename(temp, name); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}

// RememberLeases brings the copy of a server's leases up to date. It never fails the call: the next one tries again.
func RememberLeases(ctx context.Context, ws *workspace.Workspace) {
	isOnServer := ws.Store != nil && ws.Store.Server != ""
	if !isOnServer || ws.Nested != "" || ws.DryRun {
		return
	}

	saved := readOfflineCopy(ws.Repo)
	var current offlineCopy
	err := ws.View(ctx, func(tx *store.Tx) error {
		expiries, err := liveExpiries(tx)
		if err != nil {
			return err
		}

		current.Digest = fsx.Sum(fmt.Append(nil, expiries))
		if current.Digest == saved.Digest {
			return nil
		}
		current.Leases, err = Enforced(ws, tx, All)
		return err
	})

	if err == nil && current.Digest != saved.Digest {
		_ = current.save(ws.Repo)
	}
}

// KeepKnown returns the rule that brings the copy up to date after each transaction that writes a lease.
func KeepKnown(ctx context.Context, ws *workspace.Workspace) store.Rule {
	var scheduledFor *store.Tx
	return func(tx *store.Tx, d *record.Draft) error {
		if d.Base.Kind == record.Lease && tx != scheduledFor {
			scheduledFor = tx
			tx.AfterCommit(func() { RememberLeases(ctx, ws) })
		}
		return nil
	}
}

// LastKnownLeases returns those of the copy's leases that have not run out.
func LastKnownLeases(repo git.Repo) []KnownLease {
	now := time.Now()
	return slices.DeleteFunc(readOfflineCopy(repo).Leases, func(l KnownLease) bool { return l.ExpiresAt.Before(now) })
}

// MayWriteAsKnown is MayWrite while the store cannot be reached.
func MayWriteAsKnown(caller workspace.Caller, repo git.Repo, files []string) error {
	var issues fault.Issues
	firstHolder := ""
	for _, l := range LastKnownLeases(repo) {
		if caller.Under(l.AgentID) {
			continue
		}

		for _, file := range files {
			if l.Binds(repo.Worktree, file) {
				issues.Add(file, "is leased by %s until %s", l.Agent, timeOfDay(l.ExpiresAt))
				firstHolder = cmp.Or(firstHolder, l.Agent)
			}
		}
	}
	if len(issues) == 0 {
		return nil
	}

	return issues.As(fault.Leased).
		WithHint("Work on other files. The store cannot be reached, so %s cannot be asked now.", firstHolder)
}
