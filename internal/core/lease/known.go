package lease

import (
	"cmp"
	"context"
	"encoding/json"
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
	return (l.Worktree == "" || l.Worktree == worktree) && glob.Covers(l.Path, file)
}

// Enforced returns the live leases that are enforced in this clone.
func Enforced(ws *workspace.Workspace, tx *store.Tx) (known []KnownLease, err error) {
	var skew time.Duration
	if ws.Store.Server != "" {
		skew = time.Since(tx.Now)
	}
	leases, err := Leases(ws.Place(), tx, func(_, _ string) bool { return true })
	if err != nil || len(leases) == 0 {
		return nil, err
	}
	hooked, err := store.Column[string](tx, "SELECT id FROM agents WHERE heard_at > 0 AND seen_at > ?", agent.PresentSince(ws.Config, tx))
	for _, l := range leases {
		if !l.isEnforced(ws) {
			continue
		}
		k := KnownLease{
			Path: l.Path, AgentID: l.claim.Agent, Agent: l.Agent, Worktree: l.record.Get(record.Worktree),
			IsHooked: slices.Contains(hooked, l.claim.Agent), TakenAt: l.TakenAt().Add(skew), ExpiresAt: l.ExpiresAt.Add(skew),
		}
		if l.Scope == InProject {
			k.Worktree = ""
		}
		known = append(known, k)
	}
	return known, err
}

// lastLeases is what a clone remembers of a server's leases, so that they still bind while it is down.
type lastLeases struct {
	Digest string       `json:"digest"`
	Leases []KnownLease `json:"leases"`
}

func lastLeasesFile(repo git.Repo) string { return statedir.Of(repo).KnownLeases() }

func readLastLeases(repo git.Repo) (last lastLeases) {
	data, _ := os.ReadFile(lastLeasesFile(repo)) // without it, none is known
	_ = json.Unmarshal(data, &last)
	return last
}

// RememberLeases keeps a server's leases on this machine, if they have changed. It never fails the call.
func RememberLeases(ctx context.Context, ws *workspace.Workspace) {
	if ws.Store == nil || ws.Store.Server == "" || ws.Nested != "" || ws.DryRun {
		return
	}
	last := readLastLeases(ws.Repo)
	var now lastLeases
	err := ws.View(ctx, func(tx *store.Tx) error {
		const query = "SELECT id || ' ' || held_until FROM records WHERE kind = 'lease' AND held_until > ? ORDER BY id"
		live, err := store.Column[string](tx, query, tx.Micros())
		if err != nil {
			return err
		}
		if now.Digest = fsx.Sum(fmt.Append(nil, live)); now.Digest == last.Digest {
			return nil
		}
		now.Leases, err = Enforced(ws, tx)
		return err
	})
	if err != nil || now.Digest == last.Digest {
		return
	}
	data, _ := json.Marshal(now) // text and times always encode
	temp := fmt.Sprint(lastLeasesFile(ws.Repo), ".", store.NewID())
	if os.WriteFile(temp, data, 0o600) != nil || os.Rename(temp, lastLeasesFile(ws.Repo)) != nil { // or else the next call does
		_ = os.Remove(temp)
	}
}

// LastKnownLeases returns those of the remembered leases that have not run out.
func LastKnownLeases(repo git.Repo) []KnownLease {
	return slices.DeleteFunc(readLastLeases(repo).Leases, func(l KnownLease) bool { return l.ExpiresAt.Before(time.Now()) })
}

// MayWriteAsKnown is MayWrite while the store cannot be reached.
func MayWriteAsKnown(caller workspace.Caller, repo git.Repo, files []string) error {
	var (
		issues fault.Issues
		first  string
	)
	for _, l := range LastKnownLeases(repo) {
		for _, file := range files {
			if l.Binds(repo.Worktree, file) && !caller.Under(l.AgentID) {
				issues.Add(file, "is leased by %s until %s", l.Agent, l.ExpiresAt.Local().Format(time.TimeOnly))
				first = cmp.Or(first, l.Agent)
			}
		}
	}
	if len(issues) == 0 {
		return nil
	}
	return issues.As(fault.Leased).WithHint("Work on other files. The store cannot be reached, so %s cannot be asked now.", first)
}

// KeepKnown returns the rule that brings the remembered leases up to date after a transaction that writes one.
func KeepKnown(ctx context.Context, ws *workspace.Workspace) store.Rule {
	var noted *store.Tx
	return func(tx *store.Tx, d *record.Draft) error {
		if d.Base.Kind == record.Lease && tx != noted {
			noted = tx
			tx.AfterCommit(func() { RememberLeases(ctx, ws) })
		}
		return nil
	}
}
