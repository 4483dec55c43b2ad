package timelinecmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/term"
)

// preview is what a restore would do now.
type preview struct {
	diff
	Files   []restoredFile `json:"files"`
	Left    []string       `json:"left"`              // that have no copy
	Digest  string         `json:"digest,omitempty"`  // for restore
	Refusal *fault.Error   `json:"refusal,omitempty"` // or else it can be done
	Clean   []string       `json:"clean,omitempty"`   // the files that do not conflict, if others do
}

// Print implements term.Printer.
func (v preview) Print(p *term.Page) {
	if v.Refusal != nil {
		p.Line("It cannot be restored: %s", v.Refusal.Message)
		p.Aside("%s", v.Refusal.Hint)
		return
	}

	p.Field("digest", v.Digest)
	for _, f := range v.Files {
		p.Line("%-6s  %s", f.Op, f.Path)
	}
	p.Text("\n" + v.Diff)
}

func previewRestore(
	ctx context.Context, ws *workspace.Workspace, t timeline.Timeline, step timeline.Step, in showInput,
) (*preview, error) {
	refused := &preview{Files: []restoredFile{}, Left: []string{}}
	r, err := newRestorer(ws, t, step, in.Paths)
	if err != nil {
		refused.Refusal = fault.From(err)
		return refused, nil
	}

	r.out.isDryRun = true
	err = r.inPlace(ctx)
	if fault.Is(err, fault.Internal) {
		return nil, err
	}
	if err != nil {
		refused.Refusal = fault.From(err)
		refused.Clean = r.cleanPaths()
		return refused, nil
	}

	return &preview{diff: r.diff(ctx, in.Budget), Files: r.out.Files, Left: r.out.Left, Digest: r.digest(ctx)}, nil
}

// cleanPaths returns the files that the plan would write, if it were not for the problems of others.
func (r *restorer) cleanPaths() (paths []string) {
	if len(r.problems) == 0 {
		return nil
	}
	for _, e := range r.edits {
		if !slices.ContainsFunc(r.problems, func(problem fault.Issue) bool { return problem.Path == e.Path }) {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// diff shows the plan's edits of the worktree.
func (r *restorer) diff(ctx context.Context, budget int) diff {
	hidden := hiddenFiles(ctx, r.ws, r.timeline, r.chosen)
	d := newDiffer(r.ws, budget)
	for i, e := range r.edits {
		if d.isFull(len(r.edits) - i) {
			break
		}
		if why := hidden[e.Path]; why != "" {
			d.remark(e.Images().Op(), e.Path, why)
		} else {
			d.add(e)
		}
	}
	return d.diff()
}

// digest sums up the plan. A hidden file counts by its time, since a guess at its content can be tested against a hash.
func (r *restorer) digest(ctx context.Context) string {
	hidden := hiddenFiles(ctx, r.ws, r.timeline, r.chosen)
	disk := tree.At(r.timeline.Repo().Root)

	plan := fmt.Appendf(nil, "%s %q\n", r.out.ID, r.out.Files)
	for _, e := range r.edits {
		if hidden[e.Path] == "" {
			plan = fmt.Appendln(plan, e.Before.Image, e.After.Image)
			continue
		}
		if info, _ := disk.Stat(e.Path); info != nil { // planning has just read it, if it is there
			plan = fmt.Appendln(plan, fsx.Changed(info).UnixNano(), info.Size())
		}
	}
	return fsx.Sum(plan)
}
