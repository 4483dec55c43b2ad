package git

import "context"

// Submodule returns the repository that is checked out in a submodule's folder, if one is.
func (r Repo) Submodule(path string) (Repo, bool) { return worktreeAt(r.Path(path)) }

// HasUnpushed reports whether HEAD, a branch or the stash has a commit that no remote or tag is known to have.
func (r Repo) HasUnpushed(ctx context.Context) (bool, error) {
	commit, err := r.runLine(ctx,
		"rev-list", "-1", "--ignore-missing", "HEAD", "refs/stash", "--branches", "--not", "--remotes", "--tags", "--")
	return commit != "", err
}
