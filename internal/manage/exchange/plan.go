package exchange

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/task"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/checklist"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
)

// importPlan makes a sequence of a plan in Markdown, or brings the one of an earlier import up to date.
func importPlan(ctx context.Context, ws *workspace.Workspace, in importInput) (report, error) {
	plan, err := readPlan(ws.Origin, in.Path)
	if err != nil {
		return report{}, err
	}
	name, err := planName(ws, in.Path, plan)
	if err != nil {
		return report{}, err
	}
	plan.Title = cmp.Or(plan.Title, stemOf(in.Path))

	sequence := shortSum(ws.ProjectID(), "plan", name)
	var out report
	var dropped, unfinished int
	err = ws.Update(ctx, func(tx *store.Tx) error {
		records := make([]*incoming, len(plan.Tasks))
		for i, t := range plan.Tasks {
			records[i] = buildPlanTask(filepath.Base(in.Path), t)
		}

		w := planWriter{loader: newLoader(ws, tx), sequence: sequence, isOrdered: !in.Unordered}
		var err error
		dropped, err = w.write(plan, records)
		if err != nil {
			return err
		}
		unfinished, err = w.order(records)
		if err != nil {
			return err
		}
		out, err = summarise(ws.Console, in, records) // if it fails, no empty sequence stays
		return err
	})
	if err != nil {
		return report{}, err
	}

	out.Sequence = sequence
	out.Dropped = dropped
	if unfinished > 0 && !ws.DryRun {
		out.Next = "belay dispatch run " + record.Short(sequence)
	}
	return out, nil
}

func readPlan(origin workspace.Origin, path string) (checklist.Plan, error) {
	file, err := origin.Open("path", path)
	if err != nil {
		return checklist.Plan{}, err
	}
	defer file.Close()

	data, err := io.ReadAll(io.LimitReader(text.NewReader(file), schema.MaxText+1))
	if err != nil {
		return checklist.Plan{}, err
	}
	if len(data) > schema.MaxText {
		return checklist.Plan{}, fault.New(fault.Invalid, "%s is larger than %s", path, text.Size(schema.MaxText)).
			WithHint("Split the plan into several files.")
	}

	if before, _, isBinary := bytes.Cut(data, []byte{0}); isBinary {
		line := bytes.Count(before, []byte("\n")) + 1
		return checklist.Plan{}, fault.New(fault.Invalid, "%s is not text: line %d holds a NUL character", path, line)
	}

	plan, err := checklist.Parse(string(data))
	if err != nil {
		return checklist.Plan{}, fault.New(fault.Invalid, "%s: %v", path, err).WithHint("Close it.")
	}
	if len(plan.Tasks) == 0 {
		return checklist.Plan{}, fault.New(fault.Invalid, "%s holds no task", path).
			WithHint("The format markdown is %s.", importers[planFormat].expects)
	}
	return plan, nil
}

// planName tells one plan from another: by its path, which is the same in each worktree and clone. One from a pipe has
// only its title.
func planName(ws *workspace.Workspace, path string, plan checklist.Plan) (string, error) {
	name, err := ws.Origin.Locate("path", path)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(name, "/dev/") {
		return "/dev/" + cmp.Or(plan.Title, plan.Tasks[0].Title), nil
	}

	relative, err := filepath.Rel(fsx.Resolve(ws.Repo.Root), name)
	if err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	return filepath.ToSlash(name), nil
}

func buildPlanTask(file string, t checklist.Task) *incoming {
	b := newBuilder(nil)
	b.startForeign(record.Task.Name, "")
	b.position = position{File: file, Line: t.Line}
	b.followsSource = true

	section := ""
	if t.Section != "" {
		section = "In the plan under: " + t.Section
	}
	b.setTitleAndBody(t.Title, t.Body, section)

	status := record.Open
	if t.IsTicked {
		status = record.Done
	}
	b.set(record.Status, status)

	for _, step := range t.Steps {
		b.set(record.Steps, step.Text)
		if step.IsTicked {
			b.set(record.StepsDone, step.Text)
		}
	}
	b.hasOwnText = t.Body != ""
	return b.finish()
}

// planWriter puts a plan into the store.
type planWriter struct {
	loader
	sequence  string
	isOrdered bool
}

// write saves the sequence and its tasks, and returns how many it has dropped because they have left the plan.
func (w planWriter) write(plan checklist.Plan, records []*incoming) (dropped int, err error) {
	if err := w.writeSequence(plan); err != nil {
		return 0, err
	}
	lanes, err := task.Lanes(w.tx, w.sequence)
	if err != nil {
		return 0, err
	}

	gone := w.match(records, lanes)
	if err := w.load(records); err != nil {
		return 0, err
	}

	for _, t := range gone {
		sums := sumsOf(t)
		if record.Task.Finished(t.Standing()) || sums[record.Status] == fieldSum(record.Dropped) {
			continue
		}
		d := w.tx.Edit(t)
		if w.followStatus(d, record.Dropped) {
			sums[record.Status] = fieldSum(record.Dropped) // so that it is opened again if it comes back
			d.Set(record.Imported, sums.String())
			w.console.Warn("task %s is no longer in the plan, and was dropped", t.Item(w.tx.Now))
			dropped++
		}
	}
	return dropped, w.tx.Seal()
}

func (w planWriter) writeSequence(plan checklist.Plan) error {
	stored, err := w.tx.Load(w.sequence)
	if err != nil {
		return err
	}

	var d *record.Draft
	switch {
	case stored == nil:
		d = w.tx.Add(record.Create(w.sequence, record.Sequence))
	case stored.IsAbsent():
		return stored.CheckPresent()
	default:
		d = w.tx.Edit(stored)
	}

	if sum := shortSum(plan.Title, plan.Notes); sum != d.Get(record.Imported) {
		d.Set(record.Title, text.Clip(text.Line(plan.Title), record.TitleLength))
		d.Set(record.Body, plan.Notes)
		d.Set(record.Imported, sum)
	}
	return w.tx.Seal()
}

// order ranks the plan's tasks, and puts each softly after the unfinished one before it. So they run in turn, and one
// that fails holds back no other. It returns how many are unfinished.
func (w planWriter) order(records []*incoming) (unfinished int, err error) {
	var tasks []*record.Record
	isInPlan := map[string]bool{}
	for _, rec := range records {
		t, err := w.tx.Load(rec.id)
		if err != nil {
			return 0, err
		}
		// One that was skipped is missing, and a person may have taken one out.
		if t != nil && !t.IsAbsent() && (rec.stored == nil || t.Get(record.InSequence) == w.sequence) {
			tasks = append(tasks, t)
			isInPlan[t.ID] = true
		}
	}

	// The old links go first, since with the new ones they may form a circle.
	before := map[string]string{}
	previous := ""
	for i, t := range tasks {
		d := w.tx.Edit(t)
		d.Set(record.InSequence, w.sequence)
		d.Set(record.Rank, strconv.Itoa(i+1))
		isOutdated := func(id string) bool { return isInPlan[id] && id != previous }
		d.Replace(record.SoftAfter, slices.DeleteFunc(t.List(record.SoftAfter), isOutdated)...)

		if record.Task.Finished(t.Standing()) {
			continue
		}
		unfinished++
		if w.isOrdered {
			before[t.ID] = previous
			previous = t.ID
		}
	}
	if err := w.tx.Seal(); err != nil {
		return 0, err
	}

	for _, t := range tasks {
		t, err := w.tx.Load(t.ID)
		if err != nil {
			return 0, err
		}
		w.tx.Edit(t).Add(record.SoftAfter, before[t.ID])
	}
	return unfinished, w.tx.Seal()
}
