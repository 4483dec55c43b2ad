package timelinecmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/secret"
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
	if step.Before.Exists() && step.After.Exists() &&
		tree.GitMode(step.Before.Image) == tree.GitMode(step.After.Image) {
		step.Before.Mode = step.After.Mode
	}
	one, isCut := patch.DiffWithin([]tree.Step{step}, max(d.budget-d.text.Len(), 0))
	d.text.WriteString(one)
	d.isCut = d.isCut || isCut
}

func (d *differ) diff() diff {
	return diff{Diff: secret.Redact(d.text.String()), Remarks: d.remarks, Cut: d.isCut}
}

// stepDiff returns the diff of some of a step's files.
func stepDiff(
	ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, files []timeline.Change, budget int,
) (diff, error) {
	hidden := hiddenFiles(ctx, ws, t, files)
	d := newDiffer(ws, budget)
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
