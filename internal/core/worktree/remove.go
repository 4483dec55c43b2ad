package worktree

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Removal is what came of removing a lane or its folder. It names the leftovers also after a failure.
type Removal struct {
	Unmerged  string // what the lane is kept for
	Leftovers *Leftovers
}

// Shelve commits all that the worktree holds to the lane's branch, and removes the folder unless that has more than
// leftovers.
func (l Lane) Shelve(ctx context.Context, ws *workspace.Workspace) (Removal, error) {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return Removal{}, err
	}
	defer unlock()

	if _, err := l.Tip(ctx, ws); err != nil {
		return Removal{}, err
	}

	removal, err := l.clearFolder(ctx, ws)
	if err != nil || removal.Unmerged != "" || ws.DryRun {
		return removal, err
	}
	return removal, l.removeFolder(ctx, ws)
}

// Remove deletes the worktree and the branch, unless they hold unmerged work, which it then names.
func (l Lane) Remove(ctx context.Context, ws *workspace.Workspace) (Removal, error) {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return Removal{}, err
	}
	defer unlock()

	head, err := l.headIfAny(ctx, ws.Repo)
	if err != nil {
		return Removal{}, err
	}
	unmerged, err := l.describeUnmerged(ctx, ws, head)
	if err != nil || unmerged != "" {
		return Removal{Unmerged: unmerged}, err
	}

	removal, err := l.clearFolder(ctx, ws)
	if err != nil || removal.Unmerged != "" || ws.DryRun {
		return removal, err
	}
	if err := l.removeFolder(ctx, ws); err != nil {
		return removal, err
	}
	return removal, l.deleteBranch(ctx, ws.Repo, head)
}

// Discard deletes the worktree and the branch with all that they hold. It returns a commit with their files, apart from
// those that are left out, or "" if there is none. Nothing refers to that commit.
func (l Lane) Discard(ctx context.Context, ws *workspace.Workspace) (last string, err error) {
	unlock, err := lockWorktrees(ctx, ws)
	if err != nil {
		return "", err
	}
	defer unlock()

	head, err := l.headIfAny(ctx, ws.Repo)
	if err != nil {
		return "", err
	}
	last = cmp.Or(l.snapshotIfIntact(ctx, ws), head)
	if ws.DryRun {
		return last, nil
	}

	if err := os.RemoveAll(l.Dir); err != nil {
		return "", err
	}
	if err := forget(ctx, ws.Repo, l.Dir); err != nil {
		return "", err
	}
	return last, l.deleteBranch(ctx, ws.Repo, head)
}

// snapshotIfIntact returns "" for a worktree that is broken or gone, since such a lane can be discarded too.
func (l Lane) snapshotIfIntact(ctx context.Context, ws *workspace.Workspace) string {
	repo, err := l.Repo(ws)
	if err != nil {
		return ""
	}
	commit, err := repo.Snapshot(ctx, ws.Caller.Name, "Discarded work on task "+record.Short(l.Task))
	if err != nil {
		return ""
	}
	return commit
}

// headIfAny returns "" if the branch is gone already.
func (l Lane) headIfAny(ctx context.Context, repo git.Repo) (string, error) {
	head, err := l.Head(ctx, repo)
	if fault.Is(err, fault.NotFound) {
		return "", nil
	}
	return head, err
}

// clearFolder moves the leftovers out of the lane's folder, or names what it must be kept for.
func (l Lane) clearFolder(ctx context.Context, ws *workspace.Workspace) (Removal, error) {
	if !l.Exists() {
		return Removal{}, nil
	}
	repo, err := l.Repo(ws)
	if err != nil {
		return Removal{}, err
	}

	isOnlyCopy, err := repo.HasSubmoduleCommits(ctx)
	if err != nil {
		return Removal{}, err
	}
	if isOnlyCopy {
		return keptForSubmodule(ctx, repo)
	}

	moved, stays, err := moveLeftovers(ctx, ws, repo)
	return Removal{Unmerged: DescribeLeftOut(stays), Leftovers: moved}, err
}

// keptForSubmodule names the paths that are left out. A submodule that is no longer checked out has none.
func keptForSubmodule(ctx context.Context, repo git.Repo) (Removal, error) {
	paths, err := LeftOut(ctx, repo)
	return Removal{Unmerged: cmp.Or(DescribeLeftOut(paths), "commits of a submodule that were never pushed")}, err
}

// removeFolder comes after clearFolder. Git's own check for changes stays on, except with submodules, for which git
// refuses whatever they hold.
func (l Lane) removeFolder(ctx context.Context, ws *workspace.Workspace) error {
	if !l.Exists() {
		return forget(ctx, ws.Repo, l.Dir)
	}
	repo, err := l.Repo(ws)
	if err != nil {
		return err
	}
	return ws.Repo.RemoveWorktree(ctx, l.Dir, repo.HasClonedSubmodules())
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
	if len(holds) > 0 || l.Status != record.Active {
		return strings.Join(holds, " and "), nil
	}

	// These may be all that an attempt has made so far, and the next one goes on with them.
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
	if landed, isIn := l.landedIn(ctx, repo, merged); isIn {
		merged = append(merged, landed)
	}
	merged = append(merged, l.Base, l.Start(ctx, repo))
	return repo.Beyond(ctx, head, merged...)
}
