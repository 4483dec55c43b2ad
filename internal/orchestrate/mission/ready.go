package mission

import (
	"errors"

	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/git"
)

// makeReady gets a worktree ready for the phase's programs, and returns the first of its ports. A set-up that fails
// says nothing of the work, so it blocks the phase.
func (a *attempt) makeReady(repo git.Repo) (port int, err error) {
	where, err := newRunner(a.runner)
	if err != nil {
		return 0, err
	}

	run := worker.ForSetup(worker.Job{ID: a.phase.ID, GitDir: repo.CommonDir, Runner: where})
	port, err = worktree.MakeReady(a.held, a.ws, repo, run)
	if _, isOfSetup := errors.AsType[*worktree.SetupError](err); isOfSetup {
		return 0, blockedError{err}
	}
	return port, err
}
