package timelinecmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/text"
)

// diff is the diff of some files, with credentials masked.
type diff struct {
	Diff    string   `json:"diff"`
	Remarks []string `json:"remarks,omitempty"` // on the files that it does not show, or not as in the worktree
	Cut     bool     `json:"diff_cut,omitempty"`
}

// differ makes a diff file by file, as far as it fits in a budget.
type differ struct {
	isBare  bool // its remarks stay out of the text, which is for a program to read
	budget  int
	renames patch.Renames
	text    strings.Builder
	remarks []string
	isCut   bool
}

func newDiffer(ws *workspace.Workspace, budget int) *differ {
	return &differ{isBare: isOverHTTP(ws), budget: budget}
}

// say puts a line among the files' diffs.
func (d *differ) say(line string) {
	if !d.isBare {
		d.text.WriteString(line + "\n")
	}
}

// isFull reports whether the budget is spent, in which case it says so in the diff.
func (d *differ) isFull(filesLeft int) bool {
	if d.text.Len() < d.budget {
		return false
	}
	d.say(fmt.Sprintf("(cut here, with %s to go; paths picks some)", text.Count(filesLeft, "file")))
	d.isCut = true
	return true
}

// remark says why a file has no diff.
func (d *differ) remark(op, path, why string) {
	remark := fmt.Sprintf("%s %s: %s", op, strings.ToValidUTF8(path, "\uFFFD"), why)
	d.remarks = append(d.remarks, remark)
	d.say(remark)
}

func (d *differ) add(step tree.Step) {
	step, hadSecret := patch.Masked(step)
	if hadSecret {
		d.remark(step.Images().Op(), step.Path, "what looks like a credential is masked, as is any change to that")
	}
	if step.Before.Exists() && step.After.Exists() &&
		tree.GitMode(step.Before.Image) == tree.GitMode(step.After.Image) {
		step.Before.Mode = step.After.Mode
	}
	one, isCut := d.renames.DiffWithin([]tree.Step{step}, max(d.budget-d.text.Len(), 0))
	d.text.WriteString(one)
	d.isCut = d.isCut || isCut
}

func (d *differ) diff() diff {
	return diff{Diff: d.text.String(), Remarks: d.remarks, Cut: d.isCut}
}

// stepDiff returns the diff of some of a step's files.
func stepDiff(
	ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, files []timeline.Change, budget int,
) (diff, error) {
	hidden := hiddenFiles(ctx, ws, t, files)
	d := newDiffer(ws, budget)
	if d.isBare {
		d.renames = renamesAmong(ctx, t, files, hidden)
	}
	for i, f := range files {
		if d.isFull(len(files) - i) {
			break
		}
		if err := d.addChange(ctx, t, f, hidden[f.Path]); err != nil {
			return diff{}, err
		}
	}
	return d.diff(), nil
}

// renamesAmong finds the renames among the files that are shown, as far as a bounded read does.
func renamesAmong(
	ctx context.Context, t timeline.Timeline, files []timeline.Change, hidden map[string]string,
) patch.Renames {
	const mostBytes = 32 << 20
	deletes := slices.ContainsFunc(files, func(f timeline.Change) bool { return !f.After.Exists() })
	creates := slices.ContainsFunc(files, func(f timeline.Change) bool { return !f.Before.Exists() })
	isBeyondTree := slices.ContainsFunc(files, func(f timeline.Change) bool { return f.Place != timeline.InTree })
	if !deletes || !creates || isBeyondTree { // in which case a path may come twice
		return patch.Renames{}
	}

	var steps []tree.Step
	size := 0
	for _, f := range files {
		stays := f.Before.Exists() && f.After.Exists()
		if stays || hidden[f.Path] != "" || size > mostBytes {
			continue
		}
		before, beforeErr := t.File(ctx, f, f.Before)
		after, afterErr := t.File(ctx, f, f.After)
		if beforeErr != nil || afterErr != nil {
			continue // its own diff reports that
		}

		step, _ := patch.Masked(tree.Step{Path: f.Path, Before: before, After: after})
		steps = append(steps, step)
		size += len(before.Data) + len(after.Data)
	}
	return patch.FindRenames(steps)
}

func (d *differ) addChange(ctx context.Context, t timeline.Timeline, f timeline.Change, whyHidden string) error {
	if f.Place == timeline.InCommits {
		d.remark(f.Op(), f.Path, "it had commits that no remote has")
		return nil
	}
	if whyHidden != "" {
		d.remark(f.Op(), f.Path, whyHidden)
		return nil
	}

	before, beforeErr := t.File(ctx, f, f.Before)
	after, afterErr := t.File(ctx, f, f.After)
	err := errors.Join(beforeErr, afterErr)
	if errors.Is(err, blob.ErrLost) {
		d.remark(f.Op(), f.Path, text.Line(err.Error()))
		return nil
	}
	if err != nil {
		return err
	}

	if f.Place != timeline.InTree {
		d.say("In the " + string(f.Place) + ":")
		d.remarks = append(d.remarks, fmt.Sprintf("%s %s: this was in the %s", f.Op(), f.Path, f.Place))
	}
	d.add(tree.Step{Path: f.Path, Before: before, After: after})
	return nil
}
