package git

import "context"

// TreeOf returns the id of a commit's tree.
func (r Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	return r.runLine(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}

// MergeFrom is Merge from a base that the caller names, which theirs must have among its ancestors. Git has an option
// for that only since 2.40, so ours is replaced by a child of the base with the same files.
func (r Repo) MergeFrom(ctx context.Context, base, ours, theirs string) (tree string, conflicts []string, err error) {
	standIn, err := r.CommitTree(ctx, ours+"^{tree}", "Belay", "One side of a merge", base)
	if err != nil {
		return "", nil, err
	}
	return r.Merge(ctx, standIn, theirs)
}

// TakeFile gives the worktree and its index a tree's version of a file, which settles a conflict in it.
func (r Repo) TakeFile(ctx context.Context, tree, path string) error {
	_, err := r.runUnhooked(ctx, nil, "checkout", "--quiet", tree, "--", path)
	return err
}

// CommitterSettings returns a text that changes with the user's name, address or signing.
func (r Repo) CommitterSettings(ctx context.Context) string {
	const names = `^(user|author|committer|gpg)\.|^commit\.gpgsign$`
	settings, _ := r.runLine(ctx, "config", "--get-regexp", names) // it fails if there are none
	return settings
}
