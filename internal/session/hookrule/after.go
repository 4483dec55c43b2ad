package hookrule

import (
	"errors"
	"slices"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/shell"
)

func (w *watcher) afterTool() error {
	var (
		call       timeline.Call
		unrecorded error
	)
	if w.work.runs || len(w.work.touches) > 0 {
		call, unrecorded = w.endCall()
	}
	if w.work.further {
		return errors.Join(Warned(unrecorded), w.checkFurther(), w.tellOfPaths(call), w.tellNews())
	}

	if w.e.Tool.Kind == harness.Shell {
		isRest := func(c timeline.Call) bool {
			return w.isThisCall(&c) && c.Worktree != w.c.Repo.Worktree && !c.Background
		}
		unrecorded = errors.Join(unrecorded, w.closeCalls(isRest, w.endOrDetach))
	}
	if call.Kind != timeline.Running { // which has looked at everything
		unrecorded = errors.Join(unrecorded, w.glance())
	}
	if unrecorded != nil && call.Kind != timeline.Reading {
		w.warnOfNoCopy(unrecorded)
	}
	return errors.Join(Warned(unrecorded), w.tellOfPaths(call), w.deliver())
}

// checkFurther looks for drift in a worktree that is not the caller's own, whose answer tells of it.
func (w *watcher) checkFurther() error {
	news, err := w.timeline.News(w.c.Ctx, w.agent)
	if err != nil {
		return err
	}
	_, err = checkDrift(w.c.Ctx, w.c.Workspace, w.timeline, news)
	return err
}

// glance finds out, at little cost, whether someone has changed the caller's files.
func (w *watcher) glance() error {
	return w.timeline.Glance(w.c.Ctx, func(f timeline.File) bool {
		return slices.ContainsFunc(f.Holders, func(a timeline.Author) bool { return a.Concerns(w.agent) })
	})
}

func (w *watcher) isThisCall(c *timeline.Call) bool {
	return c.Agent.ID == w.agent.ID && c.ID == w.e.Tool.Call
}

// endCall records what the event's tool has done in this worktree.
func (w *watcher) endCall() (ended timeline.Call, err error) {
	wait := patience
	if w.kind() == timeline.Reading { // it makes no look
		wait = 0
	}
	err = w.timeline.Within(w.c.Ctx, wait, func(rec *timeline.Recorder) error {
		call, err := w.findCall(rec)
		if err != nil {
			return err
		}
		rec.Ending(call, w.e.Tool.Failed)
		if err := w.acceptResults(call); err != nil {
			return err
		}
		lookErr := rec.LookAfter(w.c.Ctx, call)
		w.endOrDetach(rec, call)
		ended = *call
		return errors.Join(lookErr, w.noteSights(rec, call))
	})
	return ended, err
}

func (w *watcher) endOrDetach(rec *timeline.Recorder, call *timeline.Call) {
	if call.Kind == timeline.Running && !w.e.Tool.Failed && (w.e.Tool.Job != "" || w.work.command.Background) {
		rec.Detach(call, w.e.Tool.Job)
	} else {
		rec.End(call)
	}
}

// findCall returns the call that the event ends. It makes one up if no hook allowed it: it was refused, missed, or is
// reported twice.
func (w *watcher) findCall(rec *timeline.Recorder) (*timeline.Call, error) {
	open := slices.DeleteFunc(rec.UnderWay(), func(c *timeline.Call) bool { return c.Agent.ID != w.agent.ID || c.Background })
	if i := slices.IndexFunc(open, w.isThisCall); i >= 0 && !open[i].Refused {
		return open[i], nil
	} else if i >= 0 {
		rec.End(open[i])
	} else if i := slices.IndexFunc(open, func(c *timeline.Call) bool { return w.e.Tool.MayBe(c.ID) && !c.Refused }); i >= 0 {
		return open[i], nil
	}

	call := w.describe()
	var written []touch
	for _, t := range w.work.touches {
		if t.writesFile() && !w.e.Tool.Failed {
			written = append(written, t)
			call.Names = append(call.Names, t.Path)
		}
	}
	sights, err := w.timeline.Sights(w.c.Ctx, w.agent, call.Names)
	for _, t := range written {
		if slices.ContainsFunc(call.Writes, func(other timeline.Write) bool { return other.Path == t.Path }) {
			continue
		}
		isWhole := t.Op == shell.Replace || t.Op == shell.Delete
		write := timeline.Write{Path: t.Path, Was: sights[t.Path].Sum, Rough: true, Whole: isWhole}
		write.Known = t.Source == "" && (isWhole || write.Was != "")
		call.Writes = append(call.Writes, write)
	}
	return &call, err
}

// acceptResults expects of an edit tool what it has written, if that is the planned text in another format.
// A harness may change line endings, and a formatter may have run already.
func (w *watcher) acceptResults(call *timeline.Call) error {
	for i := range call.Writes {
		write := &call.Writes[i]
		if call.Kind != timeline.Editing || write.Rough || write.Done {
			continue
		}
		now, ok := w.observe(write.Path)
		if !ok || now.SHA256 == write.Expected || w.e.Tool.Failed && now.SHA256 == write.Was {
			continue
		}
		s := &step{Step: tree.Step{Path: write.Path}}
		if write.Was != "" {
			was, err := history.Base(w.c.Ctx, w.timeline, write.Was)
			if errors.Is(err, blob.ErrLost) {
				continue
			}
			if err != nil {
				return err
			}
			s.Before = tree.NewFile(was, tree.DefaultMode)
		}
		s.After = s.Before
		for _, t := range w.work.touches {
			if t.Path == write.Path && t.writesFile() {
				s.take(t)
			}
		}
		if now.SHA256 != write.Was && lines.SameButForFormat(write.Path, s.After.Data, now.Data) {
			write.Expected = now.SHA256
		} else if err := w.keepResult(s); err != nil {
			return err
		}
	}
	return nil
}

// keepResult copies what an edit has made of a file, which a command may have destroyed already.
func (w *watcher) keepResult(s *step) error {
	return w.timeline.Keep(w.c.Ctx, blob.Blob{Sum: s.After.SHA256, Data: s.After.Data})
}

// noteSights notes what the caller has read, and what it wrote whole without changing it.
func (w *watcher) noteSights(rec *timeline.Recorder, call *timeline.Call) error {
	for _, write := range call.Writes {
		if write.Whole && write.Known && !write.Rough && write.Expected == write.Was && !w.e.Tool.Failed {
			call.Reads = append(call.Reads, timeline.Read{Path: write.Path, Was: write.Was})
		}
	}
	paths := make([]string, len(call.Reads))
	for i, read := range call.Reads {
		paths[i] = read.Path
	}
	sights, err := w.timeline.Sights(w.c.Ctx, w.agent, paths)
	if err != nil {
		return err
	}
	for _, read := range call.Reads {
		now, ok := w.observe(read.Path)
		if !ok || now.SHA256 != read.Was || now.SHA256 == sights[read.Path].Sum || w.e.Tool.Failed && now.Exists() {
			continue
		}
		isShown, err := w.shows(read, now, sights[read.Path].Sum)
		if err != nil {
			return err
		}
		if isShown {
			w.see(rec, read.Path, now)
		}
	}
	return nil
}
