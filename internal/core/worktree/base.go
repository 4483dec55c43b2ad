package worktree

import (
	"context"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/git"
)

// A lane lands as one new commit, and the queue that it starts from may be made again. So git's history does not tell
// which of its commits are its own, or have landed. Two refs do.

// startRef names the commit that the lane was last moved onto. It counts once the lane has merged it.
func (l Lane) startRef() string { return "refs/belay/lanes/" + l.ID + "/start" }

// landedRef names the lane's last commit whose work has landed.
func (l Lane) landedRef() string { return "refs/belay/lanes/" + l.ID + "/landed" }

// MarkLanded notes that the lane's work up to a commit has landed, so that it can be removed.
func (l Lane) MarkLanded(ctx context.Context, repo git.Repo, tip string) error {
	return repo.SetRef(ctx, l.landedRef(), tip)
}

// landedIn returns the lane's last commit that has landed, if one of some branch tips still has what it landed as.
func (l Lane) landedIn(ctx context.Context, repo git.Repo, tips []string) (string, bool) {
	landed, err := repo.Commit(ctx, l.landedRef())
	if err != nil {
		return "", false
	}
	if l.Commit == "" { // one that changes no file lands without a commit
		return landed, l.Status == record.Landed
	}
	lacking, err := repo.Beyond(ctx, l.Commit, tips...)
	return landed, err == nil && len(lacking) == 0
}

// deleteBranch deletes the lane's refs, and its branch if that still is at head, which is "" if it is gone.
func (l Lane) deleteBranch(ctx context.Context, repo git.Repo, head string) error {
	if head != "" {
		if err := repo.DeleteBranch(ctx, l.Branch, head); err != nil {
			return err
		}
	}
	if err := repo.SetRef(ctx, l.startRef(), ""); err != nil {
		return err
	}
	return repo.SetRef(ctx, l.landedRef(), "")
}

// Start returns the commit that the lane's own work starts from: its base, or what it has merged since of the queue or
// of its target. If git fails, it is the base, so that more counts as the lane's own.
func (l Lane) Start(ctx context.Context, repo git.Repo) string {
	start := l.Base
	if shared, err := repo.Fork(ctx, l.Base, branchRef(l.Branch)); err == nil {
		start = shared // an earlier one, if the branch has been reset or rebased
	}

	for _, ref := range []string{l.startRef(), branchRef(l.Onto)} {
		fork, err := repo.Fork(ctx, ref, branchRef(l.Branch))
		if err != nil || fork == start {
			continue
		}
		if isLater, err := repo.Contains(ctx, fork, start); err == nil && isLater {
			start = fork
		}
	}
	return start
}

// CatchUp moves the lane onto the branch that it is to land on.
func (l Lane) CatchUp(ctx context.Context, ws *workspace.Workspace) error {
	target, err := ws.Repo.Commit(ctx, branchRef(l.Onto))
	if err != nil {
		return nil // that branch is gone
	}
	return l.MoveOnto(ctx, ws, target)
}

// MoveOnto merges a commit into the lane, which then has that commit's files and its own work. What it started from,
// and the commit lacks, goes. Conflicts are left in the worktree, for whoever works there next.
func (l Lane) MoveOnto(ctx context.Context, ws *workspace.Workspace, target string) error {
	repo, err := l.Repo(ws)
	if err != nil {
		return err
	}
	if repo.IsMerging() {
		return nil
	}

	start := l.Start(ctx, ws.Repo)
	differences, err := repo.Diff(ctx, start, target)
	if err != nil || len(differences) == 0 {
		return err
	}
	goesOn, err := repo.Contains(ctx, target, start)
	if err != nil {
		return err
	}
	if !goesOn {
		target, err = CommitMerge(ctx, ws, target+"^{tree}", "Start from "+l.Onto+" anew", start, target)
		if err != nil {
			return err
		}
	}

	if _, err := l.Tip(ctx, ws); err != nil {
		return err
	}
	if err := makeWay(ctx, ws, repo, target); err != nil {
		return err
	}
	if err := repo.SetRef(ctx, l.startRef(), target); err != nil {
		return err
	}
	_, err = repo.StartMerge(ctx, ws.Caller.Name, target)
	return err
}
