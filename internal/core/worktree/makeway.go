package worktree

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

// makeWay moves aside the ignored files that a merge of target would overwrite. Git can be told to spare them only in
// a fast-forward.
func makeWay(ctx context.Context, ws *workspace.Workspace, repo git.Repo, target string) error {
	fork, err := repo.Fork(ctx, "HEAD", target)
	if err != nil {
		return err
	}
	incoming, err := repo.Diff(ctx, fork, target)
	if err != nil {
		return err
	}
	status, err := repo.Status(ctx, false)
	if err != nil {
		return err
	}

	paths := inTheWay(repo, status.Ignored, incoming)
	if len(paths) == 0 {
		return nil
	}
	moved, err := moveAside(ws, repo, paths)
	if len(moved.Paths) > 0 {
		ws.Warn("ignored files of a lane were in the way of its target's, and are now in %s: %s",
			moved.Dir, text.Line(text.Some(moved.Paths, 5)))
	}
	return err
}

// inTheWay lists what is ignored, and lies where an incoming file or one of its folders is to be.
func inTheWay(repo git.Repo, ignored []string, incoming []git.Difference) []string {
	isIgnored := map[string]bool{}
	for _, name := range ignored {
		isIgnored[strings.TrimSuffix(name, "/")] = true
	}

	var paths []string
	isIncoming := map[string]bool{}
	for _, d := range incoming {
		if d.To.Mode == "" {
			continue
		}
		isIncoming[d.To.Path] = true
		if found := obstacle(repo, d.To.Path); isAtOrBelow(found, isIgnored) {
			paths = append(paths, found)
		}
	}

	for name := range isIgnored {
		if isAtOrBelow(path.Dir(name), isIncoming) { // its folder becomes a file
			paths = append(paths, name)
		}
	}

	slices.Sort(paths)
	return slices.Compact(paths)
}

// obstacle returns what must go before a file can be written: itself, or a file in place of one of its folders. It
// returns "." if there is nothing.
func obstacle(repo git.Repo, file string) string {
	name := ""
	for part := range strings.SplitSeq(file, "/") {
		name = path.Join(name, part)
		info, err := os.Lstat(repo.Path(name))
		if err != nil {
			return "."
		}
		if !info.IsDir() {
			break
		}
	}
	return name
}

func isAtOrBelow(name string, paths map[string]bool) bool {
	for ; name != "."; name = path.Dir(name) {
		if paths[name] {
			return true
		}
	}
	return false
}
