package review

import (
	"context"
	"errors"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/text"
)

const (
	maxDiff        = 256 << 10 // bytes in a reply
	maxDiffPrinted = 16 << 10
	maxDiffSource  = 64 << 20 // bytes of the versions that it is made from
)

// differ finds what a task did to each of its files.
type differ struct {
	*editReader
	repo   git.Repo
	isLane bool                 // the task has the worktree to itself
	inBase map[string]git.Entry // what a lane began with
}

// diff returns the task's lines as a unified diff, and warns of the files that it cannot show.
func (s *submission) diff(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) (string, error) {
	d, err := s.newDiffer(ctx, ws, tx)
	if err != nil {
		return "", err
	}
	defer d.past.Close()

	if err := d.past.Timeline.Look(ctx); err != nil {
		ws.Warn("the diff may lack the latest edits: %v", err)
	}

	var steps []tree.Step
	var hidden, unknown []string
	size := 0
	for _, f := range s.files {
		if size > maxDiffSource {
			unknown = append(unknown, f.Path)
			continue
		}

		step, isLocal, err := d.stepOn(ctx, f.Path)
		switch {
		case errors.Is(err, blob.ErrLost), tree.IsObstacle(err):
			unknown = append(unknown, f.Path)
		case err != nil:
			return "", err
		case !step.Changes():
		case isLocal || d.past.Timeline.IsLocal(f.Path) && !d.repo.Tracks(ctx, f.Path):
			hidden = append(hidden, f.Path)
		default:
			steps = append(steps, step)
			size += len(step.Before.Data) + len(step.After.Data)
		}
	}

	if len(hidden) > 0 {
		ws.Warn("the diff leaves out local files: %s", text.Some(hidden, 10))
	}
	if len(unknown) > 0 {
		ws.Warn("the diff lacks files that are too large, or whose earlier versions are not kept here: %s",
			text.Some(unknown, 10))
	}
	return patch.Diff(steps, maxDiff), nil
}

func (s *submission) newDiffer(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) (*differ, error) {
	var err error
	d := &differ{repo: s.repo, isLane: s.base != ""}
	if d.isLane {
		d.inBase, err = s.repo.EntriesAt(ctx, s.base, pathsOf(s.files))
		if err != nil {
			return nil, err
		}
	}

	d.editReader, err = s.newEditReader(ctx, ws, tx, s.task)
	return d, err
}

// stepOn asks git for a worktree that is the task's own, and else the timeline, or failing that the task's changes.
func (d *differ) stepOn(ctx context.Context, path string) (step tree.Step, isLocal bool, err error) {
	if d.isLane {
		entry := d.inBase[path]
		entry.Path = path
		step, err = history.StepFromGit(ctx, d.repo, d.past.Objects, d.tree, entry)
		return step, false, err
	}

	edits, err := d.read(ctx, path)
	if err != nil {
		return tree.Step{}, false, err
	}
	if edits.hasOwnWork() {
		return edits.tasksStep(), edits.isLocal, nil
	}

	step, err = d.stepOfChanges(ctx, path)
	return step, edits.isLocal, err
}

// stepOfChanges leads to the last version that a change of the task's recorded, from that without any of them.
func (d *differ) stepOfChanges(ctx context.Context, path string) (tree.Step, error) {
	changes, err := d.past.Changes(path, history.LookBack)
	if err != nil {
		return tree.Step{}, err
	}

	var step tree.Step
	for _, change := range changes {
		if change.Get(record.ForTask) != d.task || !history.Authored(change.Record) {
			continue
		}
		before, err := d.version(ctx, change, path, change.FileAt[path].Before)
		if err != nil {
			return tree.Step{}, err
		}
		after, err := d.version(ctx, change, path, change.FileAt[path].After)
		if err != nil {
			return tree.Step{}, err
		}

		if step.Path == "" {
			step = tree.Step{Path: path, Before: after, After: after}
		}
		step.Before, _ = history.WithoutLines(step.Before, tree.Step{Path: path, Before: before, After: after})
	}
	return step, nil
}

// version also looks in git, which may have it in a clone that has no copies.
func (d *differ) version(
	ctx context.Context, change *history.Change, path string, image record.Image,
) (tree.File, error) {
	if !image.Exists() {
		return tree.File{}, nil
	}
	file, found, err := d.past.VersionIn(ctx, change.ID, path, image.SHA256)
	if err != nil {
		return tree.File{}, err
	}
	if !found {
		return tree.File{}, blob.ErrLost
	}
	return tree.File{Image: image, Data: file.Data}, nil
}
