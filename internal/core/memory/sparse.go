package memory

import (
	"context"

	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/symbols"
)

// leftOutFiles reads from git what a sparse checkout leaves out, so that notes on that code do not seem stale.
type leftOutFiles struct {
	entries map[string]git.Entry
	objects *git.Objects
}

// findLeftOut starts no process in a full checkout. The caller closes what it returns.
func findLeftOut(ctx context.Context, repo git.Repo, under ...string) leftOutFiles {
	entries, _ := repo.LeftOut(ctx, under) // what cannot be listed counts as gone
	return leftOutFiles{entries: entries, objects: repo.Objects(ctx)}
}

// isLeftOut reports whether a sparse checkout leaves out a file, or some in a folder.
func isLeftOut(ctx context.Context, repo git.Repo, path string) bool {
	leftOut := findLeftOut(ctx, repo, path)
	defer leftOut.close()
	return len(leftOut.entries) > 0
}

func (l leftOutFiles) close() { l.objects.Close() }

// hash is hashFile for a file that is left out.
func (l leftOutFiles) hash(file string) string {
	data, found := l.read(file, schema.MaxContent)
	switch {
	case !found:
		return ""
	case len(data) > symbols.MaxFile:
		return fsx.Sum(data)
	default:
		return fsx.Sum(plainSource(data))
	}
}

// source is readSource for a file that is left out.
func (l leftOutFiles) source(file string) []byte {
	data, _ := l.read(file, symbols.MaxFile)
	return plainSource(data)
}

func (l leftOutFiles) read(file string, limit int) (data []byte, found bool) {
	entry := l.entries[file]
	if entry.Mode != git.Regular && entry.Mode != git.Executable {
		return nil, false
	}
	data, err := l.objects.Read(entry.ID, limit)
	return data, err == nil
}
