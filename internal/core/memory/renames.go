package memory

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// A note keeps the path that it was given, which may still be right on another branch. Renames are followed as it is read.

// renameCache spares asking git until HEAD or the index has changed, and then reads only the new commits.
type renameCache struct {
	Stamp, Head       string
	Committed, Staged [][2]string
}

func renames(ctx context.Context, ws *workspace.Workspace) (pairs [][2]string) {
	const kept = 5000
	_ = json.Unmarshal([]byte(once(ws, "renames", func() string { // it holds what it was given
		name := statedir.Of(ws.Repo).RenamesCache(ws.Repo.Worktree)
		var cache renameCache
		data, _ := os.ReadFile(name)
		if _ = json.Unmarshal(data, &cache); cache.Stamp != ws.Repo.Stamp() { // a cache that cannot be read is empty
			bounded, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			head, _ := ws.Repo.Commit(bounded, "HEAD")
			all := cache.Committed
			if head != cache.Head {
				all = append(all, ws.Repo.Renames(bounded, cache.Head)...)
			}
			cache = renameCache{ws.Repo.Stamp(), head, all[max(len(all)-kept, 0):], ws.Repo.StagedRenames(ctx)}
			data, _ = json.Marshal(cache)
			_ = os.WriteFile(name, data, 0o666) // it only saves work
		}
		data, _ = json.Marshal(append(cache.Committed, cache.Staged...))
		return string(data)
	})), &pairs)
	return pairs
}

func isMissing(repo git.Repo, file string) bool {
	_, err := os.Lstat(repo.Path(file))
	return fsx.Missing(err)
}

// present returns an anchor's path as it is called now.
func present(ctx context.Context, ws *workspace.Workspace, a record.Anchor) string {
	file, _ := split(a.Path)
	if sumOf(ctx, ws, file) != "" {
		return a.Path
	}
	return once(ws, "present "+a.File+file, func() string {
		now := glob.Stem(file)
		for _, pair := range renames(ctx, ws) {
			if pair[0] == now {
				now = pair[1]
			} else if rest, ok := strings.CutPrefix(pair[0], now+"/"); ok && isMissing(ws.Repo, now) && strings.HasSuffix(pair[1], "/"+rest) { // its folder was renamed
				now = strings.TrimSuffix(pair[1], "/"+rest)
			}
		}
		if now != glob.Stem(file) && !isMissing(ws.Repo, now) {
			return now + strings.TrimPrefix(file, glob.Stem(file))
		}
		untracked := once(ws, "untracked", func() string { // it may have been moved without git
			dirty, _ := ws.Repo.Dirty(ctx)
			var names []string
			for _, e := range dirty[:min(len(dirty), 1000)] {
				if e.Mode == "" {
					names = append(names, e.Path)
				}
			}
			return strings.Join(names, "\x00")
		})
		for name := range strings.SplitSeq(untracked, "\x00") {
			if name != "" && filepath.Ext(name) == filepath.Ext(file) && sumOf(ctx, ws, name) == a.File {
				return name
			}
		}
		return file
	}) + a.Path[len(file):]
}

// former returns the names that a file had before, and that no file has now.
func former(ctx context.Context, ws *workspace.Workspace, file string) []string {
	names := []string{file}
	for _, pair := range slices.Backward(renames(ctx, ws)) {
		if slices.Contains(names, pair[1]) && !slices.Contains(names, pair[0]) && isMissing(ws.Repo, pair[0]) {
			names = append(names, pair[0])
		}
	}
	return names[1:]
}
