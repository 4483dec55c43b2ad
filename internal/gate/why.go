package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/gate/history"
	"github.com/belay-dev/belay/internal/gate/manifest"
	"github.com/belay-dev/belay/internal/gate/patch"
	"github.com/belay-dev/belay/internal/gate/tree"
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

// reason is a change behind a file or a line.
type reason struct {
	changeItem
	Intent    string        `json:"intent"`
	TaskTitle string        `json:"task_title,omitempty"`
	Notes     []record.Item `json:"notes"`
	Review    *judged       `json:"review,omitempty"`
}

// judged is the last verdict on a change's task.
type judged struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	By     string `json:"by"`
}

func (r reason) Print(p *term.Page) {
	p.Row(fmt.Sprintf("%.12s", r.Digest), r.Agent, r.Title+" ("+r.At.Local().Format("2006-01-02 15:04")+", "+r.Status+")")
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

func (g Gate) why(c *action.Call, tx *store.Tx, in whyInput) (list action.List[reason], err error) {
	t := tracer{Past: history.New(c, tx), c: c}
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
	case !file.Exists() && (in.Line > 0 || len(changes) == 0):
		return list, fault.New(fault.NotFound, "there is no file %s", in.Path).WithHint("Paths start at the worktree's root.")
	case in.Line > len(lines):
		return list, fault.Issues{{Path: "line", Message: "is past the end; " + in.Path + " has " + text.Count(len(lines), "line")}}.Err()
	case in.Line > 0:
		changes = t.trace(changes, spot{in.Path, lines, in.Line - 1})
	}
	if len(changes) == 0 {
		c.Warn("no change through the gate is known to have written this; `git blame` may know")
	}
	list.Total, list.Items = len(changes), []reason{}
	for _, change := range changes[min(in.Offset, len(changes)):min(in.Offset+in.Limit, len(changes))] {
		r := reason{changeItem: itemOf(change.Record, tx.Now), Intent: text.Clip(manifest.Intent(change.Record), 2000)}
		if r.Notes, err = g.Notes(c, tx, in.Path, r.Task); err != nil {
			return list, err
		}
		task, err := tx.ItemsOf([]string{r.Task})
		verdict, verdictErr := tx.First(store.Belonging(r.Task, record.Review).And("status <> ?", record.Submitted))
		if err := cmp.Or(err, verdictErr); err != nil {
			return list, err
		}
		if r.TaskTitle = task[0].Title; verdict != nil {
			r.Review = &judged{verdict.ID, verdict.Standing(), verdict.AuthorName()}
		}
		list.Items = append(list.Items, r)
	}
	return list, t.err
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
			if t.c.MadeHere(change.Record) { // another's may be of a branch that was never merged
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
