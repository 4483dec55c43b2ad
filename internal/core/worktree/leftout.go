package worktree

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// LeftOut lists what a worktree holds and no commit of it would: ignored files, repositories of their own, and work
// inside submodules. A folder ends in a slash. Caches, Belay's own files and what MakeReady gave it do not count.
func LeftOut(ctx context.Context, repo git.Repo) ([]string, error) {
	status, err := repo.Status(ctx, false)
	if err != nil {
		return nil, err
	}
	return leftOut(ctx, repo, status)
}

func leftOut(ctx context.Context, repo git.Repo, status git.Status) ([]string, error) {
	paths := ignoredFiles(repo, status)
	for _, nested := range status.Nested {
		paths = append(paths, nested+"/")
	}

	submodules, _, err := repo.Unwatched(ctx)
	if err != nil {
		return nil, err
	}
	for _, submodule := range submodules {
		inside, err := workInSubmodule(ctx, repo, submodule)
		if err != nil {
			return nil, err
		}
		for _, name := range inside {
			paths = append(paths, submodule+"/"+name)
		}
	}

	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// ignoredFiles lists the ignored paths that may be somebody's work.
func ignoredFiles(repo git.Repo, status git.Status) []string {
	given := loadGiven(repo)

	var paths []string
	for _, ignored := range status.Ignored {
		if mayBeWork(repo, ignored) {
			paths = append(paths, given.workAt(ignored)...)
		}
	}
	return paths
}

func mayBeWork(repo git.Repo, ignored string) bool {
	return !isOfTheRun(ignored) && !isCache(repo, ignored)
}

// workInSubmodule lists what only this checkout of a submodule has, from its folder. The name "" stands for commits.
func workInSubmodule(ctx context.Context, repo git.Repo, folder string) ([]string, error) {
	submodule, isCheckedOut := repo.Submodule(folder)
	if !isCheckedOut {
		return entriesOf(repo.Path(folder)), nil // git never looks inside
	}

	status, err := submodule.Status(ctx, false)
	if err != nil {
		return nil, err
	}
	names, err := leftOut(ctx, submodule, status)
	if err != nil {
		return nil, err
	}
	for _, change := range status.Changes {
		names = append(names, change.Path)
	}

	hasUnpushed, err := submodule.HasUnpushed(ctx)
	if err != nil {
		return nil, err
	}
	if hasUnpushed {
		names = append(names, "")
	}
	return names, nil
}

func entriesOf(dir string) []string {
	entries, _ := os.ReadDir(dir) // it may have been deleted

	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return names
}

// isOfTheRun reports whether Belay or a harness has written an ignored path for a worker's run.
func isOfTheRun(ignored string) bool {
	top, _, _ := strings.Cut(ignored, "/")
	return slices.Contains([]string{Exchange, ".gemini", ".opencode"}, top)
}

// isCache reports whether an ignored path is in a folder that a tool fills by itself, and would fill again.
func isCache(repo git.Repo, ignored string) bool {
	for dir := path.Clean(ignored); dir != "."; dir = path.Dir(dir) {
		name := path.Base(dir)
		isKnownByName := name == "node_modules" || name == "__pycache__"
		isMarked := exists(repo.Path(dir+"/CACHEDIR.TAG")) || exists(repo.Path(dir+"/pyvenv.cfg"))
		if isKnownByName || isMarked {
			return true
		}
	}
	return false
}

// holdsFiles reports whether a name is anything but a tree of empty folders. What cannot be read may hold some.
func holdsFiles(name string) bool {
	found := false
	_ = filepath.WalkDir(name, func(_ string, entry fs.DirEntry, err error) error { // it only ever skips
		found = err != nil || !entry.IsDir()
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// LeftOut lists what the lane's folder holds and its branch cannot.
func (l Lane) LeftOut(ctx context.Context, ws *workspace.Workspace) ([]string, error) {
	if !l.Exists() {
		return nil, nil
	}
	repo, err := l.Repo(ws)
	if err != nil {
		return nil, err
	}
	return LeftOut(ctx, repo)
}

// DescribeLeftOut names such paths for the middle of a sentence. It returns "" for none.
func DescribeLeftOut(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return "files that are ignored or in another repository, and do not land: " + text.Line(text.Some(paths, 5))
}
