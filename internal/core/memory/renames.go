package memory

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/glob"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// A note keeps the path that it was given, which may still be right on another branch. Renames are followed as it is read.

// renameCache spares asking git until HEAD or the index has changed, and then reads only the new commits.
type renameCache struct {
	Stamp, Head       string
	Committed, Staged [][2]string
}

func renames(c *action.Call) (pairs [][2]string) {
	const kept = 5000
	_ = json.Unmarshal([]byte(once(c, "renames", func() string { // it holds what it was given
		name := statedir.Of(c.Repo).RenamesCache(c.Repo.Worktree)
		var cache renameCache
		data, _ := os.ReadFile(name)
		if _ = json.Unmarshal(data, &cache); cache.Stamp != c.Repo.Stamp() { // a cache that cannot be read is empty
			ctx, cancel := context.WithTimeout(c.Ctx, 2*time.Second)
			defer cancel()
			head, _ := c.Repo.Commit(ctx, "HEAD")
			all := cache.Committed
			if head != cache.Head {
				all = append(all, c.Repo.Renames(ctx, cache.Head)...)
			}
			cache = renameCache{c.Repo.Stamp(), head, all[max(len(all)-kept, 0):], c.Repo.StagedRenames(c.Ctx)}
			data, _ = json.Marshal(cache)
			_ = os.WriteFile(name, data, 0o666) // it only saves work
		}
		data, _ = json.Marshal(append(cache.Committed, cache.Staged...))
		return string(data)
	})), &pairs)
	return pairs
}

func isMissing(c *action.Call, file string) bool {
	_, err := os.Lstat(c.Repo.Path(file))
	return fsx.Missing(err)
}

// present returns an anchor's path as it is called now.
func present(c *action.Call, a record.Anchor) string {
	file, _ := split(a.Path)
	if sumOf(c, file) != "" {
		return a.Path
	}
	return once(c, "present "+a.File+file, func() string {
		now := glob.Stem(file)
		for _, pair := range renames(c) {
			if pair[0] == now {
				now = pair[1]
			} else if rest, ok := strings.CutPrefix(pair[0], now+"/"); ok && isMissing(c, now) && strings.HasSuffix(pair[1], "/"+rest) { // its folder was renamed
				now = strings.TrimSuffix(pair[1], "/"+rest)
			}
		}
		if now != glob.Stem(file) && !isMissing(c, now) {
			return now + strings.TrimPrefix(file, glob.Stem(file))
		}
		untracked := once(c, "untracked", func() string { // it may have been moved without git
			dirty, _ := c.Repo.Dirty(c.Ctx)
			var names []string
			for _, e := range dirty[:min(len(dirty), 1000)] {
				if e.Mode == "" {
					names = append(names, e.Path)
				}
			}
			return strings.Join(names, "\x00")
		})
		for name := range strings.SplitSeq(untracked, "\x00") {
			if name != "" && filepath.Ext(name) == filepath.Ext(file) && sumOf(c, name) == a.File {
				return name
			}
		}
		return file
	}) + a.Path[len(file):]
}

// former returns the names that a file had before, and that no file has now.
func former(c *action.Call, file string) []string {
	names := []string{file}
	for _, pair := range slices.Backward(renames(c)) {
		if slices.Contains(names, pair[1]) && !slices.Contains(names, pair[0]) && isMissing(c, pair[0]) {
			names = append(names, pair[0])
		}
	}
	return names[1:]
}
