package statedir

import "path/filepath"

// The files below are for fsx.Lock. The system frees such a lock when its holder dies.

// WorktreeLock keeps apart the changes to one worktree's files.
func (d Dir) WorktreeLock(worktree string) string { return d.join("locks", worktree+".lock") }

// CommitLock keeps apart the commits that Belay makes in one worktree.
func (d Dir) CommitLock(worktree string) string { return d.join("locks", "commit@"+worktree) }

// InitLock keeps apart those who set Belay up, or create a store.
func (d Dir) InitLock() string { return d.join("locks", "init") }

// SyncLock keeps syncs apart.
func (d Dir) SyncLock() string { return d.join("locks", "sync") }

// LanesLock keeps apart those who add or remove a worktree.
func (d Dir) LanesLock() string { return d.join("locks", "lanes") }

// PortsLock is held while a worktree is given its ports.
func (d Dir) PortsLock() string { return d.join("locks", "ports") }

// LandingLock keeps landings apart.
func (d Dir) LandingLock() string { return d.join("locks", "landing") }

// PausesLock keeps apart those who change the file Pauses.
func (d Dir) PausesLock() string { return d.join("locks", "pauses") }

// MissionLock is held by the process that drives a mission.
func (d Dir) MissionLock(id string) string { return d.join("locks", "mission-"+filepath.Base(id)) }

// WebhookLock is held by the process that delivers to a webhook.
func (d Dir) WebhookLock(name string) string { return d.join("locks", "webhook-"+webhookFile(name)) }

// RunLock is held by the process that supervises an assignment.
func (d Dir) RunLock(assignment string) string {
	return filepath.Join(d.Run(assignment).String(), "lock")
}

// RepeatLock is held while a task is being handed to a worker again.
func (d Dir) RepeatLock(task string) string { return d.join("runs", "again-"+task) }

// LookLock is held by the process that looks at a worktree's files.
func (t Timeline) LookLock(worktree string) string { return filepath.Join(string(t), "look@"+worktree) }
