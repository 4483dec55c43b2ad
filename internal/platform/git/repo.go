// Package git finds repositories and runs the user's git program.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/platform/fault"
)

// MainWorktree is the name of a repository's first worktree. Git does not
// give a linked worktree a name that starts with a dot.
const MainWorktree = ".main"

// Repo is one worktree of a repository. Its paths hold no symlinks.
type Repo struct {
	Root      string // of the worktree
	CommonDir string // shared by all worktrees
	Worktree  string // git's name for the worktree
}

// Find returns the worktree that holds dir, without starting git.
func Find(dir string) (Repo, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return Repo{}, fault.New(fault.NoRepository, "cannot enter %s: %v", dir, err).WithHint("Give a folder inside a git repository.")
	}
	for root := start; ; root = filepath.Dir(root) {
		if repo, ok := at(root); ok {
			return repo, nil
		}
		if root == filepath.Dir(root) {
			return Repo{}, fault.New(fault.NoRepository, "%s is not inside a git repository", start).
				WithHint("Change to your repository, or run `git init` and then `belay init`.")
		}
	}
}

func at(root string) (Repo, bool) {
	gitDir := filepath.Join(root, ".git")
	if target, ok := follow(gitDir, "gitdir:"); ok {
		gitDir = target
	}
	if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err != nil {
		return Repo{}, false
	}
	repo := Repo{Root: root, CommonDir: gitDir, Worktree: MainWorktree}
	if common, ok := follow(filepath.Join(gitDir, "commondir"), ""); ok {
		repo.CommonDir, repo.Worktree = common, filepath.Base(gitDir)
	}
	common, err := filepath.EvalSymlinks(repo.CommonDir)
	repo.CommonDir = common
	return repo, err == nil
}

// follow reads one of git's files that hold a path.
func follow(file, prefix string) (string, bool) {
	data, err := os.ReadFile(file)
	target, ok := strings.CutPrefix(string(data), prefix)
	if err != nil || !ok {
		return "", false
	}
	if target = strings.TrimSpace(target); !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	return target, true
}

// Sibling returns the worktree of this repository with the given name.
func (r Repo) Sibling(name string) (Repo, bool) {
	if name == r.Worktree {
		return r, true
	}
	dotGit := r.CommonDir
	if name != MainWorktree {
		dotGit, _ = follow(filepath.Join(r.CommonDir, "worktrees", name, "gitdir"), "")
	}
	sibling, err := Find(filepath.Dir(dotGit))
	return sibling, err == nil && sibling.CommonDir == r.CommonDir && sibling.Worktree == name
}

// Siblings returns all the repository's worktrees that can be reached.
func (r Repo) Siblings() (all []Repo) {
	names := []string{MainWorktree}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // there may be none
	for _, entry := range linked {
		names = append(names, entry.Name())
	}
	for _, name := range names {
		if sibling, ok := r.Sibling(name); ok {
			all = append(all, sibling)
		}
	}
	return all
}

// Path returns the file name of a slash-separated path in the worktree.
func (r Repo) Path(rel string) string { return filepath.Join(r.Root, filepath.FromSlash(rel)) }

// Run runs git in dir and returns its output. Git takes no optional locks, so
// reading never rewrites the user's index. An *exec.ExitError stays in the
// chain of a returned error.
func Run(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := command(ctx, dir, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, fault.New(fault.IO, "git is not on PATH").WithHint("Install git.")
	case err != nil:
		return out, blame(fmt.Errorf("git %s: %w: %s", verbOf(args), err, bytes.TrimSpace(stderr.Bytes())))
	}
	return out, nil
}

// blame names a full disk, of which git tells only in words.
func blame(err error) error {
	if said := err.Error(); strings.Contains(said, "No space left") || strings.Contains(said, "Out of diskspace") {
		return fault.NoSpace(err)
	}
	return err
}

func verbOf(args []string) string {
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = environment()
	return cmd
}

func environment() []string {
	return append(Unbound(os.Environ()), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1")
}

// Unbound drops the variables with which a git hook ties its children to one
// repository.
func Unbound(env []string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
