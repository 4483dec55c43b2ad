package review

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/blob"
)

// In a shared worktree, a task's file may have others' lines too. The edits of the file tell the task's work from a
// bystander's. They are followed by their content, so it makes no difference what was committed, amended or rebased.

// part is what an edit has to do with a task.
type part int

const (
	ownWork   part = iota // it was made for the task
	mending               // someone else changed the task's lines
	bystander             // someone else changed other lines
)

// edit leads from one version of a file to the next.
type edit struct {
	tree.Step
	author timeline.Author // outside, if no step accounts for it
	part   part
}

// fileEdits is all that happened to a file since a task was begun, oldest first.
type fileEdits struct {
	edits   []edit
	isLocal bool
}

// editReader reads the edits of a task's files in one worktree. Its user closes past.
type editReader struct {
	past    *history.Reader
	tree    *tree.Tree
	task    string
	authors []oplog.Actor
	began   time.Time
}

func (w *work) newEditReader(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record,
) (*editReader, error) {
	began, err := workBegan(tx, task, Round{})
	if err != nil {
		return nil, err
	}

	there := ws.Fork()
	there.Repo = w.repo
	return &editReader{
		past:    history.NewReader(ctx, there, tx),
		tree:    tree.At(w.repo.Root),
		task:    task.ID,
		authors: slices.Clone(w.authors),
		began:   began,
	}, nil
}

// read returns a file's edits up to its present version, or none if the timeline does not have them all.
func (r *editReader) read(ctx context.Context, path string) (fileEdits, error) {
	steps, err := r.past.Edits(ctx, path, r.began)
	if err != nil || len(steps) == 0 {
		return fileEdits{}, err
	}
	now, err := r.tree.Observe(path)
	if tree.IsObstacle(err) {
		return fileEdits{}, nil
	}
	if err != nil {
		return fileEdits{}, err
	}

	var f fileEdits
	for _, step := range slices.Backward(steps) {
		versions, err := r.past.Versions(ctx, step)
		if errors.Is(err, blob.ErrLost) {
			return fileEdits{}, nil
		}
		if err != nil {
			return fileEdits{}, err
		}

		f.isLocal = f.isLocal || step.File.Local
		f.leadTo(versions.Before)
		f.edits = append(f.edits, edit{Step: versions, author: step.Author})
	}
	f.leadTo(now)

	// Unless hooks saw an author at work in the file, what came from outside may be an author's.
	isSeen := slices.ContainsFunc(steps, func(e history.Edit) bool { return e.Change == "" && r.isOwn(e.Author) })
	hasPerson := slices.ContainsFunc(r.authors, func(a oplog.Actor) bool { return a.Person })
	f.divide(func(a timeline.Author) bool { return r.isOwn(a) || a.MayBePerson() && (hasPerson || !isSeen) })
	return f, nil
}

// isOwn reports whether an agent worked for the task: it held that, or it is an author and held no other.
func (r *editReader) isOwn(writer timeline.Author) bool {
	if writer.MayBePerson() {
		return false
	}
	if len(writer.Tasks) > 0 && writer.Certainty != timeline.Unknown {
		return slices.Contains(writer.Tasks, r.task)
	}
	return slices.ContainsFunc(r.authors, func(a oplog.Actor) bool { return writer.Concerns(timeline.Agent{ID: a.ID}) })
}

// leadTo adds an edit for what no step accounts for, such as a pull.
func (f *fileEdits) leadTo(version tree.File) {
	if len(f.edits) == 0 {
		return
	}

	last := f.edits[len(f.edits)-1]
	if last.After.SHA256 != version.SHA256 || tree.GitMode(last.After.Image) != tree.GitMode(version.Image) {
		gap := tree.Step{Path: last.Path, Before: last.After, After: version}
		f.edits = append(f.edits, edit{Step: gap, author: timeline.Author{Certainty: timeline.Unknown}})
	}
}

// divide gives each edit its part.
func (f *fileEdits) divide(isOwn func(timeline.Author) bool) {
	own := ownLines{removed: map[string]bool{}}
	for i, e := range f.edits {
		before, after := lines.Split(e.Before.Data), lines.Split(e.After.Data)
		from := lines.Align(before, after)
		hunks := lines.Hunks(from, len(before))
		if i == 0 {
			own.isAdded = make([]bool, len(before))
		}

		switch {
		case isOwn(e.author):
			e.part = ownWork
		case own.areChangedBy(e.Step, hunks, after):
			e.part = mending
		default:
			e.part = bystander
		}
		f.edits[i].part = e.part
		own.follow(e, before, from, hunks)
	}
}

// ownLines is the task's work in one version of a file.
type ownLines struct {
	exist   bool
	isWhole bool            // the file itself is the task's
	isAdded []bool          // for each line
	removed map[string]bool // by their text
}

// areChangedBy reports whether an edit removes the task's lines, writes between them or brings back what it removed.
func (o *ownLines) areChangedBy(s tree.Step, hunks []lines.Hunk, after []string) bool {
	if !o.exist {
		return false
	}
	if o.isWhole || !history.AllHaveLines(s.Before, s.After) ||
		tree.GitMode(s.Before.Image) != tree.GitMode(s.After.Image) {
		return true
	}

	return slices.ContainsFunc(hunks, func(h lines.Hunk) bool {
		isBetween := h.From > 0 && h.To < len(o.isAdded) && o.isAdded[h.From-1] && o.isAdded[h.To]
		bringsBack := slices.ContainsFunc(after[h.Start:h.End], func(line string) bool { return o.removed[line] })
		return isBetween || bringsBack || slices.Contains(o.isAdded[h.From:h.To], true)
	})
}

// follow moves on to the version after an edit.
func (o *ownLines) follow(e edit, before []string, from []int, hunks []lines.Hunk) {
	isTasks := e.part != bystander
	isAdded := make([]bool, len(from))
	for j, i := range from {
		isAdded[j] = i == lines.None && isTasks || i != lines.None && o.isAdded[i]
	}

	for _, h := range hunks {
		for i := h.From; i < h.To && isTasks; i++ {
			if !o.isAdded[i] && lines.HasSubstance(before[i]) {
				o.removed[before[i]] = true
			}
		}
	}
	o.exist = o.exist || isTasks
	o.isWhole = o.isWhole || e.part == ownWork && !e.Before.Exists()
	o.isAdded = isAdded
}

func (f fileEdits) hasOwnWork() bool {
	return slices.ContainsFunc(f.edits, func(e edit) bool { return e.part == ownWork })
}

// isAsJudged reports whether only bystanders have edited the file since a version that had the task's work.
func (f fileEdits) isAsJudged(judged File) bool {
	for _, e := range slices.Backward(f.edits) {
		if e.part != bystander {
			return false
		}
		if e.Before.SHA256 == judged.SHA256 && tree.GitMode(e.Before.Image) == judged.Mode {
			return f.hasOwnWork()
		}
	}
	return false
}

// isBystander reports whether an agent has only edited other lines than the task's.
func (f fileEdits) isBystander(id string) bool {
	hasPart := func(e edit) bool { return e.part != bystander && e.author.Concerns(timeline.Agent{ID: id}) }
	return f.hasOwnWork() && !slices.ContainsFunc(f.edits, hasPart)
}

// tasksStep returns what the task did to the file, without the bystanders' lines. The file must have edits.
func (f fileEdits) tasksStep() tree.Step {
	last := f.edits[len(f.edits)-1]
	s := tree.Step{Path: last.Path, After: last.After}
	for _, e := range slices.Backward(f.edits) {
		// A file that another made must stay, to hold the task's lines.
		if e.part == bystander && e.Before.Exists() {
			s.After, _ = history.WithoutLines(s.After, e.Step)
		}
	}

	s.Before = s.After
	for _, e := range slices.Backward(f.edits) {
		if e.part != bystander {
			s.Before, _ = history.WithoutLines(s.Before, e.Step)
		}
	}
	return s
}

// overlookBystanders gives each file that only bystanders have edited since a round the hash that it had then.
func (w *work) overlookBystanders(
	ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record, last Round,
) error {
	_, isHere := last.Where(ws)
	if !isHere || w.base != "" || len(differing(w.files, last.Files)) == 0 {
		return nil
	}
	reader, err := w.newEditReader(ctx, ws, tx, task)
	if err != nil {
		return err
	}
	defer reader.past.Close()

	judged := byPath(last.Files)
	for i, now := range w.files {
		then, wasJudged := judged[now.Path]
		if !wasJudged || then == now {
			continue
		}

		edits, err := reader.read(ctx, now.Path)
		if err != nil {
			return err
		}
		if edits.isAsJudged(then) {
			w.files[i] = then
		}
	}
	return nil
}
