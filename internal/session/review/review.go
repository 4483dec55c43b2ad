// Package review takes a task from its authors to a verdict. A verdict is of exact bytes,
// comes from someone else, and is the only way out.
package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
)

// Actions returns the actions on reviews.
func Actions() []*action.Action {
	spec := func(name string, effect action.Effect, summary, help string, args ...string) action.Spec {
		return action.Spec{Name: name, Summary: summary, Help: help, Category: action.Tasks, Tier: action.Standard, Effect: effect, Args: args}
	}
	attesting := spec("task.attest", action.Replaces, "Close a task without the review that it needs, and record why. For people only.", "", "id", "reason")
	attesting.PersonOnly = true
	return []*action.Action{
		action.Define(spec("task.submit", action.Replaces, "Hand a task in for review. From then on, only a verdict closes it.",
			"Its files are those under its paths, those that its changes wrote, and all that its own worktree has changed.", "id", "summary"), submit),
		action.Define(spec("task.queue", action.Reads, "List the tasks that wait for a verdict, and whether you may give it.", ""), action.Reading(Queue)),
		action.Define(spec("task.review", action.Replaces, "Give a verdict on a task that you did not work on, or see what there is to judge.",
			"pass sends it on to a person, whose accept closes it. request_changes reopens it, and reject also sets its worktree aside. "+
				"A verdict names the hashes of the task's files, and lapses when they change.", "id", "verdict", "note"), review),
		action.Define(attesting, attest),
	}
}

// Round is one record of a review. Each is whole in itself, so the latest says where a task stands.
type Round struct {
	*record.Record
	Files   []File
	Authors []oplog.Actor
}

// RoundOf reads a record of the kind review.
func RoundOf(r *record.Record) Round {
	round := Round{Record: r}
	_ = cmp.Or(r.Decode(record.Hashes, &round.Files), r.Decode(record.Authors, &round.Authors)) // a purge may have erased them
	return round
}

// Latest returns a task's last round. Its Record is nil if there is none, as after an import.
func Latest(tx *store.Tx, task *record.Record) (Round, error) {
	r, err := tx.Load(task.Get(record.LastReview))
	if r == nil {
		return Round{}, err
	}
	return RoundOf(r), nil
}

// Is reports whether there is a round, and it ended in one of some ways.
func (r Round) Is(statuses ...string) bool {
	return r.Record != nil && slices.Contains(statuses, r.Standing())
}

// write adds a round to a task's review, and moves the task.
func write(ws *workspace.Workspace, tx *store.Tx, task *record.Record, w work, status, moveTo string) *record.Draft {
	d := tx.Create(record.Review)
	d.Set(record.Title, task.Get(record.Title))
	d.Set(record.Status, status)
	d.Set(record.ForTask, task.ID)
	d.Set(record.Digest, w.digest())
	d.SetJSON(record.Hashes, w.files)
	d.SetJSON(record.Authors, w.authors)
	d.Add(record.Paths, w.patterns...)
	d.Set(record.Worktree, w.repo.Worktree)
	d.Set(record.Clone, ws.Clone)
	d.Set(record.Base, w.base)
	t := tx.Edit(task)
	t.Move(moveTo, tx.Now)
	t.Set(record.NeedsReview, "true")
	t.Set(record.LastReview, d.Base.ID)
	return d
}

// Binds is the rule that no action takes a task into review, out of it, or past it, without a round that says so.
func Binds(tx *store.Tx, d *record.Draft) error {
	if d.Base.Kind != record.Task || d.IsNew() || d.Touches(record.LastReview) || d.Base.Get(record.Home) != "" {
		return nil
	}
	task, to := d.Base, d.Get(record.Status)
	moves := d.Touches(record.Status) && to != task.Get(record.Status)
	leaves := len(d.Written(record.Removed))+len(d.Written(record.Home)) > 0
	switch {
	case task.IsInReview() && (moves || leaves):
		return fault.New(fault.Refused, "task %s is %s, and only a verdict takes it out", task.Item(tx.Now), task.Get(record.Status)).
			WithHint("Someone who did not work on it gives one with `belay task review %s`.", record.Short(task.ID))
	case moves && (to == record.InReview || to == record.InHumanReview):
		return fault.New(fault.Refused, "a task goes into review with its files and its authors").WithHint("`belay task submit %s` does that.", record.Short(task.ID))
	case moves && to == record.Done && task.NeedsReview():
		return fault.New(fault.Refused, "task %s needs a review before it is done", task.Item(tx.Now)).WithHint("`belay task submit %s` hands it in.", record.Short(task.ID))
	}
	return nil
}

// Stale reports whether a record is a verdict, or a task with a pass, whose files have changed since.
func Stale(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, r *record.Record) (_ bool, err error) {
	task, round := r, Round{}
	switch {
	case r.Kind == record.Review:
		round = RoundOf(r)
		task, err = tx.Load(r.Get(record.ForTask))
	case r.Kind == record.Task && r.Standing() == record.InHumanReview:
		round, err = Latest(tx, r)
	}
	if round.Record == nil || task == nil || err != nil {
		return false, err
	}
	changed, err := Changed(ctx, ws, tx, task, round)
	return len(changed) > 0 || err != nil, nil // what cannot be read cannot be said to hold
}
