// Package agent knows who has called Belay: their names, their subagents, and who is at work.
package agent

import (
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/config"
)

// Agent is someone who has called Belay with this store. It may be a person.
type Agent struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Person   bool      `json:"person"`
	Harness  string    `json:"harness,omitempty"`
	Model    string    `json:"model,omitempty"`
	Worktree string    `json:"worktree"`
	Hooked   bool      `json:"hooked"`
	SeenAt   time.Time `json:"seen_at"`
}

// PresentSince returns the time, in microseconds, after which an agent must have called to count as at work. One that
// has been silent for as long as a claim lasts is taken to be gone.
func PresentSince(cfg config.Config, tx *store.Tx) int64 {
	return tx.Now.Add(-cfg.Lease.ClaimTTL).UnixMicro()
}

// Present returns those who are at work or hold something, the latest seen first.
func Present(cfg config.Config, here workspace.Place, tx *store.Tx) ([]Agent, error) {
	present, err := seenOrHolding(tx, PresentSince(cfg, tx))
	if err != nil {
		return nil, err
	}

	for i := range present {
		present[i].Worktree = here.Shorten(present[i].Worktree)
	}
	return present, nil
}

// Unhooked returns the ids of the agents of the caller's harness and worktree that no hook has spoken for.
func Unhooked(ws *workspace.Workspace, tx *store.Tx) ([]string, error) {
	return unhookedIDs(tx, ws.Caller.Harness, ws.Place(), PresentSince(ws.Config, tx))
}

// Family returns the ids of the caller and of all the subagents under it.
func Family(caller workspace.Caller, tx *store.Tx) ([]string, error) {
	subagents, err := descendantIDs(tx, caller.ID)
	if err != nil {
		return nil, err
	}
	return append([]string{caller.ID}, subagents...), nil
}

// EndSession notes that the caller's session is over. Its next call brings it back.
func EndSession(caller workspace.Caller, tx *store.Tx) error {
	return clearSeenAt(tx, caller.ID)
}

// LastHeard returns about when a harness last called its hook, or the zero time.
func LastHeard(tx *store.Tx, harness string) (time.Time, error) {
	micros, err := lastHookCall(tx, harness)
	if err != nil {
		return time.Time{}, err
	}
	if micros == 0 {
		return time.Time{}, nil
	}
	return time.UnixMicro(micros), nil
}
