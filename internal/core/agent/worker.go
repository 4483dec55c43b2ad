package agent

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// AssignmentVariable is the environment variable that holds the id of a worker's assignment.
const AssignmentVariable = "BELAY_ASSIGNMENT"

// workerFile holds a Worker in git's folder for its worktree. The assignment's folder has a copy.
const workerFile = "belay-worker"

// Worker says which dispatched worker a worktree belongs to for now.
//
// Whoever calls from that worktree is taken for the worker: a harness makes up its own session, and may pass no
// variable on, but it does stay in its folder. So is whoever has the worker's AssignmentVariable, in any folder.
type Worker struct {
	Assignment string      `json:"assignment"`
	Actor      oplog.Actor `json:"worker"`
	Role       string      `json:"role,omitempty"`
	Skills     []string    `json:"skills,omitempty"`
}

// FindWorker returns the worker that a caller is: that of the assignment in its AssignmentVariable, which may be
// empty, or else that of its worktree.
func FindWorker(repo git.Repo, assignment string) (Worker, bool) {
	if repo.Root == "" {
		return Worker{}, false
	}

	if assignment != "" {
		if w, ok := readWorkerFile(statedir.Of(repo).Run(assignment).Worker()); ok {
			return w, true
		}
	}

	if repo.Worktree == git.MainWorktree {
		return Worker{}, false
	}
	return readWorkerFile(repo.Own(workerFile))
}

// Open gives a worktree to the worker.
func (w Worker) Open(repo git.Repo) error {
	data, err := json.Marshal(w)
	if err != nil {
		return err
	}

	if err := fsx.Save(statedir.Of(repo).Run(w.Assignment).Worker(), data); err != nil {
		return err
	}
	return fsx.Save(repo.Own(workerFile), data)
}

// Close frees the worktree, unless it has gone to another worker since. The assignment's copy is kept, so that a
// process which lingers with the variable stays the worker.
func (w Worker) Close(repo git.Repo) {
	name := repo.Own(workerFile)
	current, _ := readWorkerFile(name)
	if current.Assignment == w.Assignment {
		_ = os.Remove(name) // it may have gone with the worktree
	}
}

// MarkAlive tells a worker's dispatcher that it has been heard from. For any other caller it does nothing.
func MarkAlive(repo git.Repo, caller workspace.Caller) {
	if caller.Assigned == "" {
		return
	}
	now := time.Now()
	_ = os.Chtimes(statedir.Of(repo).Run(caller.Assigned).Worker(), now, now) // it has other signs of life
}

// Admit returns a caller as the worker or, if it is a subagent, as a subagent of the worker.
func (w Worker) Admit(caller workspace.Caller) workspace.Caller {
	caller.Assigned = w.Assignment
	caller.Role = w.Role
	caller.Skills = w.Skills

	isSubagent := len(caller.Ancestors) > 0
	if isSubagent {
		// Its first ancestor is the harness's own session, which is the worker.
		caller.Ancestors = slices.Concat([]string{w.Actor.ID}, caller.Ancestors[1:])
		caller.Parent = caller.Ancestors[len(caller.Ancestors)-1]
		return caller
	}

	caller.Actor = oplog.Actor{
		ID:      w.Actor.ID,
		Name:    w.Actor.Name,
		Harness: cmp.Or(caller.Harness, w.Actor.Harness),
		Model:   cmp.Or(caller.Model, w.Actor.Model),
	}
	caller.Basis = "the worktree that it was dispatched to"
	return caller
}

func readWorkerFile(name string) (Worker, bool) {
	data, err := os.ReadFile(name)
	if err != nil {
		return Worker{}, false
	}

	var w Worker
	if err := json.Unmarshal(data, &w); err != nil {
		return Worker{}, false
	}
	return w, true
}
