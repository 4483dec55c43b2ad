package mcp

import (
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

func newRoots(dir string, given []string) (roots, error) {
	home, err := resolve("", dir)
	if err != nil {
		return roots{}, fault.New(fault.NoRepository, "cannot enter %s: %v", dir, err)
	}

	r := roots{home: home}
	var issues fault.Issues
	for _, name := range given {
		root, err := resolve(home, name)
		if err != nil || !fsx.IsFolder(root) {
			issues.Add("root", "there is no folder %s", schema.Quote(name))
		}
		r.given = append(r.given, root)
	}
	if len(issues) > 0 {
		return roots{}, issues.Err()
	}

	if len(given) > 0 && !r.Hold(home) {
		r.home = r.given[0]
	}
	return r, nil
}

// resolve returns an absolute path without symlinks.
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

	if path == r.home {
		return true
	}

	home, err := git.Find(r.home)
	if err != nil {
		return false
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
	if err != nil {
		return "", fault.Issues{{Path: "cwd", Message: "there is no folder " + schema.Quote(cwd)}}.Err()
	}
	if !r.Hold(dir) {
		return "", workspace.OutOfReach("cwd", cwd)
	}
	if len(r.given) == 0 { // the roots are whole worktrees
		return dir, nil
	}

	repo, err := git.Find(dir)
	isInRepository := err == nil
	if isInRepository && !r.Hold(repo.Root) {
		return "", workspace.OutOfReach("worktree", repo.Root)
	}
	return dir, nil
}
