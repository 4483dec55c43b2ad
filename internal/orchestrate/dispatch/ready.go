package dispatch

import (
	"context"
	"errors"
	"os"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/orchestrate/runner"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/config"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// makeReady gets an assignment's site ready to run. Ending ctx stops the set-up.
func (a Assignment) makeReady(ctx context.Context, ws *workspace.Workspace, s *site) error {
	_, err := worktree.MakeReady(ctx, ws, s.repo, worker.ForSetup(worker.Job{
		ID:     a.ID,
		GitDir: ws.Repo.CommonDir,
		Runner: runner.New(runner.Local, config.Runners{}, ""),
	}))

	failed, isOfSetup := errors.AsType[*worktree.SetupError](err)
	switch {
	case isOfSetup && s.isMerging:
		// The conflicts may be the cause, and only a worker can settle them.
		ws.Warn("in a lane with conflicts, %v", failed)
	case isOfSetup:
		log := statedir.Of(ws.Repo).Run(a.ID).Log()
		return errors.Join(err, fsx.Replace(log, 0o600, fsx.Bytes([]byte(failed.Output+"\n"))))
	case err != nil:
		return err
	}

	if len(ws.Config.Worktree.Setup) == 0 {
		return nil
	}
	s.before, err = s.repo.Snapshot(ctx, ws.Caller.Name, "After the set-up") // its files are no sign of work
	return err
}

// secrets returns those of the files that were copied into the assignment's worktree.
func (a Assignment) secrets(ws *workspace.Workspace) worktree.Secrets {
	repo, found := worktree.FindCopy(ws.Repo, a.record.Get(record.Worktree))
	if !found {
		return nil
	}
	return worktree.SecretsOf(repo)
}

// hideSecrets takes secrets out of all that a worker has said, before any of that is kept.
func (a Assignment) hideSecrets(ws *workspace.Workspace, secrets worktree.Secrets, out worker.Outcome) worker.Outcome {
	if len(secrets) == 0 {
		return out
	}

	for _, name := range []string{statedir.Of(ws.Repo).Run(a.ID).Log(), a.resultFile()} {
		if err := hideInFile(name, secrets); err != nil {
			ws.Warn("secrets could not be taken out of %s: %v", name, err)
		}
	}
	out.Answer = secrets.Hide(out.Answer)
	out.Fault = secrets.Hide(out.Fault)
	return out
}

// hideInFile passes over what could be neither a log nor a result.
func hideInFile(name string, secrets worktree.Secrets) error {
	const largest = 128 << 20

	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}

	hidden := secrets.Hide(string(data))
	if hidden == string(data) {
		return nil
	}
	return fsx.Replace(name, 0o600, fsx.Bytes([]byte(hidden)))
}
