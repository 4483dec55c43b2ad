package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/git"
)

// Edit is what one step did to one file. Its Author has the step's Tasks.
type Edit struct {
	timeline.Touch
	File timeline.Change
}

// indexedStep is a step's files by path. It may hold thousands.
type indexedStep map[string]timeline.Change

// Edits returns the steps on a file, latest first: those since a time, and back to the oldest that is not committed.
func (r *Reader) Edits(ctx context.Context, path string, since time.Time) ([]Edit, error) {
	touches, err := r.Timeline.RecentTouches(ctx, path, since)
	if err != nil {
		return nil, err
	}
	return r.EditsOf(ctx, path, touches)
}

// EditsOf adds to some of a file's touches what their steps did to it.
func (r *Reader) EditsOf(ctx context.Context, path string, touches []timeline.Touch) ([]Edit, error) {
	var edits []Edit
	for _, touch := range touches {
		step, err := r.step(ctx, touch.Step)
		if err != nil {
			return nil, err
		}
		if file, isKept := step[path]; isKept {
			edits = append(edits, Edit{Touch: touch, File: file})
		}
	}
	return edits, nil
}

func (r *Reader) step(ctx context.Context, seq timeline.Seq) (indexedStep, error) {
	if indexed, ok := r.steps[seq]; ok {
		return indexed, nil
	}
	step, _, err := r.Timeline.Step(ctx, seq) // one that was pruned has no files
	if err != nil {
		return nil, err
	}

	indexed := indexedStep{}
	for _, f := range slices.Backward(step.Files) {
		if f.Place == timeline.InTree {
			indexed[f.Path] = f
		}
	}
	r.steps[seq] = indexed
	return indexed, nil
}

// Versions returns an edit with its bytes. It fails with blob.ErrLost if they were not kept.
func (r *Reader) Versions(ctx context.Context, e Edit) (tree.Step, error) {
	before, beforeErr := r.Timeline.File(ctx, e.File, e.File.Before)
	after, afterErr := r.Timeline.File(ctx, e.File, e.File.After)
	return tree.Step{Path: e.File.Path, Before: before, After: after}, errors.Join(beforeErr, afterErr)
}

// Without returns a version of a file with one edit taken out, line by line. It is not clean if others have since
// rewritten some of that edit; their lines stay.
func Without(file tree.File, edit tree.Step) (result tree.File, isClean bool) {
	before, after := edit.Before, edit.After
	if file.SHA256 == after.SHA256 || file.SHA256 == before.SHA256 {
		return before, true
	}
	if !file.Exists() || !after.Exists() || !AllHaveLines(before, after, file) {
		return file, false
	}

	data, rewritten := lines.Revert(edit.Path, before.Data, after.Data, file.Data)
	if !before.Exists() && len(bytes.TrimSpace(data)) == 0 {
		return tree.File{}, rewritten == 0
	}
	return tree.NewFile(data, cmp.Or(before.Mode, file.Mode)), rewritten == 0
}

// WithoutLines is Without, but leaves the file its mode unless the edit changed that.
func WithoutLines(file tree.File, edit tree.Step) (result tree.File, isClean bool) {
	if file.Exists() && edit.Before.Exists() && tree.GitMode(edit.Before.Image) == tree.GitMode(edit.After.Image) {
		edit.Before.Mode = file.Mode
	}
	return Without(file, edit)
}

// AllHaveLines reports whether each of some versions is a text, or no file.
func AllHaveLines(files ...tree.File) bool {
	return !slices.ContainsFunc(files, func(f tree.File) bool { return f.IsBinary() || f.Mode == git.Symlink })
}
