package review

import (
	"context"
	"math"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
)

// Gap says what a file's diff lacks, and why.
type Gap string

const (
	gapLocal   Gap = "It is a local or ignored file, so its lines are not shown."
	gapUnknown Gap = "It is too large, or its earlier version is not kept here, so its lines are not shown."
	gapMasked  Gap = "It holds what looks like a credential, which is masked here, as is any change to that."
	gapNotPart Gap = "It is no longer one of the task's files."
)

// FileDiff is how one file has changed.
type FileDiff struct {
	Path  string `json:"path"`
	Patch string `json:"patch"`
	Gap   Gap    `json:"gap,omitempty"`
}

func newFileDiff(path string, step tree.Step, gap Gap, renames patch.Renames) FileDiff {
	if gap != "" {
		return FileDiff{Path: path, Gap: gap}
	}

	step, hadSecret := patch.Masked(step)
	diff, _ := renames.DiffWithin([]tree.Step{step}, math.MaxInt)
	if hadSecret {
		gap = gapMasked
	}
	return FileDiff{Path: path, Patch: diff, Gap: gap}
}

// renames looks at all the files, since a file's two names may belong on different pages.
func (d *differ) renames(ctx context.Context, files []File) (patch.Renames, error) {
	isDeleted := func(f File) bool { return f.SHA256 == "" }
	if !slices.ContainsFunc(files, isDeleted) {
		return patch.Renames{}, nil
	}

	var steps []tree.Step
	size := 0
	for _, f := range files {
		if _, isOld := d.inBase[f.Path]; isOld && !isDeleted(f) || size > maxDiffSource {
			continue
		}
		step, gap, err := d.shownStep(ctx, f.Path)
		if err != nil {
			return patch.Renames{}, err
		}
		if gap == "" {
			step, _ = patch.Masked(step)
			steps = append(steps, step)
			size += len(step.Before.Data) + len(step.After.Data)
		}
	}
	return patch.FindRenames(steps), nil
}
