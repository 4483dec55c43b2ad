package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/gate/journal"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
)

// Format 1 kept each change's versions in a pack under images/, and each version that an agent had read under bases/.
// They are read there until MoveOldCopies has put them in the timeline's store. Readers look there first, because a
// move that is under way fills the store before it empties these folders.

func format1Copy(repo git.Repo, change string, image record.Image) (tree.File, bool) {
	pack := journal.PackAt(statedir.Of(repo).Format1Pack(change))
	defer pack.Close()

	file, err := pack.File(image)
	return file, err == nil
}

func format1Base(repo git.Repo, sum string) ([]byte, bool) {
	data, err := os.ReadFile(filepath.Join(statedir.Of(repo).Format1Bases(), filepath.Base(sum)))
	if err != nil || fsx.Sum(data) != sum {
		return nil, false
	}
	return data, true
}

// HasOldCopies reports whether there is anything for MoveOldCopies to do.
func HasOldCopies(repo git.Repo) bool {
	state := statedir.Of(repo)
	return fsx.Exists(state.Format1Images()) || fsx.Exists(state.Format1Bases())
}

// MoveOldCopies moves format 1's copies into the timeline's store. It may be stopped, and repeated.
func MoveOldCopies(ctx context.Context, t timeline.Timeline) error {
	// Format 1 closed a journal by moving its pack, so that pack must stay until the journal is gone.
	pending, err := journal.Pending(t.Repo())
	if err != nil {
		return err
	}
	if len(pending) > 0 {
		return nil
	}

	state := statedir.Of(t.Repo())
	if err := moveFolder(ctx, t, state.Format1Bases()); err != nil {
		return err
	}
	return moveFolder(ctx, t, state.Format1Images())
}

func moveFolder(ctx context.Context, t timeline.Timeline, dir string) error {
	const atOnce = 20

	entries, err := os.ReadDir(dir)
	if fsx.Missing(err) {
		return nil
	}
	if err != nil {
		return err
	}

	for batch := range slices.Chunk(entries, atOnce) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := moveFiles(ctx, t.Anew(), dir, batch); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}

func moveFiles(ctx context.Context, t timeline.Timeline, dir string, entries []os.DirEntry) error {
	var versions []blob.Blob
	for _, entry := range entries {
		found, err := readOldFile(filepath.Join(dir, entry.Name()))
		if fsx.Missing(err) || errors.Is(err, blob.ErrLost) { // what is gone or damaged was of no use before
			continue
		}
		if err != nil {
			return err
		}
		versions = append(versions, found...)
	}

	if err := t.Keep(ctx, versions...); err != nil {
		return err
	}

	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// readOldFile returns the versions in a pack, or the one that a base is.
func readOldFile(name string) ([]blob.Blob, error) {
	if strings.HasSuffix(name, ".zip") {
		pack := journal.PackAt(name)
		defer pack.Close()
		return pack.All()
	}

	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return []blob.Blob{{Sum: fsx.Sum(data), Data: data}}, nil
}
