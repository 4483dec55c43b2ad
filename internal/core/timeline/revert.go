package timeline

import (
	"context"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/merge"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/git"
)

// ErrConflict means that a file has since been changed in a way that a change cannot be taken out of.
var ErrConflict = errors.New("has been changed since, in the same lines")

// File returns one of a change's versions, or blob.ErrLost.
func (t Timeline) File(ctx context.Context, f Change, v Version) (tree.File, error) {
	data, err := t.Bytes(ctx, f, v)
	if err != nil || !v.Exists() {
		return tree.File{}, err
	}
	return tree.NewFile(data, v.Mode), nil
}

// Reverted returns a file as it is now with one of a step's changes taken out, by a three-way merge.
// It fails with ErrConflict, or with blob.ErrLost if the old version cannot be had.
func (t Timeline) Reverted(ctx context.Context, step Step, f Change, now tree.File) (tree.File, error) {
	before, err := t.File(ctx, f, f.Before)
	if err != nil {
		return now, err
	}
	before.Mode = RevertedMode(f, now)
	switch {
	case now.SHA256 == before.SHA256, !now.Exists(), now.SHA256 == f.After.Sum:
		return before, nil
	case !before.Exists():
		return t.revertedCreation(ctx, f, now)
	}

	bases, err := t.mergeBases(ctx, step, f)
	if err != nil {
		return now, err
	}
	for i, base := range bases {
		if base.SHA256 == now.SHA256 {
			return before, nil
		}
		if i > 0 && f.After.Exists() || !isText(base, before, now) {
			continue
		}
		versions := merge.Versions{Path: f.Path, Base: base.Data, Ours: now.Data, Theirs: before.Data}
		merged, err := merge.Files(ctx, versions, merge.Certain)
		if err != nil {
			return now, err
		}
		if merged.Conflict == "" {
			return tree.NewFile(merged.Text, before.Mode), nil
		}
	}
	return now, ErrConflict
}

func (t Timeline) revertedCreation(ctx context.Context, f Change, now tree.File) (tree.File, error) {
	made, err := t.File(ctx, f, f.After)
	if err == nil && made.SHA256 == now.SHA256 {
		return tree.File{}, nil
	}
	return now, ErrConflict
}

// mergeBases returns what the step's call left, and then what HEAD had, for a file that was checked out again since.
func (t Timeline) mergeBases(ctx context.Context, step Step, f Change) (bases []tree.File, err error) {
	left, err := t.leftBy(ctx, step, f)
	if err != nil {
		return nil, err
	}
	for _, v := range []Version{left, f.Base} {
		base, err := t.File(ctx, f, v)
		if err != nil && !errors.Is(err, blob.ErrLost) {
			return nil, err
		}
		if base.Exists() {
			bases = append(bases, base)
		}
	}
	return bases, nil
}

// leftBy returns a file as the step's call left it in the end. Another's look may have caught it half written.
func (t Timeline) leftBy(ctx context.Context, step Step, f Change) (Version, error) {
	const most = 100
	left := f.After
	if step.Kind != Running || f.Place != InTree {
		return left, nil
	}
	later, err := t.Touches(ctx, f.Path, most)
	for _, touch := range slices.Backward(later) {
		if touch.Step <= step.Seq {
			continue
		}
		if touch.Call == "" || touch.Call != step.Call || touch.After == "" {
			break
		}
		left = Version{Sum: touch.After, Mode: tree.DefaultMode}
	}
	return left, err
}

// RevertedMode returns the mode that a file gets when a change is taken back: the one that it has, unless the change
// set it.
func RevertedMode(f Change, now tree.File) string {
	isKept := now.Exists() && f.After.Exists() && f.Before.gitMode() == f.After.gitMode()
	if isKept && f.Before.Exists() && (now.Mode == git.Symlink) == (f.Before.Mode == git.Symlink) {
		return now.Mode
	}
	return f.Before.Mode
}

func isText(files ...tree.File) bool {
	return !slices.ContainsFunc(files, func(f tree.File) bool { return f.IsBinary() || f.Mode == git.Symlink })
}

// Stage puts a version that only the index had back there.
func (t Timeline) Stage(ctx context.Context, f Change) error {
	data, err := t.Bytes(ctx, f, f.Before)
	if err != nil {
		return err
	}
	return t.partRepo(f.Part).Stage(ctx, inPart(f.Part, f.Path), f.Before.gitMode(), data)
}
