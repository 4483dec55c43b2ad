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

// AssignmentVariable is the environment variable that holds the id of a worker's assignment.
const AssignmentVariable = "BELAY_ASSIGNMENT"

// workerFile is the name of both copies of a Station: one in the assignment's folder, and one in git's folder for the
// worktree.
const workerFile = "belay-worker"

// Station says which dispatched worker a worktree belongs to for now.
//
// Whoever calls from that worktree is taken for the worker: a harness makes up its own session, and may pass no
// variable on, but it does stay in its folder. So is whoever has the worker's AssignmentVariable, in any folder.
type Station struct {
	Assignment string      `json:"assignment"`
	Worker     oplog.Actor `json:"worker"`
	Role       string      `json:"role,omitempty"`
	Skills     []string    `json:"skills,omitempty"`
}

// FindStation returns the worker that a caller is: that of the assignment in its AssignmentVariable, which may be
// empty, or else that of its worktree.
func FindStation(repo git.Repo, assignment string) (Station, bool) {
	if repo.Root == "" {
		return Station{}, false
	}

	if assignment != "" {
		if s, ok := readWorkerFile(assignmentsWorkerFile(repo, assignment)); ok {
			return s, true
		}
	}

	if repo.Worktree == git.MainWorktree {
		return Station{}, false
	}
	return readWorkerFile(repo.Own(workerFile))
}

// Open gives a worktree to the worker.
func (s Station) Open(repo git.Repo) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}

	if err := fsx.Save(assignmentsWorkerFile(repo, s.Assignment), data); err != nil {
		return err
	}
	return fsx.Save(repo.Own(workerFile), data)
}

// Close frees the worktree, unless it has gone to another worker since. The assignment's copy is kept, so that a
// process which lingers with the variable stays the worker.
func (s Station) Close(repo git.Repo) {
	name := repo.Own(workerFile)
	current, _ := readWorkerFile(name)
	if current.Assignment == s.Assignment {
		_ = os.Remove(name) // it may have gone with the worktree
	}
}

// Admit returns a caller as the worker or, if it is a subagent, as a subagent of the worker.
func (s Station) Admit(caller workspace.Caller) workspace.Caller {
	caller.Assigned = s.Assignment
	caller.Role = s.Role
	caller.Skills = s.Skills

	isSubagent := len(caller.Ancestors) > 0
	if isSubagent {
		// Its first ancestor is the harness's own session, which is the worker.
		caller.Ancestors = slices.Concat([]string{s.Worker.ID}, caller.Ancestors[1:])
		caller.Parent = caller.Ancestors[len(caller.Ancestors)-1]
		return caller
	}

	caller.Actor = oplog.Actor{
		ID:      s.Worker.ID,
		Name:    s.Worker.Name,
		Harness: cmp.Or(caller.Harness, s.Worker.Harness),
		Model:   cmp.Or(caller.Model, s.Worker.Model),
	}
	caller.Basis = "the worktree that it was dispatched to"
	return caller
}

func assignmentsWorkerFile(repo git.Repo, assignment string) string {
	return filepath.Join(statedir.Of(repo).Run(assignment), workerFile)
}

func readWorkerFile(name string) (Station, bool) {
	data, err := os.ReadFile(name)
	if err != nil {
		return Station{}, false
	}

	var s Station
	if err := json.Unmarshal(data, &s); err != nil {
		return Station{}, false
	}
	return s, true
}
