package worktree

import (
	"context"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Shelve commits all that the worktree holds to the lane's branch, and removes the folder unless that has more.
func (l Lane) Shelve(ctx context.Context, ws *workspace.Workspace) error {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return err
	}
	defer unlock()

	if _, err := l.Tip(ctx, ws); err != nil {
		return err
	}
	if !l.Exists() {
		return nil
	}

	leftOut, err := l.LeftOut(ctx, ws)
	if err != nil {
		return err
	}
	if len(leftOut) > 0 {
		return fault.New(fault.Conflict, "it has %s", DescribeLeftOut(leftOut))
	}
	if ws.DryRun {
		return nil
	}
	return ws.Repo.RemoveWorktree(ctx, l.Dir, false)
}

// Remove deletes the worktree and the branch, unless they hold unmerged work, which it then names.
func (l Lane) Remove(ctx context.Context, ws *workspace.Workspace) (unmerged string, err error) {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return "", err
	}
	defer unlock()

	head, err := l.Head(ctx, ws.Repo)
	if fault.Is(err, fault.NotFound) {
		head = "" // the branch is gone already
	} else if err != nil {
		return "", err
	}

	unmerged, err = l.describeUnmerged(ctx, ws, head)
	if err != nil || unmerged != "" || ws.DryRun {
		return unmerged, err
	}

	if err := l.removeFolder(ctx, ws.Repo); err != nil {
		return "", err
	}
	if head == "" {
		return "", nil
	}
	return "", ws.Repo.DeleteBranch(ctx, l.Branch, head)
}

func (l Lane) removeFolder(ctx context.Context, repo git.Repo) error {
	if l.Exists() {
		return repo.RemoveWorktree(ctx, l.Dir, false)
	}
	return forget(ctx, repo, l.Dir)
}

// describeUnmerged says what the lane holds that the caller's branch and its own target both lack, or returns "".
func (l Lane) describeUnmerged(ctx context.Context, ws *workspace.Workspace, head string) (string, error) {
	commits, err := l.unmergedCommits(ctx, ws.Repo, head)
	if err != nil {
		return "", err
	}
	var holds []string
	if len(commits) > 0 {
		holds = append(holds, text.Count(len(commits), "unmerged commit"))
	}
	if !l.Exists() {
		return strings.Join(holds, " and "), nil
	}

	repo, err := l.Repo(ws)
	if err != nil {
		return "", err
	}
	dirty, err := repo.Dirty(ctx)
	if err != nil {
		return "", err
	}
	if len(dirty) > 0 {
		holds = append(holds, text.Count(len(dirty), "file")+" not committed")
	}
	if len(holds) > 0 {
		return strings.Join(holds, " and "), nil
	}

	leftOut, err := LeftOut(ctx, repo)
	if err != nil {
		return "", err
	}
	return DescribeLeftOut(leftOut), nil
}

func (l Lane) unmergedCommits(ctx context.Context, repo git.Repo, head string) ([]string, error) {
	if head == "" {
		return nil, nil
	}

	var merged []string
	for _, branch := range []string{l.Onto, repo.Branch()} {
		if branch == l.Branch {
			continue
		}
		if commit, err := repo.Commit(ctx, branchRef(branch)); err == nil {
			merged = append(merged, commit)
		}
	}
	merged = append(merged, l.Base)
	return repo.Beyond(ctx, head, merged...)
}
