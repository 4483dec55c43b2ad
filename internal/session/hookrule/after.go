package hookrule

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/gate/tree"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/core/timeline/lines"
	"github.com/belay-dev/belay/internal/harness"
	"github.com/belay-dev/belay/internal/platform/blob"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/shell"
)

func (h *hook) afterTool(ctx context.Context) error {
	var call timeline.Call
	var copyErr error // why some uncommitted work may have no copy
	if h.work.runs || len(h.work.effects) > 0 {
		call, copyErr = h.endCall(ctx)
	}

	failureErr := Warned(h.tellWhoseLines(ctx))

	if h.work.further { // the answer in the agent's own worktree does the rest
		breachErr := h.checkFurther(ctx)
		pathsErr := h.tellOfPaths(ctx, call)
		newsErr := h.tellNews(ctx)
		return errors.Join(Warned(copyErr), failureErr, breachErr, pathsErr, newsErr)
	}

	if h.event.Tool.Kind == harness.Shell {
		copyErr = errors.Join(copyErr, h.endNearby(ctx))
	}
	if call.Kind != timeline.Running { // which has looked at everything
		copyErr = errors.Join(copyErr, h.glance(ctx))
	}
	if copyErr != nil && call.Kind != timeline.Reading {
		h.warnOfNoCopy(copyErr)
	}

	pathsErr := h.tellOfPaths(ctx, call)
	deliverErr := h.deliver(ctx)
	return errors.Join(Warned(copyErr), failureErr, pathsErr, deliverErr)
}

// endNearby ends the event's call in the other worktrees where it was begun.
func (h *hook) endNearby(ctx context.Context) error {
	isNearby := func(c timeline.Call) bool {
		return h.isThisCall(&c) && c.Worktree != h.ws.Repo.Worktree && !c.Background
	}
	return h.closeCalls(ctx, isNearby, h.endOrDetach)
}

// checkFurther looks for breaches in a worktree that is not the caller's own, whose answer tells of it.
func (h *hook) checkFurther(ctx context.Context) error {
	news, err := h.timeline.News(ctx, h.agent)
	if err != nil {
		return err
	}
	_, err = checkBreaches(ctx, h.ws, h.timeline, news)
	return err
}

// glance finds out, at little cost, whether someone has changed the caller's files.
func (h *hook) glance(ctx context.Context) error {
	return h.timeline.Glance(ctx, func(f timeline.File) bool {
		return slices.ContainsFunc(f.Holders, func(a timeline.Author) bool { return a.Concerns(h.agent) })
	})
}

func (h *hook) isThisCall(c *timeline.Call) bool {
	return c.Agent.ID == h.agent.ID && c.ID == h.event.Tool.Call
}

// endCall records what the event's tool has done in this worktree.
func (h *hook) endCall(ctx context.Context) (ended timeline.Call, err error) {
	wait := lookWait
	if h.kind() == timeline.Reading { // it makes no look
		wait = 0
	}
	err = h.timeline.Within(ctx, wait, func(rec *timeline.Recorder) error {
		call, err := h.findCall(ctx, rec)
		if err != nil {
			return err
		}
		rec.Ending(call, h.event.Tool.Failed)
		if err := h.acceptResults(ctx, call); err != nil {
			return err
		}

		lookErr := rec.LookAfter(ctx, call)
		h.endOrDetach(rec, call)
		ended = *call
		h.others = h.findOthersWork(rec)

		h.noteRewrites(ctx, rec, call)
		sightsErr := h.noteSights(ctx, rec, call)
		return errors.Join(lookErr, sightsErr)
	})
	return ended, err
}

func (h *hook) endOrDetach(rec *timeline.Recorder, call *timeline.Call) {
	runsOn := h.event.Tool.Job != "" || h.work.command.Background
	if call.Kind == timeline.Running && !h.event.Tool.Failed && runsOn {
		rec.Detach(call, h.event.Tool.Job)
	} else {
		rec.End(call)
	}
}

// findCall returns the call that the event ends. It makes one up if no hook allowed it: it was refused, missed, or is
// reported twice.
func (h *hook) findCall(ctx context.Context, rec *timeline.Recorder) (*timeline.Call, error) {
	open := slices.DeleteFunc(rec.UnderWay(), func(c *timeline.Call) bool {
		return c.Agent.ID != h.agent.ID || c.Background
	})

	i := slices.IndexFunc(open, h.isThisCall)
	if i < 0 {
		i = slices.IndexFunc(open, func(c *timeline.Call) bool { return h.event.Tool.MayBe(c.ID) && !c.Refused })
	}
	if i < 0 {
		return h.makeUpCall(ctx, nil)
	}

	if open[i].Refused {
		rec.End(open[i])
		return h.makeUpCall(ctx, open[i].Writes)
	}
	return open[i], nil
}

// makeUpCall describes a call whose tool has run already, so that what it wrote can only roughly be told.
// refused has its writes, if a hook said no to it.
func (h *hook) makeUpCall(ctx context.Context, refused []timeline.Write) (*timeline.Call, error) {
	call := h.describe()
	call.Reads = slices.DeleteFunc(call.Reads, h.mayHaveMissedAWrite)

	var written []effect
	for _, e := range h.work.effects {
		if e.writesFile() && !h.event.Tool.Failed {
			written = append(written, e)
			call.Names = append(call.Names, e.Path)
		}
	}

	sights, err := h.timeline.Sights(ctx, h.agent, call.Names)
	if err != nil {
		return nil, err
	}
	for _, w := range refused { // the refusal's diff came too late for this call
		sights[w.Path] = timeline.Sight{Sum: w.Was}
	}

	for _, e := range written {
		if slices.ContainsFunc(call.Writes, func(other timeline.Write) bool { return other.Path == e.Path }) {
			continue
		}
		isWhole := e.Op == shell.Replace || e.Op == shell.Delete
		write := timeline.Write{Path: e.Path, Was: sights[e.Path].Sum, Rough: true, Whole: isWhole}
		write.Known = e.Source == "" && (isWhole || write.Was != "")
		call.Writes = append(call.Writes, write)
	}
	return &call, nil
}

// mayHaveMissedAWrite reports whether a file may have changed since it was read, when no hook saw the read begin.
func (h *hook) mayHaveMissedAWrite(read timeline.Read) bool {
	const longestRead = 10 * time.Second // until its hook runs, on a busy machine
	return time.Since(fsx.LastChange(h.tree.Name(read.Path))) < longestRead
}

// acceptResults expects of an edit tool what it has written, if that is the planned text in another format.
// A harness may change line endings, and a formatter may have run already.
func (h *hook) acceptResults(ctx context.Context, call *timeline.Call) error {
	if call.Kind != timeline.Editing {
		return nil
	}
	for i := range call.Writes {
		if err := h.acceptResult(ctx, &call.Writes[i]); err != nil {
			return err
		}
	}
	return nil
}

func (h *hook) acceptResult(ctx context.Context, write *timeline.Write) error {
	if write.Rough || write.Done {
		return nil
	}
	now, ok := h.observe(write.Path)
	if !ok || now.SHA256 == write.Expected {
		return nil
	}
	isUnchanged := now.SHA256 == write.Was
	if isUnchanged && h.event.Tool.Failed {
		return nil
	}

	planned, err := h.replay(ctx, *write)
	if errors.Is(err, blob.ErrLost) {
		return nil
	}
	if err != nil {
		return err
	}

	if !isUnchanged && lines.SameButForFormat(write.Path, planned.Data, now.Data) {
		write.Expected = now.SHA256
		return nil
	}
	// A command may have destroyed the result already, and then this is its only copy.
	return h.timeline.Keep(ctx, blob.Blob{Sum: planned.SHA256, Data: planned.Data})
}

// replay works out what the event's tool made of a file, from the version on which it was allowed.
func (h *hook) replay(ctx context.Context, write timeline.Write) (tree.File, error) {
	var before tree.File
	if write.Was != "" {
		data, err := history.Base(ctx, h.timeline, write.Was)
		if err != nil {
			return tree.File{}, err
		}
		before = tree.NewFile(data, tree.DefaultMode)
	}

	planned := newPlannedWrite(write.Path, before)
	for _, e := range h.work.effects {
		if e.Path == write.Path && e.writesFile() {
			planned.apply(ctx, e)
		}
	}
	return planned.After, nil
}

// noteRewrites notes what the caller wrote whole without changing it.
func (h *hook) noteRewrites(ctx context.Context, rec *timeline.Recorder, call *timeline.Call) {
	for _, write := range call.Writes {
		isRewrite := write.Whole && write.Known && !write.Rough && write.Expected == write.Was
		if !isRewrite || h.event.Tool.Failed {
			continue
		}
		if now, ok := h.observe(write.Path); ok && now.SHA256 == write.Was {
			h.see(ctx, rec, write.Path, now)
		}
	}
}

// noteSights notes what the caller has read.
func (h *hook) noteSights(ctx context.Context, rec *timeline.Recorder, call *timeline.Call) error {
	paths := make([]string, len(call.Reads))
	for i, read := range call.Reads {
		paths[i] = read.Path
	}
	sights, err := h.timeline.Sights(ctx, h.agent, paths)
	if err != nil {
		return err
	}

	files := map[string]tree.File{}
	var output []printedLine
	for _, read := range call.Reads {
		now, changed, ok := h.observeWithTime(read.Path)
		if !ok || now.SHA256 != read.Was {
			continue
		}
		if call.Kind == timeline.Reading && changed != read.Changed { // it was away meanwhile, as in another's stash
			continue
		}
		if h.event.Tool.Failed && now.Exists() { // a failed read shows only that a file is missing
			continue
		}
		if h.event.Tool.Kind == harness.Read { // only its result may say where it has stopped
			read.To = h.event.Tool.To
		}
		files[read.Path] = now
		output = append(output, printed(read, now.Data)...)
	}

	shown := shownLines(output, h.event.Tool.Cut)
	for path, now := range files {
		if now.SHA256 == sights[path].Sum {
			continue
		}
		if err := h.noteRead(ctx, rec, path, now, shown[path], sights[path].Sum); err != nil {
			return err
		}
	}
	return nil
}
