package git

import (
	"context"
	"io/fs"
	"path/filepath"
)

// Submodule returns the repository that is checked out in a submodule's folder, if one is.
func (r Repo) Submodule(path string) (Repo, bool) { return worktreeAt(r.Path(path)) }

// HasUnpushed reports whether HEAD, a branch or the stash has a commit that no remote or tag is known to have.
func (r Repo) HasUnpushed(ctx context.Context) (bool, error) {
	commit, err := r.runLine(ctx,
		"rev-list", "-1", "--ignore-missing", "HEAD", "refs/stash", "--branches", "--not", "--remotes", "--tags", "--")
	return commit != "", err
}

// HasClonedSubmodules reports whether the worktree's own part of git's folder has repositories of submodules. They are
// deleted with it.
func (r Repo) HasClonedSubmodules() bool { return exists(r.Own("modules")) }

// HasSubmoduleCommits reports whether one of those repositories, checked out or not, has a commit on HEAD, a branch or
// the stash that no remote is known to have. A tag proves nothing, since it may have been made there.
func (r Repo) HasSubmoduleCommits(ctx context.Context) (bool, error) {
	return hasOwnCommits(ctx, r.Own("modules"))
}

// hasOwnCommits searches a folder of submodules' repositories, which may have such folders themselves.
func hasOwnCommits(ctx context.Context, modules string) (bool, error) {
	if !exists(modules) {
		return false, nil
	}

	found := false
	err := filepath.WalkDir(modules, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !exists(filepath.Join(dir, "HEAD")) {
			return err
		}

		// The worktree that its settings name may be gone.
		commit, err := Run(ctx, dir, "--git-dir=.", "--work-tree=.",
			"rev-list", "-1", "--ignore-missing", "HEAD", "refs/stash", "--branches", "--not", "--remotes", "--")
		if err != nil {
			return err
		}
		inNested, err := hasOwnCommits(ctx, filepath.Join(dir, "modules"))
		if err != nil {
			return err
		}

		found = found || len(commit) > 0 || inNested
		return fs.SkipDir
	})
	return found, err
}
