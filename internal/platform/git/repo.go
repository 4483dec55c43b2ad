// Package git finds repositories and runs the user's git program.
//
// Starting git is a large part of the cost of a short command, so the few things that every hook asks for, such as
// the worktree, the branch and the reflog, are read from git's files directly.
package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// MainWorktree is the name of a repository's first worktree. Git does not give a linked worktree a name that starts
// with a dot.
const MainWorktree = ".main"

// Repo is one worktree of a repository. Its paths hold no symlinks.
type Repo struct {
	Root      string // of the worktree
	CommonDir string // shared by all worktrees
	Worktree  string // git's name for the worktree

	login *login // see WithLogin
}

// Find returns the worktree that holds dir, without starting git.
func Find(dir string) (Repo, error) {
	start, err := realPath(dir)
	if err != nil {
		return Repo{}, fault.New(fault.NoRepository, "cannot enter %s: %v", dir, err).
			WithHint("Give a folder inside a git repository.")
	}

	for root := start; ; root = filepath.Dir(root) {
		if repo, ok := worktreeAt(root); ok {
			return repo, nil
		}
		if root == filepath.Dir(root) {
			return Repo{}, fault.New(fault.NoRepository, "%s is not inside a git repository", start).
				WithHint("Change to your repository, or run `git init` and then `belay init`.")
		}
	}
}

func realPath(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// worktreeAt returns the worktree whose root is exactly this folder.
func worktreeAt(root string) (Repo, bool) {
	gitDir := filepath.Join(root, ".git")
	if target, ok := readPathFile(gitDir, "gitdir:"); ok {
		gitDir = target
	}
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Repo{}, false
	}

	commonDir := gitDir
	worktree := MainWorktree
	if target, isLinked := readPathFile(filepath.Join(gitDir, "commondir"), ""); isLinked {
		commonDir = target
		worktree = filepath.Base(gitDir)
	}

	commonDir, err := filepath.EvalSymlinks(commonDir)
	if err != nil {
		return Repo{}, false
	}
	return Repo{Root: root, CommonDir: commonDir, Worktree: worktree}, true
}

// readPathFile reads one of git's files that hold a path after a prefix. The path may be relative to the file.
func readPathFile(file, prefix string) (string, bool) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", false
	}
	target, ok := strings.CutPrefix(string(data), prefix)
	if !ok {
		return "", false
	}

	target = strings.TrimSpace(target)
	if filepath.IsAbs(target) {
		return target, true
	}
	return filepath.Join(filepath.Dir(file), target), true
}

// Path returns the file name of a slash-separated path in the worktree.
func (r Repo) Path(rel string) string { return filepath.Join(r.Root, filepath.FromSlash(rel)) }

// Own returns the name of one of git's files that each worktree has for itself, such as HEAD or index.
func (r Repo) Own(name string) string {
	if r.Worktree == MainWorktree {
		return filepath.Join(r.CommonDir, name)
	}
	return filepath.Join(r.CommonDir, "worktrees", r.Worktree, name)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
