package timeline

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

// A command can destroy an edit in the moment between its write and the look after it.
// No look ever sees those lines, but the edit's call says what they were.

// overtaken is an edit that was made, and of which its file shows nothing.
type overtaken struct {
	call     *Call
	commands []*Call
	path     string

	was, made, now content
	added          []int // the lines of made that are the edit's
}

// noteBeside lets the edits under way remember a command that has ended meanwhile.
func (r *Recorder) noteBeside(command *Call) {
	const most = 5
	for _, c := range r.calls {
		if c.Kind != Editing || c.Refused {
			continue
		}
		beside := &Call{
			ID: command.ID, Agent: command.Agent, Kind: Running, Via: command.Via, Purpose: command.Purpose,
			Began: command.Began, At: time.Now(), Background: command.Background, Indirect: command.Indirect,
		}
		beside.Names = slices.DeleteFunc(c.paths(), func(path string) bool { return !command.names(path) })
		c.Beside = append(c.Beside[max(len(c.Beside)-most+1, 0):], beside)
		r.update(c)
	}
}

// findOvertaken checks the writes of an edit that has succeeded. It closes those that it returns.
func (r *Recorder) findOvertaken(ctx context.Context, c *Call) (found []overtaken, err error) {
	if c.Kind != Editing || !c.ending || c.failed {
		return nil, nil
	}

	for i := range c.Writes {
		w := &c.Writes[i]
		commands := r.commandsBeside(c, w.Path)
		if w.Done || w.Rough || w.Expected == "" || len(commands) == 0 {
			continue
		}
		o, err := r.holdAgainstFile(ctx, *w)
		if err != nil {
			return nil, err
		}
		if len(o.added) > 0 {
			w.Done = true
			o.call = c
			o.commands = commands
			found = append(found, o)
		}
	}
	return found, nil
}

// commandsBeside lists the commands that may have made a file's last change while an edit was under way.
func (r *Recorder) commandsBeside(edit *Call, path string) []*Call {
	if len(edit.Beside) == 0 && !slices.ContainsFunc(r.calls, (*Call).runsCommand) {
		return nil
	}
	changed := fsx.LastChange(r.repo.Path(path))
	ended := pick(edit.Beside, func(c *Call) bool { return !c.At.Before(changed) })
	return pick(slices.Concat(ended, pick(r.calls, (*Call).runsCommand)), func(c *Call) bool {
		return c.names(path) || c.Purpose != shell.Test && !c.Indirect && !c.Background
	})
}

// holdAgainstFile finds the lines that a write added, if its file has none of them.
func (r *Recorder) holdAgainstFile(ctx context.Context, w Write) (o overtaken, err error) {
	file, err := tree.At(r.repo.Root).Observe(w.Path)
	if tree.IsObstacle(err) {
		return overtaken{}, nil
	}
	if err != nil {
		return overtaken{}, err
	}
	if file.SHA256 == w.Expected {
		return overtaken{}, nil
	}

	o.path = w.Path
	o.now = contentOf(Version{Sum: file.SHA256, Mode: file.Mode, Size: int64(len(file.Data))}, file.Data)

	loader := r.newLoader()
	defer loader.close()
	mode := cmp.Or(file.Mode, tree.DefaultMode)
	o.made, err = loader.load(ctx, "", Version{Sum: w.Expected, Mode: mode})
	if err != nil || o.made.isUnread {
		return o, err
	}
	if w.Was != "" {
		o.was, err = loader.load(ctx, "", Version{Sum: w.Was, Mode: mode})
		if err != nil || o.was.isUnread {
			return o, err
		}
	}

	made := lines.Version{Lines: o.made.lines}
	from := lines.Follow(w.Path, lines.Version{Lines: o.was.lines}, made).From
	stays := lines.Follow(w.Path, made, lines.Version{Lines: o.now.lines}).Stays
	for i, line := range o.made.lines {
		if from[i] != lines.None || !lines.HasSubstance(line) {
			continue
		}
		if stays[i] {
			return overtaken{}, nil
		}
		o.added = append(o.added, i)
	}
	return o, nil
}

// recordOvertaken makes two steps of each such edit: the edit, and its end.
func (r *Recorder) recordOvertaken(all []overtaken) {
	if len(all) == 0 {
		return
	}
	l := r.newLook(false)
	defer l.loader.close()
	for _, o := range all {
		change := Change{Path: o.path, Part: r.PartOf(o.path), At: time.Now(), Local: r.IsLocal(o.path)}
		edit := l.stepFor(Author{Agents: []Agent{o.call.Agent}, Certainty: Sure, Tool: true}, []*Call{o.call})
		change.Before, change.After = o.was.Version, o.made.Version
		edit.Files = append(edit.Files, change)

		marks := make([]mark, len(o.made.lines))
		for _, i := range o.added {
			marks[i] = mark{author: &edit.Author, step: edit.Seq, uncommitted: true}
		}

		naming := pick(o.commands, func(c *Call) bool { return c.names(o.path) })
		end := l.stepFor(runBy(o.commands, naming))
		change.Before, change.After = o.made.Version, o.now.Version
		change.Gone = pack(marks, nil)
		end.Files = append(end.Files, change)
		if !edit.Author.isOwnTo(end.Author) {
			l.lose(end, change, edit.Author, missing{lines: o.added})
		}
	}
	l.store(0)
	r.isUnsaved = true
}
