package review

import (
	"context"
	"slices"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/ledger/oplog"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/term"
	"github.com/belay-dev/belay/internal/platform/text"
)

// Round is one record of a review: a submission, a verdict or a waiver. Each is whole in itself, so the latest says
// where a task stands.
type Round struct {
	*record.Record
	Files   []File
	Authors []oplog.Actor
}

// RoundOf reads a record of the kind review.
func RoundOf(r *record.Record) Round {
	round := Round{Record: r}

	// A purge may have erased either.
	_ = r.Decode(record.Hashes, &round.Files)
	_ = r.Decode(record.Authors, &round.Authors)
	return round
}

// Latest returns a task's last round. Its Record is nil if there is none, as after an import.
func Latest(tx *store.Tx, task *record.Record) (Round, error) {
	r, err := tx.Load(task.Get(record.LastReview))
	if err != nil || r == nil {
		return Round{}, err
	}
	return RoundOf(r), nil
}

func (r Round) exists() bool { return r.Record != nil }

// Is reports whether there is a round, and it has one of some statuses.
func (r Round) Is(statuses ...string) bool {
	return r.exists() && slices.Contains(statuses, r.Standing())
}

// Where returns the worktree that a round was of, if this clone still has it.
func (r Round) Where(ws *workspace.Workspace) (git.Repo, bool) {
	if !r.exists() || r.Get(record.Clone) != ws.Clone {
		return git.Repo{}, false
	}
	return ws.Repo.Sibling(r.Get(record.Worktree))
}

// currentWork returns a round's work as it is now. If its worktree is not here, the caller's stands in.
func (r Round) currentWork(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	task *record.Record,
) (work, error) {
	w := work{repo: ws.Repo, authors: r.Authors}
	if r.exists() {
		w.patterns = r.List(record.Paths)
	}
	if repo, isHere := r.Where(ws); isHere {
		w.repo = repo
		w.base = r.Get(record.Base)
	}

	if err := w.readFiles(ctx, tx, task, pathsOf(r.Files)); err != nil {
		return work{}, err
	}
	if err := w.overlookBystanders(ctx, ws, tx, task, r); err != nil {
		return work{}, err
	}
	return w, nil
}

// Changed lists the task's files that are no longer as a round named them. With any, that round has lapsed.
func Changed(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	task *record.Record,
	r Round,
) ([]string, error) {
	w, err := r.currentWork(ctx, ws, tx, task)
	if err != nil {
		return nil, err
	}
	return differing(w.files, r.Files), nil
}

// Stale reports whether a record is a round, or a task with a pass, whose files have changed since.
func Stale(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, r *record.Record) (bool, error) {
	switch {
	case r.Kind == record.Review:
		task, err := tx.Load(r.Get(record.ForTask))
		if err != nil || task == nil {
			return false, err
		}
		return RoundOf(r).hasLapsed(ctx, ws, tx, task), nil

	case r.Kind == record.Task && r.Standing() == record.InHumanReview:
		round, err := Latest(tx, r)
		if err != nil || !round.exists() {
			return false, err
		}
		return round.hasLapsed(ctx, ws, tx, r), nil

	default:
		return false, nil
	}
}

func (r Round) hasLapsed(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) bool {
	changed, err := Changed(ctx, ws, tx, task, r)
	return err != nil || len(changed) > 0 // what cannot be read cannot be said to hold
}

// addRound adds a round with a status to a task's review, and moves the task to taskStatus.
func addRound(tx *store.Tx, clone string, task *record.Record, w work, status, taskStatus string) *record.Draft {
	round := tx.Create(record.Review)
	round.Set(record.Title, task.Get(record.Title))
	round.Set(record.Status, status)
	round.Set(record.ForTask, task.ID)
	round.Set(record.Digest, w.digest())
	round.SetJSON(record.Hashes, w.files)
	round.SetJSON(record.Authors, w.authors)
	round.Add(record.Paths, w.patterns...)
	round.Set(record.Worktree, w.repo.Worktree)
	round.Set(record.Clone, clone)
	round.Set(record.Base, w.base)

	edit := tx.Edit(task)
	edit.Move(taskStatus, tx.Now)
	edit.Set(record.NeedsReview, "true")
	edit.Set(record.LastReview, round.Base.ID)
	return round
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

func outcomeOf(task, status, round string, w work) Outcome {
	return Outcome{ID: task, Status: status, Review: round, Digest: w.digest(), Files: len(w.files)}
}

// Print implements term.Printer.
func (o Outcome) Print(p *term.Page) {
	p.Line("Task %s is %s. The review is of %s, with the digest %.12s.",
		record.Short(o.ID), o.Status, text.Count(o.Files, "file"), o.Digest)
	for _, task := range o.Unblocked {
		p.Line("Task %s is now ready.", task)
	}
}
