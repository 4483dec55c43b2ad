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

// A note keeps the path that it was given, which may still be right on another branch. Renames are followed each time
// that the note is read.

const (
	renamesKept     = 5000            // of the committed ones, in the cache
	renamesWait     = 2 * time.Second // for git to read the history
	dirtyFilesTried = 1000            // when looking for a file that was moved without git
)

// renameCache is the file that spares asking git until HEAD or the index has changed. Each rename is a pair of the
// old path and the new one.
type renameCache struct {
	Stamp     string
	Head      string
	Committed [][2]string
	Staged    [][2]string
}

// renames returns the committed and staged renames, oldest first. The workspace remembers them, so callers must not
// change the list.
func renames(ctx context.Context, ws *workspace.Workspace) [][2]string {
	type key struct{}

	return workspace.Once(ws, key{}, func() [][2]string {
		name := statedir.Of(ws.Repo).RenamesCache(ws.Repo.Worktree)
		cache := readRenameCache(name)
		if cache.Stamp != ws.Repo.Stamp() {
			cache = cache.refreshed(ctx, ws.Repo)
			cache.write(name)
		}
		return append(cache.Committed, cache.Staged...)
	})
}

// readRenameCache returns an empty cache if the file cannot be read.
func readRenameCache(name string) renameCache {
	data, err := os.ReadFile(name)
	if err != nil {
		return renameCache{}
	}

	var cache renameCache
	if err := json.Unmarshal(data, &cache); err != nil {
		return renameCache{}
	}
	return cache
}

func (c renameCache) write(name string) {
	data, _ := json.Marshal(c)          // text always encodes
	_ = os.WriteFile(name, data, 0o666) // the cache only saves work
}

// refreshed asks git about the commits that the cache has not seen, and about the index.
func (c renameCache) refreshed(ctx context.Context, repo git.Repo) renameCache {
	bounded, cancel := context.WithTimeout(ctx, renamesWait)
	defer cancel()

	head, _ := repo.Commit(bounded, "HEAD") // there is none before the first commit
	committed := c.Committed
	if head != c.Head {
		committed = append(committed, repo.Renames(bounded, c.Head)...)
	}
	if extra := len(committed) - renamesKept; extra > 0 {
		committed = committed[extra:]
	}

	return renameCache{
		Stamp:     repo.Stamp(),
		Head:      head,
		Committed: committed,
		Staged:    repo.StagedRenames(ctx),
	}
}

func isMissing(repo git.Repo, file string) bool {
	_, err := os.Lstat(repo.Path(file))
	return fsx.Missing(err)
}

// currentPath returns an anchor's path as it is called now, with its symbol.
func currentPath(ctx context.Context, ws *workspace.Workspace, anchor record.Anchor) string {
	type key struct{ file, sum string }

	file := record.FileOf(anchor.Path)
	if hashPath(ctx, ws, file).exists() {
		return anchor.Path
	}

	moved := workspace.Once(ws, key{file: file, sum: anchor.File}, func() string {
		return findMoved(ctx, ws, file, anchor.File)
	})
	return moved + strings.TrimPrefix(anchor.Path, file)
}

// findMoved returns where a missing file, folder or glob with the given hash has gone, or else its old name.
func findMoved(ctx context.Context, ws *workspace.Workspace, pattern, sum string) string {
	stem := glob.Stem(pattern)
	renamed := followRenames(ws.Repo, renames(ctx, ws), stem)
	if renamed != stem && !isMissing(ws.Repo, renamed) {
		return renamed + strings.TrimPrefix(pattern, stem)
	}

	// It may have been moved without git.
	for _, file := range untrackedFiles(ctx, ws) {
		if filepath.Ext(file) == filepath.Ext(pattern) && hashPath(ctx, ws, file).equals(sum) {
			return file
		}
	}
	return pattern
}

// followRenames returns the name that a file or folder has after the renames.
func followRenames(repo git.Repo, pairs [][2]string, name string) string {
	for _, pair := range pairs {
		from, to := pair[0], pair[1]
		if from == name {
			name = to
			continue
		}

		// Git knows only files. A folder was renamed if it is missing, and a file of it kept the rest of its path.
		rest, wasInside := strings.CutPrefix(from, name+"/")
		if wasInside && isMissing(repo, name) && strings.HasSuffix(to, "/"+rest) {
			name = strings.TrimSuffix(to, "/"+rest)
		}
	}
	return name
}

// untrackedFiles lists new files that git has not been told of. The workspace remembers them.
func untrackedFiles(ctx context.Context, ws *workspace.Workspace) []string {
	type key struct{}

	return workspace.Once(ws, key{}, func() []string {
		dirty, _ := ws.Repo.Dirty(ctx) // then a moved file is not found, and its notes read as stale

		var files []string
		for _, entry := range firstN(dirty, dirtyFilesTried) {
			if entry.Mode == "" {
				files = append(files, entry.Path)
			}
		}
		return files
	})
}

// formerNames returns the names that git says a file had before, and that no file has now.
func formerNames(repo git.Repo, pairs [][2]string, file string) []string {
	var former []string
	hadName := func(name string) bool { return name == file || slices.Contains(former, name) }

	for _, pair := range slices.Backward(pairs) {
		from, to := pair[0], pair[1]
		if hadName(to) && !hadName(from) && isMissing(repo, from) {
			former = append(former, from)
		}
	}
	return former
}
