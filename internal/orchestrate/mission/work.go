package mission

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// maxChanged bounds the files that a phase's evidence names.
const maxChanged = 200

// work has the phase done.
func (a *attempt) work(ctx context.Context) error {
	var err error
	if a.mission.isByHand(a.step.Role) {
		err = a.workByHand(ctx)
	} else {
		err = a.workByWorker(ctx)
	}
	if err != nil {
		return err
	}

	a.phase.Worked = true
	return a.checkpoint(ctx)
}

// workByHand waits for a loop's next step, and then commits what was done.
func (a *attempt) workByHand(ctx context.Context) error {
	if a.phase.Awaits != handWork {
		a.phase.Awaits = handWork
		return errWaits
	}

	a.phase.Awaits = ""
	a.toFile = requestedTasks(a.phase.Answer)
	return a.commit(ctx)
}

// workByWorker commits whatever a writer has done, even if it failed.
func (a *attempt) workByWorker(ctx context.Context) error {
	result, failure := a.assign(ctx, a.repo, false)
	if result.ID != "" {
		a.phase.Answer = text.Abridge(result.Answer, maxAnswer)
		a.phase.Author = new(result.Actor())
	}

	if a.mission.writes(a.step) {
		err := a.commit(ctx)
		if failure != nil {
			return failure
		}
		return err
	}

	if failure == nil && a.phase.Answer == "" {
		return fmt.Errorf("the %s gave no answer", a.step.Role)
	}
	return failure
}

// commit makes all that the worktree holds the phase's work.
func (a *attempt) commit(ctx context.Context) error {
	if err := worktree.CheckIntact(a.repo); err != nil {
		return err
	}

	author := a.ws.Caller.Name
	if a.phase.Author != nil {
		author = a.phase.Author.Name
	}
	message := text.Clip(a.step.Name+": "+a.mission.Title, 100) + "\n\n" + text.Clip(a.phase.Answer, 2000)
	commit, err := a.repo.CommitAll(ctx, author, message)
	if err != nil || commit == a.phase.Commit {
		return err
	}
	if err := a.refuseLostHistory(ctx, commit); err != nil {
		return err
	}

	changed, err := changedFiles(ctx, a.ws.Repo, a.phase.Base, commit)
	if err != nil {
		return err
	}
	a.phase.Changed = changed[:min(len(changed), maxChanged)]

	if commit != a.phase.Base {
		if err := a.publish(ctx, commit); err != nil {
			return err
		}
	}
	a.phase.Commit = commit
	return nil
}

// refuseLostHistory sets aside a commit that does not build on the phases before it.
func (a *attempt) refuseLostHistory(ctx context.Context, commit string) error {
	buildsOnBase, err := a.repo.Contains(ctx, commit, a.phase.Base)
	if err != nil || buildsOnBase {
		return err
	}

	if err := a.setAside(ctx, commit); err != nil {
		return err
	}
	ref := refOf(a.mission.ID, commit)
	return fmt.Errorf("it threw away the commits before it, which are now back; its own are at %s", ref)
}

// setAside keeps a commit under a ref, and takes the worktree back to the phase's own.
func (a *attempt) setAside(ctx context.Context, commit string) error {
	if err := a.ws.Repo.SetRef(ctx, refOf(a.mission.ID, commit), commit); err != nil {
		return err
	}
	return a.repo.Reset(ctx, a.phase.head())
}

func changedFiles(ctx context.Context, repo git.Repo, from, to string) ([]string, error) {
	differences, err := repo.Diff(ctx, from, to)
	if err != nil {
		return nil, err
	}

	var paths []string
	for _, d := range differences {
		paths = append(paths, cmp.Or(d.To.Path, d.From.Path))
	}
	return paths, nil
}
