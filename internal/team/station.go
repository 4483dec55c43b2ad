package team

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Station says that a worktree is a dispatched worker's for now. Whoever calls from there is that worker: a
// harness makes up its own session, and may pass no variable on, but it does stay in its folder.
type Station struct {
	Assignment string      `json:"assignment"`
	Worker     oplog.Actor `json:"worker"`
}

const stationFile = "belay-worker"

// StationAt returns a worktree's station, if it is one.
func StationAt(repo git.Repo) (s Station, ok bool) {
	if repo.Worktree == git.MainWorktree || repo.Root == "" {
		return s, false
	}
	data, err := os.ReadFile(repo.Own(stationFile))
	return s, err == nil && json.Unmarshal(data, &s) == nil
}

// Open makes a worktree the station.
func (s Station) Open(repo git.Repo) error {
	data, _ := json.Marshal(s) // text always encodes
	return fsx.Save(repo.Own(stationFile), data)
}

// Close ends that, unless the worktree has become another's station.
func (s Station) Close(repo git.Repo) {
	if now, _ := StationAt(repo); now.Assignment == s.Assignment {
		_ = os.Remove(repo.Own(stationFile)) // it may have gone with the worktree
	}
}

// Admit makes a caller the station's worker, or a subagent of it.
func (s Station) Admit(caller action.Caller) action.Caller {
	if caller.Assigned = s.Assignment; len(caller.Ancestors) > 0 {
		caller.Ancestors = slices.Concat([]string{s.Worker.ID}, caller.Ancestors[1:])
		caller.Parent = caller.Ancestors[len(caller.Ancestors)-1]
		return caller
	}
	caller.Actor = oplog.Actor{ID: s.Worker.ID, Name: s.Worker.Name, Harness: cmp.Or(caller.Harness, s.Worker.Harness), Model: cmp.Or(caller.Model, s.Worker.Model)}
	caller.Basis = "the worktree that it was dispatched to"
	return caller
}
