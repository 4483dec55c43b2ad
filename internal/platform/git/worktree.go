package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Sibling returns the worktree of this repository with the given name.
func (r Repo) Sibling(name string) (Repo, bool) {
	if name == r.Worktree {
		return r, true
	}

	if name == MainWorktree {
		return r.findMain()
	}
	return r.siblingAround(r.linkedRoot(name), name)
}

// linkedRoot returns the folder that git has noted for a linked worktree, or "" if there is none of that name.
func (r Repo) linkedRoot(name string) string {
	dotGit, found := readPathFile(filepath.Join(r.CommonDir, "worktrees", name, "gitdir"), "")
	if !found {
		return ""
	}
	return filepath.Dir(dotGit)
}

// siblingAround returns the worktree that holds a folder, if it is this repository's and has the given name.
func (r Repo) siblingAround(dir, name string) (Repo, bool) {
	if dir == "" {
		return Repo{}, false
	}
	sibling, err := Find(dir)
	if err != nil {
		return Repo{}, false
	}
	return sibling, sibling.CommonDir == r.CommonDir && sibling.Worktree == name
}

// findMain looks for the main worktree from a linked one.
func (r Repo) findMain() (Repo, bool) {
	if main, ok := r.siblingAround(filepath.Dir(r.CommonDir), MainWorktree); ok {
		return main, true
	}

	// A submodule's folder is in git's settings.
	isBare, configured := r.layout()
	if isBare {
		return Repo{}, false
	}
	if main, ok := r.siblingAround(configured, MainWorktree); ok {
		return main, true
	}

	// After --separate-git-dir, git notes it nowhere. It is around the linked worktrees that were made inside it.
	for _, name := range r.linkedNames() {
		root := r.linkedRoot(name)
		if root == "" {
			continue
		}
		if main, ok := r.siblingAround(filepath.Dir(root), MainWorktree); ok {
			return main, true
		}
	}
	return Repo{}, false
}

// layout reads core.bare and core.worktree in the form in which git writes them. Hooks cannot afford to start git.
func (r Repo) layout() (isBare bool, worktree string) {
	data, _ := os.ReadFile(filepath.Join(r.CommonDir, "config")) // then it says nothing

	for line := range strings.Lines(string(data)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
		switch key {
		case "bare":
			isBare = value == "true"
		case "worktree":
			worktree = strings.Trim(value, `"`)
		}
	}

	if worktree != "" && !filepath.IsAbs(worktree) {
		worktree = filepath.Join(r.CommonDir, worktree)
	}
	return isBare, worktree
}

func (r Repo) linkedNames() []string {
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // there may be none

	var names []string
	for _, entry := range linked {
		names = append(names, entry.Name())
	}
	return names
}

// Siblings returns all the repository's worktrees that can be reached.
func (r Repo) Siblings() []Repo {
	names := append([]string{MainWorktree}, r.linkedNames()...)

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
	if removed, found := worktreeAt(dir); found {
		args = removed.ignoring(args...)
	}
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
	_, err := r.runUnhooked(ctx, nil, r.ignoring("clean", "--quiet", "--force", "-d")...)
	return err
}

// Export writes some of a commit's files into a folder.
func (r Repo) Export(ctx context.Context, commit, dir string, paths []string) error {
	const maxNamed = 1000 // so that they fit a command line

	return r.withScratchIndex(func(env []string) error {
		if _, err := r.runUnhooked(ctx, env, "-c", "core.sparseCheckout=false", "read-tree", commit); err != nil {
			return err
		}

		command := []string{"checkout-index", "--force", "--prefix=" + dir + string(filepath.Separator), "--"}
		for some := range slices.Chunk(paths, maxNamed) {
			if _, err := r.runUnhooked(ctx, env, slices.Concat(command, some)...); err != nil {
				return err
			}
		}
		return nil
	})
}
