package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/manifest"
	"github.com/belay-dev/belay/internal/core/gate/patch"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/memory"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type whyInput struct {
	Path string `json:"path" is:"required line" doc:"A file, or FILE:LINE"`
	Line int    `json:"line" is:"min=1" doc:"A line of the file as it is now"`
	action.Paging
}

// Check implements action.Checker.
func (in *whyInput) Check(issues *fault.Issues) {
	if i := strings.LastIndexByte(in.Path, ':'); i > 0 && in.Line == 0 {
		line, err := strconv.Atoi(in.Path[i+1:])
		if in.Path, in.Line = in.Path[:i], line; err != nil || line < 1 {
			issues.Add("path", "must end in a line number from 1, if it has a colon")
		}
	}
	clean, err := fsx.Relative(in.Path)
	if err != nil {
		issues.Add("path", "%s %v", schema.Quote(in.Path), err)
	}
	in.Path = clean
}

// reason is a change or a step behind a file or a line.
type reason struct {
	changeItem
	Intent    string             `json:"intent"`
	TaskTitle string             `json:"task_title,omitempty"`
	Notes     []record.Item      `json:"notes"`
	Certainty timeline.Certainty `json:"certainty,omitempty"` // of a step's agent
	Review    *judged            `json:"review,omitempty"`
}

// judged is the last verdict on a change's task.
type judged struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	By     string `json:"by"`
}

func (r reason) Print(p *term.Page) {
	about := r.At.Local().Format("2006-01-02 15:04") + ", " + cmp.Or(string(r.Certainty), r.Status)
	p.Row(fmt.Sprintf("%-12.12s", cmp.Or(r.Digest, r.ID)), r.Agent, r.Title+" ("+about+")")
	if r.Task != "" {
		p.Text(fmt.Sprintf("  task      %s  %s", record.Short(r.Task), text.Line(r.TaskTitle)))
	}
	if r.Review != nil {
		p.Text(fmt.Sprintf("  review    %s  %s by %s", record.Short(r.Review.ID), r.Review.Status, text.Line(r.Review.By)))
	}
	for _, note := range r.Notes {
		p.Text(fmt.Sprintf("  %-8s  %s  %s", note.Label(), record.Short(note.ID), text.Line(note.Title)))
	}
}

func why(c *action.Call, tx *store.Tx, in whyInput) (list action.List[reason], err error) {
	t := tracer{Past: history.New(c.Ctx, c.Workspace, tx), c: c}
	defer t.Close()
	changes, err := t.changes(in.Path)
	if err != nil {
		return list, err
	}
	list.TotalCapped = len(changes) == store.CountCap && in.Line == 0
	file, err := tree.At(c.Repo.Root).Observe(in.Path)
	switch lines := patch.Lines(file.Data); {
	case err != nil:
		return list, err
	case !file.Exists() && in.Line > 0:
		return list, noFile(in.Path)
	case in.Line > len(lines):
		return list, fault.Issues{{Path: "line", Message: "is past the end; " + in.Path + " has " + text.Count(len(lines), "line")}}.Err()
	case in.Line > 0:
		changes = t.trace(changes, spot{in.Path, lines, in.Line - 1})
	}
	steps, err := t.steps(in, file, changes)
	if err != nil {
		return list, err
	}
	if !file.Exists() && len(changes)+len(steps) == 0 {
		return list, noFile(in.Path)
	}
	if len(changes)+len(steps) == 0 {
		c.Warn("no change or step is known to have written this; `git blame` may know")
	}

	// Only a page of them is looked up in full.
	list.Total, list.Items = len(changes)+len(steps), []reason{}
	for i := 0; i < in.Offset+in.Limit && len(changes)+len(steps) > 0; i++ {
		var r reason
		if len(changes) == 0 || len(steps) > 0 && steps[0].At.After(changes[0].CreatedAt()) {
			r, err = t.reasonOfStep(steps[0])
			steps = steps[1:]
		} else {
			r = t.reasonOfChange(changes[0])
			changes = changes[1:]
		}
		if err != nil {
			return list, err
		}
		if i < in.Offset {
			continue
		}
		if err := explain(c.Ctx, c.Workspace, tx, in.Path, &r); err != nil {
			return list, err
		}
		list.Items = append(list.Items, r)
	}
	return list, t.err
}

func noFile(path string) error {
	return fault.New(fault.NotFound, "there is no file %s", path).WithHint("Paths start at the worktree's root.")
}

// explain adds a reason's notes, and what became of its task.
func explain(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, path string, r *reason) (err error) {
	if r.Notes, err = memory.Behind(ctx, ws, tx, path, r.Task); err != nil {
		return err
	}
	task, err := tx.ItemsOf([]string{r.Task})
	if err != nil {
		return err
	}
	r.TaskTitle = task[0].Title
	verdict, err := tx.First(store.Belonging(r.Task, record.Review).And("status <> ?", record.Submitted))
	if verdict != nil {
		r.Review = &judged{verdict.ID, verdict.Standing(), verdict.AuthorName()}
	}
	return err
}

// steps returns what agents did to a file without the gate, the latest first, or the step that wrote one line.
// What a listed change has sealed for the same agent is not said twice.
func (t *tracer) steps(in whyInput, file tree.File, changes []*history.Change) ([]timeline.Touch, error) {
	touches, err := t.Timeline.Touches(t.c.Ctx, in.Path, store.CountCap)
	if err != nil {
		return nil, err
	}
	if in.Line > 0 {
		owners, err := t.Timeline.Owners(t.c.Ctx, in.Path, file.Data)
		if err != nil {
			return nil, err
		}
		touches = touchOf(owners[in.Line-1], touches)
	}
	return slices.DeleteFunc(touches, func(touch timeline.Touch) bool {
		isSealed := slices.ContainsFunc(changes, func(change *history.Change) bool {
			isTheirs := touch.Author.Concerns(timeline.Agent{ID: change.First.Actor.ID})
			return isTheirs && (in.Line > 0 || history.MethodOf(change.Record).Seals()) && change.CreatedAt().After(touch.At.Add(-time.Second))
		})
		return touch.Change != "" || touch.Kind == timeline.Reverting || touch.Author.MayBePerson() || isSealed
	}), nil
}

// touchOf finds the step that wrote a line. One that was pruned, or made in another file or worktree, is known by its author.
func touchOf(line timeline.Line, touches []timeline.Touch) []timeline.Touch {
	if line.Owner == nil || line.Owner.Cosmetic {
		return nil
	}
	if i := slices.IndexFunc(touches, func(t timeline.Touch) bool { return t.Step == line.Step }); i >= 0 {
		return touches[i : i+1]
	}
	return []timeline.Touch{{Step: line.Step, At: line.Step.Time(), Author: *line.Owner}}
}

func (t *tracer) reasonOfStep(touch timeline.Touch) (reason, error) {
	step, _, err := t.Timeline.Step(t.c.Ctx, touch.Step)
	r := reason{Intent: step.Via, Certainty: touch.Author.Certainty}
	r.Item = record.Item{ID: touch.Step.ID(), Kind: "step", Title: cmp.Or(step.Via, "a step that is no longer kept"), Status: record.Applied}
	r.Agent, r.Worktree, r.At, r.Files = touch.Author.Name(), step.Worktree, touch.At.UTC(), len(step.Files)
	if len(step.Tasks) == 1 {
		r.Task = step.Tasks[0]
	}
	return r, err
}

func (t *tracer) reasonOfChange(change *history.Change) reason {
	return reason{changeItem: itemOf(change.Record, t.Tx.Now), Intent: text.Clip(manifest.Intent(change.Record), 2000)}
}

// tracer follows a line back through a file's versions. After a failure it
// finds nothing more, and err says why.
type tracer struct {
	*history.Past
	c   *action.Call
	err error
}

// spot is a line of one version of a file.
type spot struct {
	path  string
	lines []string
	line  int
}

func (t *tracer) changes(path string) (changes []*history.Change, err error) {
	err = t.Walk(path, store.CountCap, func(change *history.Change, _ record.File) bool {
		changes = append(changes, change)
		return false
	})
	return changes, err
}

// trace picks, from a file's changes, the one that wrote a line and those that
// wrote the lines which it replaced. Versions are compared, not assumed to follow
// each other, so edits outside the gate and on other branches do not mislead it.
func (t *tracer) trace(changes []*history.Change, at spot) []*history.Change {
	for i, change := range changes {
		// A change and its rollback cancel out.
		f := change.FileAt[at.path]
		if history.MethodOf(change.Record) == history.Rollback || change.Standing() == record.RolledBack || f.Before.SHA256 == f.After.SHA256 {
			continue
		}
		after, known := t.lines(change, at.path, f.After)
		line, same := patch.Trace(after, at.lines, at.line)
		if !known || !same {
			continue
		}
		before, known := t.lines(change, at.path, f.Before)
		if !known {
			return nil
		}
		older, was := changes[i+1:], spot{path: at.path, lines: before}
		if was.line, same = patch.Trace(before, after, line); !f.Before.Exists() {
			older, was, same = t.origin(change, after, line)
		}
		if same {
			if was.path != at.path {
				return t.trace(older, was)
			}
			if t.c.Place().Made(change.Record) { // another's may be of a branch that was never merged
				at = was
			}
			continue
		}
		// A seal may cover the work of finer changes, as a reseal after a rebase does.
		if history.MethodOf(change.Record) == history.Reseal || len(change.List(record.Spans)) > 0 {
			if finer := t.trace(changes[i+1:], at); len(finer) > 0 {
				return finer
			}
		}
		if was.line < 0 {
			return []*history.Change{change}
		}
		return append([]*history.Change{change}, t.trace(older, was)...)
	}
	return nil
}

// origin finds a new file's line in a file that the same change deleted, if
// most of the new file came from there.
func (t *tracer) origin(change *history.Change, lines []string, line int) (older []*history.Change, was spot, same bool) {
	best, has := len(lines)/2, map[string]bool{}
	for _, text := range lines {
		has[text] = true
	}
	for _, f := range change.Files() {
		if f.After.Exists() {
			continue
		}
		deleted, _ := t.lines(change, f.Path, f.Before)
		if shared := len(slices.DeleteFunc(slices.Clone(deleted), func(text string) bool { return !has[text] })); shared > best {
			best, was = shared, spot{path: f.Path, lines: deleted}
		}
	}
	if was.line, same = patch.Trace(was.lines, lines, line); was.path != "" && t.err == nil {
		older, t.err = t.changes(was.path)
	}
	return older[slices.Index(older, change)+1:], was, same
}

func (t *tracer) lines(change *history.Change, path string, image record.Image) (lines []string, known bool) {
	if !image.Exists() || t.err != nil {
		return nil, t.err == nil
	}
	var file tree.File
	if file, known, t.err = t.VersionIn(change.ID, path, image.SHA256); !known {
		t.c.Warn("a version of %s was pruned and never committed, so the answer may be incomplete", path)
	}
	return patch.Lines(file.Data), known
}
