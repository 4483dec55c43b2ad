package dispatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/gate"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/worker"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/schema"
	"github.com/belay-dev/belay/internal/platform/text"
	"github.com/belay-dev/belay/internal/session/review"
)

// deliver does what a worker that ended well has asked for, and returns the assignment's summary. The workspace is the
// worker's own.
func (s *settlement) deliver(ctx context.Context, ws *workspace.Workspace) (string, error) {
	summary := worker.Clean(cmp.Or(s.result.Summary, s.outcome.Answer))

	switch s.assignment.Intent {
	case Phase:
		return summary, nil // its mission judges it
	case Assign:
		return s.deliverWork(ctx, ws, summary)
	case Review:
		return s.deliverVerdict(ctx, ws, summary)
	}

	if summary == "" {
		return "", errors.New("its worker gave no answer")
	}
	return summary, nil
}

// deliverVerdict gives a reviewer's verdict, unless it has done that itself through Belay.
func (s *settlement) deliverVerdict(ctx context.Context, ws *workspace.Workspace, note string) (string, error) {
	a := s.assignment
	given, err := a.loadOwnRound(ctx, ws)
	if err != nil {
		return "", err
	}

	verdict := s.result.Verdict
	status, _ := verdict.Effect()
	if given.Record != nil {
		if verdict != "" && !given.Is(status) {
			const message = "its worker gave two verdicts: %s, which stands, and then %s"
			return "", fmt.Errorf(message, given.Standing(), verdict)
		}
		return withDetail(given.Standing(), given.Get(record.Body)), nil
	}
	if verdict == "" {
		return "", errors.New("its worker gave no verdict")
	}

	judgement := review.Judgement{ID: a.Task, Verdict: verdict, Note: note, Reason: a.order.Reason}
	err = ws.Update(ctx, func(tx *store.Tx) error {
		_, err := review.GiveVerdict(ctx, ws, tx, judgement)
		return err
	})
	if err != nil {
		return "", err
	}
	return withDetail(status, note), nil
}

// deliverWork commits the work on a task, and hands it in for review.
func (s *settlement) deliverWork(ctx context.Context, ws *workspace.Workspace, summary string) (string, error) {
	a := s.assignment
	var (
		t         *record.Record
		submitted review.Round
		lane      *worktree.Lane
	)
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		t, err = tx.Load(a.Task)
		if err != nil || t == nil {
			return err
		}
		submitted, err = a.ownRound(tx)
		if err != nil {
			return err
		}
		lane, err = worktree.Of(ws, tx, a.Task)
		return err
	})
	if err != nil {
		return "", err
	}

	hasSubmitted := submitted.Record != nil // through Belay itself
	if lane == nil && hasSubmitted {
		return summary, nil // its verdict was quicker
	}
	if lane == nil {
		return "", errors.New("its lane was set aside meanwhile")
	}

	claim, _ := t.Claim()
	switch {
	case hasSubmitted:
		summary = cmp.Or(worker.Clean(s.result.Summary), submitted.Get(record.Body), summary)
	case claim.Agent != a.actor.ID:
		return "", errors.New("its worker handed the task back, or lost its claim")
	case !s.hasResult && !s.hasWorked && !a.order.TakesOver:
		return "", errors.New("its worker changed no file and left no result")
	}

	if err := commitLane(ctx, ws, *lane, t, summary); err != nil {
		return "", err
	}
	return summary, ws.Update(ctx, func(tx *store.Tx) error { return a.handIn(ctx, ws, tx, summary) })
}

// commitLane checks and records all of a lane's work, and commits it to its branch.
func commitLane(
	ctx context.Context, ws *workspace.Workspace, lane worktree.Lane, t *record.Record, summary string,
) error {
	repo, err := lane.Repo(ws)
	if err != nil {
		return err
	}

	// A merge is completed first, since no tree is recorded that holds other commits' work.
	if repo.IsMerging() {
		if err := refuseConflictMarkers(ctx, repo); err != nil {
			return err
		}
		if _, err := repo.CommitAll(ctx, ws.Caller.Name, "Merge "+lane.Onto); err != nil {
			return err
		}
	}

	title := t.Get(record.Title)
	if err := gate.SealAll(ctx, ws, lane.Start(ctx, ws.Repo), title, t.ID); err != nil {
		return fault.New(fault.From(err).Code, "its work does not pass the checks: %v", err)
	}

	message := title + "\n\n" + text.Clip(summary, 4000) + "\n\nBelay-Task: " + t.ID
	_, err = repo.CommitAll(ctx, ws.Caller.Name, message)
	return err
}

func refuseConflictMarkers(ctx context.Context, repo git.Repo) error {
	dirty, err := repo.Dirty(ctx)
	if err != nil {
		return err
	}

	for _, entry := range dirty {
		data, _ := fsx.ReadFile(
			repo.Path(entry.Path),
			schema.MaxContent,
		) // it may have been deleted, or be past merging
		if _, found := beforeConflict(data); found {
			return fault.New(fault.Conflict, "%s still has the markers of a conflict", entry.Path)
		}
	}
	return nil
}

// handIn submits the work. If the worker has done so, and it has had its verdict meanwhile, that stands.
func (a Assignment) handIn(ctx context.Context, ws *workspace.Workspace, tx *store.Tx, summary string) error {
	current, err := tx.Load(a.ID)
	if err != nil {
		return err
	}
	if current.Standing() == record.Cancelled {
		return errors.New("it was cancelled")
	}

	t, err := tx.Load(a.Task)
	if err != nil {
		return err
	}
	submitted, err := a.ownRound(tx)
	if err != nil {
		return err
	}
	if submitted.Record != nil && !t.IsInReview() {
		return nil
	}

	_, err = review.Submit(ctx, ws, tx, t, summary, nil)
	return err
}

// ownRound returns what the assignment's worker has itself submitted or ruled. If that is nothing, it has no Record.
func (a Assignment) ownRound(tx *store.Tx) (review.Round, error) {
	r, err := tx.First(reviewsBy(a.Task, a.Agent))
	if err != nil || r == nil {
		return review.Round{}, err
	}
	return review.RoundOf(r), nil
}

func (a Assignment) loadOwnRound(ctx context.Context, ws *workspace.Workspace) (review.Round, error) {
	var round review.Round
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		round, err = a.ownRound(tx)
		return err
	})
	return round, err
}
