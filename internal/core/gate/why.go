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
	Path string `json:"path" is:"required line" doc:"A file, FILE:LINE or FILE#SYMBOL"`
	Line int    `json:"line" is:"min=1" doc:"A line of the file as it is now"`
	action.Paging

	withLine string // the path before a line was taken off it
}

// Check implements action.Checker. It also takes the line off FILE:LINE, and cleans the path.
func (in *whyInput) Check(issues *fault.Issues) {
	colon := strings.LastIndexByte(in.Path, ':')
	line, err := strconv.Atoi(in.Path[colon+1:])
	if colon > 0 && in.Line == 0 && err == nil { // any other colon is part of the name
		in.withLine, _ = fsx.Relative(in.Path) // the path's fault is reported below
		in.Path = in.Path[:colon]
		in.Line = line
	}

	clean, err := fsx.Relative(in.Path)
	if err != nil {
		issues.Add("path", "%s %v", schema.Quote(in.Path), err)
	}
	in.Path = clean
}

// settleLine gives the number back to the path if a file has that whole name, such as "log 12:30".
func (in *whyInput) settleLine(t *tree.Tree) error {
	if in.withLine == "" {
		return nil
	}

	isName, err := t.Has(in.withLine)
	if err != nil {
		return err
	}
	if isName {
		in.Path = in.withLine
		in.Line = 0
		return nil
	}

	if in.Line < 1 {
		return fault.Issues{{Path: "path", Message: "ends in a line number, which must be from 1"}}.Err()
	}
	return nil
}

func (in *whyInput) asksForLine() bool { return in.Line > 0 }

// reason is a change or a step behind a file or a line.
type reason struct {
	changeItem
	Intent    string             `json:"intent"`
	TaskTitle string             `json:"task_title,omitempty"`
	Notes     []record.Item      `json:"notes"`
	Certainty timeline.Certainty `json:"certainty,omitempty"` // of a step's agent
	Review    *lastReview        `json:"review,omitempty"`

	Commit      string `json:"commit,omitempty"` // that has a step's lines
	CommitTitle string `json:"commit_title,omitempty"`
}

// lastReview is the last verdict on a change's task.
type lastReview struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	By     string `json:"by"`
}

// Print implements term.Printer.
func (r reason) Print(p *term.Page) {
	about := r.At.Local().Format(shownTime) + ", " + cmp.Or(string(r.Certainty), r.Status)
	p.Row(fmt.Sprintf("%-12.12s", cmp.Or(r.Digest, r.ID)), r.Agent, r.Title+" ("+about+")")

	detail := func(label, id, about string) { p.Text(fmt.Sprintf("  %-8s  %s  %s", label, record.Short(id), about)) }
	if r.Commit != "" && r.Commit != r.ID {
		detail("commit", r.Commit, text.Line(r.CommitTitle))
	}
	if r.Task != "" {
		detail("task", r.Task, text.Line(r.TaskTitle))
	}
	if r.Review != nil {
		detail("review", r.Review.ID, r.Review.Status+" by "+text.Line(r.Review.By))
	}
	for _, note := range r.Notes {
		detail(note.Label(), note.ID, text.Line(note.Title))
	}
}

func handleWhy(c *action.Call, tx *store.Tx, in whyInput) (action.List[reason], error) {
	if err := in.settleLine(tree.At(c.Repo.Root)); err != nil {
		return action.List[reason]{}, err
	}

	file, symbol := tree.At(c.Repo.Root).SplitSymbol(in.Path)
	if symbol != "" {
		c.Warn("this is about all of %s, and not only %s; FILE:LINE asks about one line", file, symbol)
		in.Path = file
	}

	past := history.NewReader(c.Ctx, c.Workspace, tx)
	defer past.Close()
	if err := past.Timeline.CatchUp(c.Ctx); err != nil {
		c.Warn("the latest work may be missing, since the worktree could not be recorded: %v", err)
	}

	found, err := findWriters(c.Ctx, c.Workspace, past, in)
	if err != nil {
		return action.List[reason]{}, err
	}
	if found.count() == 0 {
		c.Warn("no change or step is known to have written this; `git blame` may know")
	}

	// Only a page of them is looked up in full.
	list := action.List[reason]{Items: []reason{}, Total: found.count(), TotalCapped: found.isCapped}
	for i := range min(in.Offset+in.Limit, list.Total) {
		r, err := found.takeLatest(c.Ctx, past.Timeline, c.Origin, tx.Now)
		if err != nil {
			return action.List[reason]{}, err
		}
		if i < in.Offset {
			continue
		}

		if err := r.addContext(c.Ctx, c.Workspace, tx, in.Path); err != nil {
			return action.List[reason]{}, err
		}
		list.Items = append(list.Items, r)
	}
	return list, nil
}

// writers are the changes and the steps behind a file or a line. Both lists have the latest first.
type writers struct {
	changes  []*history.Change
	steps    []edit // that agents made without the gate
	isCapped bool   // there may be more changes
}

func (w *writers) count() int { return len(w.changes) + len(w.steps) }

func findWriters(ctx context.Context, ws *workspace.Workspace, past *history.Reader, in whyInput) (writers, error) {
	changes, err := past.Changes(in.Path, store.CountCap)
	if err != nil {
		return writers{}, err
	}
	file, err := tree.At(ws.Repo.Root).Observe(in.Path)
	if err != nil {
		return writers{}, err
	}

	if in.asksForLine() {
		at, err := locateLine(in.Path, file, in.Line)
		if err != nil {
			return writers{}, err
		}

		t := tracer{history: past, here: ws.Place(), console: ws.Console}
		changes, err = t.trace(ctx, changes, at)
		if err != nil {
			return writers{}, err
		}
	}

	var steps []edit
	if in.asksForLine() {
		steps, err = editsOfLine(ctx, past.Timeline, in, file)
	} else {
		steps, err = editsOfFile(ctx, past.Timeline, in.Path)
	}
	if err != nil {
		return writers{}, err
	}
	steps = slices.DeleteFunc(
		steps,
		func(e edit) bool { return !e.isAgents() || e.isSealedIn(changes, in.asksForLine()) },
	)

	found := writers{changes: changes, steps: steps, isCapped: !in.asksForLine() && len(changes) == store.CountCap}
	if found.count() == 0 && !file.Exists() {
		return writers{}, noFileError(in.Path)
	}
	return found, nil
}

// locateLine checks a line's number, which counts from 1.
func locateLine(path string, file tree.File, number int) (location, error) {
	if !file.Exists() {
		return location{}, noFileError(path)
	}

	lines := patch.Lines(file.Data)
	if number > len(lines) {
		message := "is past the end; " + path + " has " + text.Count(len(lines), "line")
		return location{}, fault.Issues{{Path: "line", Message: message}}.Err()
	}
	return location{path: path, lines: lines, line: number - 1}, nil
}

// takeLatest removes the latest of the writers, and returns it as a reason.
func (w *writers) takeLatest(
	ctx context.Context,
	t timeline.Timeline,
	origin workspace.Origin,
	now time.Time,
) (reason, error) {
	stepIsNext := len(w.changes) == 0 || len(w.steps) > 0 && w.steps[0].At.After(w.changes[0].CreatedAt())
	if stepIsNext {
		step := w.steps[0]
		w.steps = w.steps[1:]
		return step.reason(ctx, t, origin)
	}

	change := w.changes[0].Record
	w.changes = w.changes[1:]
	return reason{changeItem: itemOf(change, now), Intent: text.Clip(manifest.Intent(change), 2000)}, nil
}

// addContext adds a reason's notes, and what became of its task.
func (r *reason) addContext(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, path string) error {
	notes, err := memory.NotesBehindChange(ctx, ws, tx, path, r.Task)
	if err != nil {
		return err
	}
	r.Notes = notes

	tasks, err := tx.ItemsOf([]string{r.Task})
	if err != nil {
		return err
	}
	r.TaskTitle = tasks[0].Title

	review, err := lastDecidedReview(tx, r.Task)
	if err != nil {
		return err
	}
	if review != nil {
		r.Review = &lastReview{ID: review.ID, Status: review.Standing(), By: review.AuthorName()}
	}
	return nil
}
