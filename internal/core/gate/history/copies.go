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
// They are read there until MoveOldCopies has put them in the timeline's store.

func oldPacks(repo git.Repo) string { return statedir.Of(repo).Format1Images() }

func oldBases(repo git.Repo) string { return statedir.Of(repo).Format1Bases() }

// Kept returns a version of one of a change's files, or blob.ErrLost.
func (p *Past) Kept(change string, image record.Image) (file tree.File, err error) {
	if file.Image = image; !image.Exists() {
		return file, nil
	}
	// The old place comes first: a move that is under way fills the store before it empties that.
	pack := journal.PackAt(filepath.Join(oldPacks(p.c.Repo), filepath.Base(change)+".zip"))
	defer pack.Close()
	if old, err := pack.File(image); err == nil {
		return old, nil
	}
	file.Data, err = p.Timeline.Copy(p.c.Ctx, image.SHA256)
	return file, err
}

// Base returns a version that someone has read or written, or blob.ErrLost.
func Base(ctx context.Context, t timeline.Timeline, sum string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(oldBases(t.Repo()), filepath.Base(sum)))
	if err == nil && fsx.Sum(data) == sum {
		return data, nil
	}
	return t.Copy(ctx, sum)
}

// KeepBase keeps a version for a later merge. Without it, that merge is refused.
func KeepBase(ctx context.Context, t timeline.Timeline, file tree.File) error {
	if !file.Exists() || file.IsBinary() {
		return nil
	}
	return t.Keep(ctx, blob.Blob{Sum: file.SHA256, Data: file.Data})
}

// HasOldCopies reports whether there is anything for MoveOldCopies to do.
func HasOldCopies(repo git.Repo) bool {
	_, packsErr := os.Lstat(oldPacks(repo))
	_, basesErr := os.Lstat(oldBases(repo))
	return packsErr == nil || basesErr == nil
}

// MoveOldCopies moves format 1's copies into the timeline's store. It may be stopped, and repeated.
func MoveOldCopies(ctx context.Context, t timeline.Timeline) error {
	// Format 1 closed a journal by moving its pack, so that pack must stay until the journal is gone.
	if pending, err := journal.Pending(t.Repo()); err != nil || len(pending) > 0 {
		return err
	}
	if err := moveFolder(ctx, t, oldBases(t.Repo())); err != nil {
		return err
	}
	return moveFolder(ctx, t, oldPacks(t.Repo()))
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
	for some := range slices.Chunk(entries, atOnce) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := moveFiles(ctx, t.Anew(), dir, some); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}

func moveFiles(ctx context.Context, t timeline.Timeline, dir string, entries []os.DirEntry) error {
	var versions []blob.Blob
	for _, entry := range entries {
		found, err := readOld(filepath.Join(dir, entry.Name()))
		if err != nil && !fsx.Missing(err) && !errors.Is(err, blob.ErrLost) { // what is gone or damaged was of no use before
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

func readOld(name string) ([]blob.Blob, error) {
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
