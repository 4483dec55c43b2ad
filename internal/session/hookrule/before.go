package hookrule

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/timeline"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/shell"
	"github.com/belay-dev/belay/internal/platform/text"
)

// decision decides on one tool call, as the one who looks at its worktree. No other look, and no other decision,
// comes between what it sees and the reservation that it makes.
type decision struct {
	*hook
	rec     *timeline.Recorder
	call    timeline.Call
	lookErr error // why some uncommitted work may have no copy

	paths  []string        // that the tool writes
	writes []*plannedWrite // of those that can be followed
	sights map[string]timeline.Sight
}

func (h *hook) beforeTool(ctx context.Context) error {
	call := h.describe()
	if call.Kind == timeline.Reading {
		if len(call.Reads) == 0 {
			return nil
		}
		return h.timeline.Begin(ctx, call)
	}

	d := &decision{hook: h, call: call}
	err := d.decide(ctx)
	if h.refusal != "" || call.Kind == timeline.Running { // the hook after it may be long in coming
		h.touchPresence(ctx)
	}
	if h.refusal != "" {
		return h.addNotices(ctx)
	}

	copyErr := d.lookErr
	if copyErr == nil {
		copyErr = h.beginNearby(ctx, d.call)
	}
	if copyErr != nil {
		h.warnOfNoCopy(copyErr)
	}
	h.warnOfConfig(ctx)
	h.warnOfOutage(ctx)
	return errors.Join(err, Warned(copyErr))
}

// decide takes its turn at the worktree, and allows or refuses the call. An error means that it could do neither.
func (d *decision) decide(ctx context.Context) error {
	d.rec, d.lookErr = d.timeline.Record(ctx, lookWait)
	if d.lookErr != nil {
		d.rec = d.timeline.Blind(d.lookErr)
	}
	defer d.rec.Close()

	err := d.judge(ctx)
	switch {
	case err == nil:
		d.allow(ctx)
	case isRefusal(err):
		d.refusal = refusalText(fault.From(err))
		err = nil
	}

	commitErr := d.rec.Commit(ctx)
	d.lookErr = errors.Join(d.lookErr, commitErr)
	return err
}

func (d *decision) allow(ctx context.Context) {
	d.rec.Begin(d.call)

	// A look at everything has let go of the ignored files.
	if d.call.Kind == timeline.Editing && d.rec.IsCurrent() {
		err := d.rec.LookAt(ctx, d.paths)
		d.lookErr = errors.Join(d.lookErr, err)
	}
}

func (h *hook) warnOfNoCopy(cause error) {
	h.say("Belay could not keep a copy of all uncommitted work, so what this call overwrites may be lost for good: " +
		text.Line(fault.From(cause).Message) + ". Tell the user.")
}

// judge returns an error that refuses the tool call, or prepares that call's record.
func (d *decision) judge(ctx context.Context) error {
	if err := d.planAndLook(ctx); err != nil {
		return err
	}

	var err error
	d.sights, err = d.timeline.Sights(ctx, d.agent, pathsOf(d.writes))
	if err != nil && d.lookErr == nil { // after a failed look, the checks go on with what is known
		return err
	}

	atRisk := d.atRisk()
	affected := slices.Concat(d.paths, atRisk.paths())
	if err := d.checkLeases(ctx, affected); err != nil { // no other fault matters while a lease lasts
		d.keepRefused()
		return err
	}
	if err := d.checkWorktree(ctx); err != nil {
		return err
	}
	if err := d.rec.CheckFree(d.agent, slices.Concat(affected, d.soonAtRisk(ctx))); err != nil {
		return err
	}
	if err := d.checkBranch(ctx); err != nil {
		return err
	}
	if err := d.checkCopies(ctx); err != nil {
		return err
	}
	if err := d.checkPolicy(ctx); err != nil {
		return err
	}
	if err := d.checkWork(ctx, atRisk); err != nil {
		return err
	}

	d.call.Names = append(d.call.Names, atRisk.paths()...)
	return d.expectWrites(ctx)
}

// planAndLook works out what the call writes, on the versions that it will find.
func (d *decision) planAndLook(ctx context.Context) error {
	var err error
	d.paths, d.writes, err = d.plan(ctx)
	if err != nil {
		return err
	}

	wasReserved := d.rec.CheckFree(d.agent, d.paths) != nil
	d.look(ctx)

	// Another's write may have landed since the files were read, and the look has then ended its reservation.
	if wasReserved {
		d.paths, d.writes, err = d.plan(ctx)
	}
	return err
}

// look copies what the call may destroy: all uncommitted work before a command, and its own files before an edit.
func (d *decision) look(ctx context.Context) {
	if d.call.Kind == timeline.Running {
		d.lookAtAll(ctx)
	} else {
		d.lookErr = d.rec.LookAt(ctx, d.paths)
	}
}

func (d *decision) lookAtAll(ctx context.Context) {
	overwrites := func(e effect) bool { return e.destroys() || e.Op == shell.Replace }
	if slices.ContainsFunc(d.work.effects, overwrites) {
		d.rec.SkipWatcher()
	}

	lookErr := d.rec.Look(ctx)
	saveErr := d.rec.Save(ctx) // even part of a look is worth keeping
	d.lookErr = errors.Join(lookErr, saveErr)
}

// checkLeases also finds the tasks that the call is for, since it has the store open.
func (d *decision) checkLeases(ctx context.Context, paths []string) error {
	err := d.view(ctx, func(tx *store.Tx) (err error) {
		if err := lease.MayWrite(d.ws, tx, paths); err != nil {
			return err
		}
		d.call.Tasks, err = lease.HeldTasks(d.ws.Caller, tx)
		return err
	})
	if d.storeErr != nil {
		return lease.MayWriteAsKnown(d.ws.Caller, d.ws.Repo, paths)
	}
	return err
}

// keepRefused keeps what a refused call would have written, since a harness may ignore the refusal.
func (d *decision) keepRefused() {
	refused := d.call
	refused.Refused = true
	refused.Reads = nil
	for _, w := range d.writes {
		if !w.rough && w.After.Exists() && w.After.SHA256 != w.Before.SHA256 {
			write := timeline.Write{Path: w.Path, Was: d.sights[w.Path].Sum, Expected: w.After.SHA256, Whole: w.whole}
			refused.Writes = append(refused.Writes, write)
		}
	}

	if len(refused.Writes) > 0 {
		d.rec.Begin(refused)
	}
}

// expectWrites notes what the call will do to each file, which reserves those files.
func (d *decision) expectWrites(ctx context.Context) error {
	for _, w := range d.writes {
		isKnown, err := d.willKnow(ctx, w)
		if err != nil {
			return err
		}
		d.call.Writes = append(d.call.Writes, timeline.Write{
			Path:     w.Path,
			Was:      w.Before.SHA256,
			Expected: w.After.SHA256,
			Rough:    w.rough,
			Whole:    w.whole,
			Known:    isKnown,
		})
	}
	return nil
}

// willKnow reports whether the agent will know all of a file once it has written it.
func (d *decision) willKnow(ctx context.Context, w *plannedWrite) (bool, error) {
	switch {
	case w.isCopy:
		return false, nil
	case w.whole, !w.Before.Exists():
		return true, nil
	case d.sights[w.Path].Sum == "":
		return false, nil
	}

	missed, err := d.sinceSeen(ctx, w) // an edit keeps what its agent has not seen
	if err != nil {
		return false, err
	}
	return missed == nil, nil
}

// isRefusal tells a reason to stop the call from a failure to check it.
func isRefusal(err error) bool {
	e := fault.From(err)
	exit := e.Code.Exit()
	return len(e.Issues) > 0 && (exit == fault.Conflict.Exit() || exit == fault.Refused.Exit())
}

func refusalText(e *fault.Error) string {
	refusal := "Belay stopped this, and nothing was written.\n" + listed(e.Issues) + e.Hint + "\n" + e.Diff
	if e.Code == fault.Leased {
		refusal += "Do not write the file in another way."
	}
	return refusal
}

func listed(issues fault.Issues) string {
	const most = 10
	var b strings.Builder
	for _, issue := range issues[:min(len(issues), most)] {
		b.WriteString("- " + text.Clip(text.Line(issue.String()), 600) + "\n")
	}
	if len(issues) > most {
		b.WriteString("- and " + text.Count(len(issues)-most, "other") + "\n")
	}
	return b.String()
}
