package git

import (
	"context"
	"os"
	"path/filepath"
)

// Sibling returns the worktree of this repository with the given name.
func (r Repo) Sibling(name string) (Repo, bool) {
	if name == r.Worktree {
		return r, true
	}

	dotGit := r.CommonDir
	if name != MainWorktree {
		dotGit, _ = readPathFile(filepath.Join(r.CommonDir, "worktrees", name, "gitdir"), "") // checked below
	}
	sibling, err := Find(filepath.Dir(dotGit))
	if err != nil {
		return Repo{}, false
	}
	return sibling, sibling.CommonDir == r.CommonDir && sibling.Worktree == name
}

// Siblings returns all the repository's worktrees that can be reached.
func (r Repo) Siblings() []Repo {
	names := []string{MainWorktree}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // there may be none
	for _, entry := range linked {
		names = append(names, entry.Name())
	}

	var siblings []Repo
	for _, name := range names {
		if sibling, ok := r.Sibling(name); ok {
			siblings = append(siblings, sibling)
		}
	}
	return siblings
}

// AddWorktree checks out a branch, which it makes at a commit if one is given. With no branch, it checks out the
// commit.
func (r Repo) AddWorktree(ctx context.Context, dir, branch, commit string) (Repo, error) {
	args := []string{"worktree", "add", "--quiet"}
	switch {
	case branch == "":
		args = append(args, "--detach", "--", dir, commit)
	case commit == "":
		args = append(args, "--force", "--", dir, branch) // git may remember a folder that is gone
	default:
		args = append(args, "--no-track", "-b", branch, "--", dir, commit)
	}

	if _, err := r.runUnhooked(ctx, nil, args...); err != nil {
		return Repo{}, err
	}
	return Find(dir)
}

// RemoveWorktree deletes a worktree's folder. Unless forced, git refuses one with changes or untracked files.
func (r Repo) RemoveWorktree(ctx context.Context, dir string, force bool) error {
	args := []string{"worktree", "remove"}
	if force {
		args = append(args, "--force")
	}
	_, err := r.runUnhooked(ctx, nil, append(args, "--", dir)...)
	return err
}

// Reset makes the worktree and its branch exactly a commit. It throws away every other file that git does not ignore.
func (r Repo) Reset(ctx context.Context, commit string) error {
	if _, err := r.runUnhooked(ctx, nil, "reset", "--quiet", "--hard", commit); err != nil {
		return err
	}
	_, err := r.runUnhooked(ctx, nil, "clean", "--quiet", "--force", "-d")
	return err
}

// Export writes a commit's files into a folder.
func (r Repo) Export(ctx context.Context, commit, dir string) error {
	return r.withScratchIndex(func(env []string) error {
		if _, err := r.runUnhooked(ctx, env, "-c", "core.sparseCheckout=false", "read-tree", commit); err != nil {
			return err
		}
		prefix := dir + string(filepath.Separator)
		_, err := r.runUnhooked(ctx, env, "checkout-index", "--all", "--force", "--prefix="+prefix)
		return err
	})
}
