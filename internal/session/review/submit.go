package review

import (
	"cmp"
	"context"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

type submitInput struct {
	ID      string   `json:"id" is:"required word" doc:"The task"`
	Summary string   `json:"summary" doc:"What was done, for the reviewer"`
	Paths   []string `json:"paths" is:"pattern" doc:"Further files, folders or globs that are part of the work"`
}

// Outcome is where a round leaves a task.
type Outcome struct {
	ID        string        `json:"id"`
	Status    string        `json:"status"`
	Review    string        `json:"review"`
	Digest    string        `json:"digest"`
	Files     int           `json:"file_count"`
	Unblocked []record.Item `json:"unblocked,omitempty"`
}

// Print implements term.Printer.
func (o Outcome) Print(p *term.Page) {
	p.Line("Task %s is %s. The review is of %s, with the digest %.12s.", record.Short(o.ID), o.Status, text.Count(o.Files, "file"), o.Digest)
	for _, task := range o.Unblocked {
		p.Line("Task %s is now ready.", task)
	}
}

func submit(c *action.Call, in submitInput) (out Outcome, err error) {
	err = c.Update(c.Ctx, func(tx *store.Tx) error {
		task, err := tx.Get(in.ID, record.Tasks)
		if err == nil {
			out, err = Submit(c.Ctx, c.Workspace, tx, task, in.Summary, in.Paths)
		}
		return err
	})
	return out, err
}

// Submit hands a task in as the caller's work. Once its files have changed, a repeat starts the review again.
func Submit(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record, summary string, paths []string) (Outcome, error) {
	if status := task.Standing(); status != record.Open && status != record.InProgress && !task.IsInReview() {
		return Outcome{}, cmp.Or(task.CheckPresent(), error(fault.New(fault.Conflict, "task %s is %s, so it cannot be submitted", task.Item(tx.Now), status).
			WithHint("`belay task reopen %s` opens it.", record.Short(task.ID))))
	}
	w, err := gather(ctx, ws, tx, task, paths)
	if err != nil {
		return Outcome{}, err
	}
	// Nobody voids a pass by handing in the same bytes.
	if last, err := Latest(tx, task); err != nil || task.IsInReview() && last.Record != nil && last.Get(record.Digest) == w.digest() {
		tx.Edit(task).Set(record.Summary, cmp.Or(summary, task.Get(record.Summary)))
		return Outcome{ID: task.ID, Status: task.Standing(), Review: task.Get(record.LastReview), Digest: w.digest(), Files: len(w.files)}, err
	}
	if len(w.files) == 0 {
		ws.Warn("the task has no files, so its verdict cannot lapse; `belay task submit --paths` names them")
	}
	w.credit(ws.Caller.Actor)
	d := write(ws, tx, task, w, record.Submitted, record.InReview)
	d.Set(record.Body, summary)
	tx.Edit(task).Set(record.Summary, cmp.Or(summary, task.Get(record.Summary)))
	return Outcome{ID: task.ID, Status: record.InReview, Review: d.Base.ID, Digest: w.digest(), Files: len(w.files)}, nil
}

// gather finds a task's work: in its lane, or else in the caller's worktree.
func gather(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record, paths []string) (w work, err error) {
	last, err := Latest(tx, task)
	l, laneErr := worktree.Of(ws, tx, task.ID)
	if err := cmp.Or(err, laneErr); err != nil {
		return w, err
	}
	w = work{repo: ws.Repo, patterns: paths, authors: last.Authors}
	if last.Record != nil {
		w.patterns = append(w.patterns, last.List(record.Paths)...)
	}
	var named []File
	if l != nil {
		if w.repo, err = l.Repo(ws); err != nil {
			return w, err
		}
		w.base = l.Start(ctx, ws.Repo)
	} else if named, err = w.addOwn(ctx, ws, tx, task); err != nil {
		return w, err
	}
	spells, err := tx.Spells(task.ID)
	if err := cmp.Or(err, w.hash(ctx, tx, task, named), w.creditWorkers(tx, task)); err != nil {
		return w, err
	}
	since := task.CreatedAt()
	if last.Record != nil {
		since = last.CreatedAt()
	} else if len(spells) > 0 {
		since = spells[0].From
	}
	return w, w.creditWriters(ctx, ws, tx, task, differing(w.files, last.Files), since)
}

// addOwn takes in what the caller leases for the task, and returns the files that hooks saw it write since it took the task.
func (w *work) addOwn(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) (named []File, err error) {
	leases, err := lease.Held(ws, tx)
	for _, l := range leases {
		if l.Task == task.ID {
			w.patterns = append(w.patterns, l.Path)
		}
	}
	held, _ := task.Claim()
	if held.Agent != ws.Caller.ID || err != nil {
		return nil, err
	}
	spans, err := tx.Spells(task.ID)
	past := history.New(ctx, ws, tx)
	defer past.Close()
	written, writtenErr := past.Timeline.EditedBy(ctx, []string{ws.Caller.ID}, maxFiles)
	for _, path := range written {
		if last, _ := past.Last(path); len(spans) > 0 && last.At.After(spans[len(spans)-1].From) { // EditedBy has read the same store
			named = append(named, File{Path: path})
		}
	}
	return named, cmp.Or(err, writtenErr)
}
