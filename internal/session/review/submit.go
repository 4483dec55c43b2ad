package review

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/belay-dev/belay/internal/action"
	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate/history"
	"github.com/belay-dev/belay/internal/core/lease"
	"github.com/belay-dev/belay/internal/core/mail"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/glob"
)

type submitInput struct {
	ID      string   `json:"id" is:"required word" doc:"The task"`
	Summary string   `json:"summary" doc:"What was done, for the reviewer"`
	Paths   []string `json:"paths" is:"pattern" doc:"Further files, folders or globs that are part of the work"`
}

func submit(c *action.Call, tx *store.Tx, in submitInput) (Outcome, error) {
	task, err := tx.Get(in.ID, record.Tasks)
	if err != nil {
		return Outcome{}, err
	}
	return Submit(c.Ctx, c.Workspace, tx, task, in.Summary, in.Paths)
}

// Submit hands a task in as the caller's work. Once its files have changed, a repeat starts the review again.
func Submit(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	task *record.Record,
	summary string,
	paths []string,
) (Outcome, error) {
	if err := checkSubmittable(task, tx.Now); err != nil {
		return Outcome{}, err
	}
	last, err := Latest(tx, task)
	if err != nil {
		return Outcome{}, err
	}
	w, err := collectWork(ctx, ws, tx, task, last, paths)
	if err != nil {
		return Outcome{}, err
	}
	tasksSummary := cmp.Or(summary, task.Get(record.Summary))

	// Handing in the same bytes again adds no round, so that nobody can void a pass that way.
	isRepeat := task.IsInReview() && last.exists() && last.Get(record.Digest) == w.digest()
	if isRepeat {
		tx.Edit(task).Set(record.Summary, tasksSummary)
		return outcomeOf(task.ID, task.Standing(), last.ID, w), nil
	}

	if len(w.files) == 0 {
		ws.Warn("the task has no files, so its verdict cannot lapse; `belay task submit --paths` names them")
	}

	round := addRound(tx, ws.Clone, task, w, record.Submitted, record.InReview)
	round.Set(record.Body, summary)
	tx.Edit(task).Set(record.Summary, tasksSummary)
	return outcomeOf(task.ID, record.InReview, round.Base.ID, w), nil
}

func checkSubmittable(task *record.Record, now time.Time) error {
	status := task.Standing()
	if status == record.Open || status == record.InProgress || task.IsInReview() {
		return nil
	}

	if err := task.CheckPresent(); err != nil {
		return err
	}
	return fault.New(fault.Conflict, "task %s is %s, so it cannot be submitted", task.Item(now), status).
		WithHint("`belay task reopen %s` opens it.", record.Short(task.ID))
}

// collectWork finds the files and the authors of a task that is being handed in. They build on those of its last round.
func collectWork(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	task *record.Record,
	last Round,
	paths []string,
) (work, error) {
	w := work{repo: ws.Repo, patterns: slices.Clone(paths), authors: last.Authors}
	if last.exists() {
		w.patterns = append(w.patterns, last.List(record.Paths)...)
	}

	if err := w.locate(ctx, ws, tx, task); err != nil {
		return work{}, err
	}
	if err := w.addTasksAuthors(tx, task.ID); err != nil {
		return work{}, err
	}

	w.addAuthor(ws.Caller.Actor)
	if task.IsInReview() {
		if err := w.overlookBystanders(ctx, ws, tx, task, last); err != nil {
			return work{}, err
		}
	}

	since, err := workBegan(tx, task, last)
	if err != nil {
		return work{}, err
	}
	if err := w.addWriters(ctx, ws, tx, task, differing(w.files, last.Files), since); err != nil {
		return work{}, err
	}
	return w, nil
}

// locate reads the task's files from its own worktree, or else from the caller's.
func (w *work) locate(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, task *record.Record) error {
	own, err := worktree.Of(ws, tx, task.ID)
	if err != nil {
		return err
	}
	if own != nil {
		w.repo, err = own.Repo(ws)
		if err != nil {
			return err
		}
		w.base = own.Start(ctx, ws.Repo)
		return w.readFiles(ctx, tx, task, nil)
	}

	// The worktree may hold others' work too, so only the caller's leases and edits say what is the task's.
	leases, err := lease.Held(ws, tx)
	if err != nil {
		return err
	}
	for _, l := range leases {
		if l.Task == task.ID {
			w.patterns = append(w.patterns, l.Path)
		}
	}

	edited, err := editedSinceClaim(ctx, ws, tx, task)
	if err != nil {
		return err
	}
	written, err := mail.FilesOf(ctx, ws, tx, task.ID) // also by subagents and earlier holders
	if err != nil {
		return err
	}
	removed, err := w.removedFromGit(ctx, tx, task)
	if err != nil {
		return err
	}
	return w.readFiles(ctx, tx, task, slices.Concat(edited, written, removed))
}

// removedFromGit returns the files under the task's paths that git has ceased to list since the work began, as after
// `git rm` or `git mv`.
func (w *work) removedFromGit(ctx context.Context, tx *store.Tx, task *record.Record) ([]string, error) {
	patterns := slices.Concat(w.patterns, task.List(record.Paths))
	if len(patterns) == 0 {
		return nil, nil
	}
	began, err := workBegan(tx, task, Round{})
	if err != nil {
		return nil, err
	}
	removed, err := w.repo.RemovedSince(ctx, w.repo.HeadAt(ctx, began))
	if err != nil {
		return nil, err
	}

	return slices.DeleteFunc(removed, func(path string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Covers(pattern, path) })
	}), nil
}

// editedSinceClaim returns the files that hooks saw the caller write, and that were written since it claimed the task.
func editedSinceClaim(
	ctx context.Context,
	ws *workspace.Workspace,
	tx *store.Tx,
	task *record.Record,
) ([]string, error) {
	claim, _ := task.Claim()
	if claim.Agent != ws.Caller.ID {
		return nil, nil
	}
	claims, err := tx.ClaimPeriods(task.ID)
	if err != nil || len(claims) == 0 {
		return nil, err
	}
	claimedAt := claims[len(claims)-1].From

	past := history.NewReader(ctx, ws, tx)
	defer past.Close()
	edited, err := past.Timeline.EditedBy(ctx, []string{ws.Caller.ID}, maxFiles)
	if err != nil {
		return nil, err
	}

	var paths []string
	for _, path := range edited {
		write, _ := past.LastWrite(ctx, path) // EditedBy has read the same store
		if write.At.After(claimedAt) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// workBegan returns the time from which a write counts as part of what is being handed in: that of the last round, or
// else of the task's first claim, or else of its filing.
func workBegan(tx *store.Tx, task *record.Record, last Round) (time.Time, error) {
	if last.exists() {
		return last.CreatedAt(), nil
	}

	claims, err := tx.ClaimPeriods(task.ID)
	if err != nil {
		return time.Time{}, err
	}
	if len(claims) > 0 {
		return claims[0].From, nil
	}
	return task.CreatedAt(), nil
}
