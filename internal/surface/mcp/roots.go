package mcp

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
)

// roots are where a server may work. Its paths hold no symlinks.
type roots struct {
	home  string   // where a call runs unless it names another folder
	given []string // with none, the repository at home and its worktrees
}

func newRoots(dir string, given []string) (r roots, err error) {
	if r.home, err = resolve("", dir); err != nil {
		return r, fault.New(fault.NoRepository, "cannot enter %s: %v", dir, err)
	}
	var issues fault.Issues
	for _, name := range given {
		root, err := resolve(r.home, name)
		if info, _ := os.Stat(root); err != nil || info == nil || !info.IsDir() {
			issues.Add("root", "there is no folder %s", schema.Quote(name))
		}
		r.given = append(r.given, root)
	}
	if len(given) > 0 && !r.Hold(r.home) {
		r.home = r.given[0]
	}
	return r, issues.Err()
}

func resolve(from, path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(from, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Hold reports whether a path without symlinks lies inside the roots.
// Worktrees come and go, so they are looked up each time.
func (r roots) Hold(path string) bool {
	if len(r.given) > 0 {
		return slices.ContainsFunc(r.given, func(root string) bool { return fsx.Inside(root, path) })
	}
	home, err := git.Find(r.home)
	if err != nil {
		return path == r.home
	}
	repo, err := git.Find(path)
	if err != nil { // it may be a file that is not there
		repo, err = git.Find(filepath.Dir(path))
	}
	return err == nil && repo.CommonDir == home.CommonDir
}

// enter returns the folder that a call runs in. The whole of its worktree
// must lie inside the roots, since actions name paths from there.
func (r roots) enter(cwd string) (string, error) {
	dir, err := resolve(r.home, cwd)
	switch {
	case err != nil:
		return "", fault.Issues{{Path: "cwd", Message: "there is no folder " + schema.Quote(cwd)}}.Err()
	case !r.Hold(dir):
		return "", workspace.OutOfReach("cwd", cwd)
	}
	if repo, err := git.Find(dir); err == nil && !r.Hold(repo.Root) {
		return "", workspace.OutOfReach("worktree", repo.Root)
	}
	return dir, nil
}
