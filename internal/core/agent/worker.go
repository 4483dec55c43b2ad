package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Station says that a worktree is a dispatched worker's for now. Whoever calls from there is that worker: a harness makes
// up its own session, and may pass no variable on, but it does stay in its folder. So is whoever has its variable, anywhere.
type Station struct {
	Assignment string      `json:"assignment"`
	Worker     oplog.Actor `json:"worker"`
	Role       string      `json:"role,omitempty"`
	Skills     []string    `json:"skills,omitempty"`
}

// AssignmentVariable holds the id of a worker's assignment.
const AssignmentVariable = "BELAY_ASSIGNMENT"

const stationFile = "belay-worker"

func stationOf(repo git.Repo, assignment string) string {
	return filepath.Join(statedir.Of(repo).Run(assignment), stationFile)
}

func readStation(name string) (s Station, ok bool) {
	data, err := os.ReadFile(name)
	return s, err == nil && json.Unmarshal(data, &s) == nil
}

// FindStation returns that of a caller with this variable, which may be empty, in this worktree.
func FindStation(repo git.Repo, assignment string) (s Station, ok bool) {
	if assignment != "" && repo.Root != "" {
		s, ok = readStation(stationOf(repo, assignment))
	}
	if !ok && repo.Root != "" && repo.Worktree != git.MainWorktree {
		return readStation(repo.Own(stationFile))
	}
	return s, ok
}

// Open makes a worktree the station.
func (s Station) Open(repo git.Repo) error {
	data, _ := json.Marshal(s) // text always encodes
	return cmp.Or(fsx.Save(stationOf(repo, s.Assignment), data), fsx.Save(repo.Own(stationFile), data))
}

// Close frees the worktree, unless it has become another's station. A process that lingers with the variable stays the worker.
func (s Station) Close(repo git.Repo) {
	if now, _ := readStation(repo.Own(stationFile)); now.Assignment == s.Assignment {
		_ = os.Remove(repo.Own(stationFile)) // it may have gone with the worktree
	}
}

// Admit makes a caller the station's worker, or a subagent of it.
func (s Station) Admit(caller workspace.Caller) workspace.Caller {
	if caller.Assigned, caller.Role, caller.Skills = s.Assignment, s.Role, s.Skills; len(caller.Ancestors) > 0 {
		caller.Ancestors = slices.Concat([]string{s.Worker.ID}, caller.Ancestors[1:])
		caller.Parent = caller.Ancestors[len(caller.Ancestors)-1]
		return caller
	}
	caller.Actor = oplog.Actor{ID: s.Worker.ID, Name: s.Worker.Name, Harness: cmp.Or(caller.Harness, s.Worker.Harness), Model: cmp.Or(caller.Model, s.Worker.Model)}
	caller.Basis = "the worktree that it was dispatched to"
	return caller
}
