package review

import (
	"context"
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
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
	repo    git.Repo
	isLane  bool                 // the task has the worktree to itself
	inBase  map[string]git.Entry // what git had when the task was begun
	ignored map[string]bool
	touched map[string]bool // whether the task may have changed a file, for those that were read
}

// diff returns the task's lines as a unified diff, and warns of the files that it cannot show.
func (s *submission) diff(ctx context.Context, ws *workspace.Workspace, tx *store.Tx) (string, error) {
	d, err := s.newDiffer(ctx, ws, tx)
	if err != nil {
		return "", err
	}
	defer d.past.Close()

	var steps []tree.Step
	var hidden, unknown []string
	size := 0
	for _, f := range s.files {
		if size > maxDiffSource {
			unknown = append(unknown, f.Path)
			continue
		}

		step, gap, err := d.shownStep(ctx, f.Path)
		switch {
		case err != nil:
			return "", err
		case gap == gapUnknown:
			unknown = append(unknown, f.Path)
		case gap == gapLocal:
			hidden = append(hidden, f.Path)
		case step.Changes():
			if ws.Origin.Surface == workspace.HTTP {
				step, _ = patch.Masked(step)
			}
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
	reader, err := s.newEditReader(ctx, ws, tx, s.task)
	if err != nil {
		return nil, err
	}
	d := &differ{editReader: reader, repo: s.repo, isLane: s.base != "", ignored: map[string]bool{}}
	d.touched = map[string]bool{}

	paths := pathsOf(s.files)
	base := s.base
	if !d.isLane {
		base = s.repo.HeadAt(ctx, reader.began)
	}
	d.inBase, err = s.repo.EntriesAt(ctx, base, paths)
	if err != nil {
		reader.past.Close()
		return nil, err
	}

	var doubtful []timeline.Change
	for _, f := range s.files {
		if _, wasInGit := d.inBase[f.Path]; !wasInGit || f.SHA256 != "" {
			doubtful = append(doubtful, timeline.Change{Path: f.Path, Part: d.past.Timeline.PartOf(f.Path)})
		}
	}
	for _, path := range d.past.Timeline.IgnoredAmong(ctx, doubtful) {
		d.ignored[path] = true
	}

	if err := d.past.Timeline.Look(ctx); err != nil {
		ws.Warn("the diff may lack the latest edits: %v", err)
	}
	return d, nil
}

// shownStep returns what the task did to a file, or why that cannot be shown.
func (d *differ) shownStep(ctx context.Context, path string) (tree.Step, Gap, error) {
	step, isLocal, err := d.stepOn(ctx, path)
	gap, err := d.gapIn(ctx, path, step, isLocal, err)
	d.touched[path] = gap != "" || step.Changes()
	return step, gap, err
}

// touches reports whether the task may have changed a file. It reads none twice.
func (d *differ) touches(ctx context.Context, path string) (bool, error) {
	if isTouched, isKnown := d.touched[path]; isKnown {
		return isTouched, nil
	}
	_, _, err := d.shownStep(ctx, path)
	return d.touched[path], err
}

// gapIn says why a step cannot be shown, given the error from reading it.
func (d *differ) gapIn(ctx context.Context, path string, step tree.Step, isLocal bool, err error) (Gap, error) {
	switch {
	case errors.Is(err, blob.ErrLost), tree.IsObstacle(err):
		return gapUnknown, nil
	case err != nil || !step.Changes():
		return "", err
	case isLocal || d.ignored[path] || d.past.Timeline.IsLocal(path) && !d.repo.Tracks(ctx, path):
		return gapLocal, nil
	default:
		return "", nil
	}
}

// stepOn asks git for a worktree that is the task's own, and else the timeline, or failing that the task's changes.
// Where no agent is known to have written the file, git knows more, since work may be committed before anyone looks.
func (d *differ) stepOn(ctx context.Context, path string) (step tree.Step, isLocal bool, err error) {
	if d.isLane {
		step, err = d.stepFromBase(ctx, path)
		return step, false, err
	}

	edits, err := d.read(ctx, path)
	if err != nil {
		return tree.Step{}, false, err
	}
	changes, err := d.past.Changes(path, history.LookBack)
	if err != nil {
		return tree.Step{}, false, err
	}
	changes = slices.DeleteFunc(changes, func(c *history.Change) bool {
		return c.Get(record.ForTask) != d.task || !history.Authored(c.Record)
	})
	hasKnownWriter := slices.ContainsFunc(edits.edits, func(e edit) bool { return !e.author.MayBePerson() })

	switch {
	case !hasKnownWriter && len(changes) == 0:
		step, err = d.stepFromBase(ctx, path)
	case edits.hasOwnWork():
		step = edits.tasksStep()
	default:
		step, err = d.stepOfChanges(ctx, path, changes)
	}
	return step, edits.isLocal, err
}

func (d *differ) stepFromBase(ctx context.Context, path string) (tree.Step, error) {
	entry := d.inBase[path]
	entry.Path = path
	return history.StepFromGit(ctx, d.repo, d.past.Objects, d.tree, entry)
}

// stepOfChanges leads to the last version that a change of the task's recorded, from that without any of them.
func (d *differ) stepOfChanges(ctx context.Context, path string, changes []*history.Change) (tree.Step, error) {
	var step tree.Step
	for _, change := range changes {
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
