package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/platform/blob"
)

// Base returns a version that someone has read or written, or blob.ErrLost.
func Base(ctx context.Context, t timeline.Timeline, sum string) ([]byte, error) {
	if data, ok := format1Base(t.Repo(), sum); ok {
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

// Copy returns the kept copy of a version of one of a change's files, or blob.ErrLost.
func (r *Reader) Copy(ctx context.Context, change string, image record.Image) (tree.File, error) {
	if !image.Exists() {
		return tree.File{Image: image}, nil
	}
	if file, ok := format1Copy(r.repo, change, image); ok {
		return file, nil
	}

	data, err := r.Timeline.Copy(ctx, image.SHA256)
	if err != nil {
		return tree.File{}, err
	}
	return tree.File{Image: image, Data: data}, nil
}

// Version looks for the bytes of one version of a path: among the copies, and in git. The file has no mode.
func (r *Reader) Version(ctx context.Context, path, sum string) (file tree.File, found bool, err error) {
	data, err := Base(ctx, r.Timeline, sum)
	if err == nil {
		return tree.NewFile(data, ""), true, nil
	}
	if !errors.Is(err, blob.ErrLost) {
		return tree.File{}, false, err
	}

	file, found, err = r.versionInChanges(ctx, path, sum)
	if err != nil || found {
		return file, found, err
	}

	file, found = r.versionsInGit(ctx, path)[sum]
	return file, found, nil
}

// VersionIn is Version for a caller that knows a change which has it.
func (r *Reader) VersionIn(ctx context.Context, change, path, sum string) (file tree.File, found bool, err error) {
	if file, err := r.Copy(ctx, change, record.Image{SHA256: sum}); err == nil {
		return file, true, nil
	}
	return r.Version(ctx, path, sum)
}

// versionInChanges asks for the copy of each change that had a version, since format 1 kept them apart.
func (r *Reader) versionInChanges(ctx context.Context, path, sum string) (tree.File, bool, error) {
	var file tree.File
	err := r.walk(path, LookBack, func(change *Change) (stop bool) {
		f := change.FileAt[path]
		if f.Before.SHA256 == sum || f.After.SHA256 == sum {
			file, _ = r.Copy(ctx, change.ID, record.Image{SHA256: sum}) // another change may still have it
		}
		return file.Exists()
	})
	if err != nil {
		return tree.File{}, false, err
	}
	return file, file.Exists(), nil
}

// gitVersions are the versions of one path that git has.
type gitVersions struct {
	path  string
	bySum map[string]tree.File
}

// versionsInGit returns the versions of a path in git's index and latest commits, by hash, each with either line
// ending. It is a last resort, so what git cannot supply is simply not found.
func (r *Reader) versionsInGit(ctx context.Context, path string) map[string]tree.File {
	const maxBytes = 64 << 20
	if r.inGit.path == path {
		return r.inGit.bySum
	}

	names := []string{":0:" + path, "HEAD:" + path}
	differences, _ := r.repo.History(ctx, path, LookBack)
	for _, d := range differences {
		names = append(names, cmp.Or(d.To.ID, d.From.ID))
	}

	bySum := map[string]tree.File{}
	room := maxBytes
	for _, name := range names {
		data, err := r.Objects.Read(name, room)
		if err != nil {
			continue
		}
		room -= len(data)

		for _, file := range []tree.File{tree.NewFile(data, ""), tree.NewFile(asCRLF(data), "")} {
			bySum[file.SHA256] = file
		}
	}

	r.inGit = gitVersions{path: path, bySum: bySum}
	return bySum
}

func asCRLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) }
