package dispatch

import (
	"context"
	"os"
	"path/filepath"

	"github.com/belay-dev/belay/internal/action/workspace"
	"github.com/belay-dev/belay/internal/core/worktree"
	"github.com/belay-dev/belay/internal/ledger/record"
	"github.com/belay-dev/belay/internal/ledger/store"
	"github.com/belay-dev/belay/internal/orchestrate/queue"
	"github.com/belay-dev/belay/internal/platform/fault"
	"github.com/belay-dev/belay/internal/platform/fsx"
	"github.com/belay-dev/belay/internal/platform/git"
	"github.com/belay-dev/belay/internal/platform/statedir"
	"github.com/belay-dev/belay/internal/session/presence"
	"github.com/belay-dev/belay/internal/session/review"
)

// site is the worktree that a worker gets, and what its brief must say of that.
type site struct {
	repo   git.Repo
	before string // a commit of its files at the start

	isMerging bool       // a merge has left conflicts in the lane
	onto      string     // the branch that the lane is to land on
	held      queue.Hold // why the queue did not take an earlier attempt's work

	underReview review.Case // for a reviewer
}

// prepare makes an assignment's worktree and its brief. Also after a failure, it returns the assignment as it stands.
// Ending ctx stops only the set-up.
func prepare(ctx context.Context, ws *workspace.Workspace, a Assignment) (_ Assignment, prompt string, err error) {
	interruptible := ctx
	ctx = context.WithoutCancel(ctx)

	s, err := openSite(ctx, ws, a)
	if err != nil {
		return a, "", err
	}
	if err := a.makeReady(interruptible, ws, &s); err != nil {
		return a, "", err
	}

	a, err = a.edit(ctx, ws, func(_ *store.Tx, d *record.Draft) error {
		d.Set(record.Worktree, s.repo.Worktree)
		if a.Intent == Review {
			d.Set(record.Digest, s.underReview.Digest)
		}
		d.Set(record.Base, s.before)
		return nil
	})
	if err != nil {
		return a, "", err
	}
	if !a.isLive() {
		return a, "", context.Canceled
	}

	own := a.asWorker(ws)
	err = own.View(ctx, func(tx *store.Tx) error {
		var err error
		prompt, err = writeBrief(ctx, own, tx, a, s)
		return err
	})
	if err != nil {
		return a, "", err
	}
	return a, prompt, a.moveIn(ctx, ws, s.repo, prompt)
}

// moveIn makes a worktree the worker's, and puts its brief there.
func (a Assignment) moveIn(ctx context.Context, ws *workspace.Workspace, repo git.Repo, prompt string) error {
	presence.Touch(ctx, a.asWorker(ws), presence.UsualWait)

	exchange := filepath.Dir(a.Brief)
	if err := os.RemoveAll(exchange); err != nil {
		return err
	}
	if err := worktree.IgnoreAll(exchange); err != nil {
		return err
	}
	if err := fsx.Save(a.Brief, []byte(prompt)); err != nil {
		return err
	}
	if err := fsx.Save(statedir.Of(ws.Repo).Run(a.ID).Brief(), []byte(prompt)); err != nil {
		return err
	}
	return a.identity().Open(repo)
}

// openSite gives a worker on a task that task's lane, and any other a copy of the work as it is.
func openSite(ctx context.Context, ws *workspace.Workspace, a Assignment) (site, error) {
	var (
		t           *record.Record
		lane        *worktree.Lane
		underReview review.Case
	)
	err := ws.View(ctx, func(tx *store.Tx) error {
		var err error
		t, err = tx.Load(a.Task)
		if err != nil {
			return err
		}
		lane, err = worktree.Of(ws, tx, a.Task)
		if err != nil || a.Intent != Review {
			return err
		}
		underReview, err = review.CaseOf(ctx, ws, tx, a.Task)
		return err
	})
	if err != nil {
		return site{}, err
	}

	if a.Intent == Assign {
		return openLane(ctx, ws, t, lane != nil)
	}

	original := ws.Repo
	if a.Intent == Review {
		original, err = git.Find(underReview.Worktree)
	} else if lane != nil && lane.Exists() {
		original, err = lane.Repo(ws)
	}
	if err != nil {
		return site{}, err
	}

	s, err := openCopy(ctx, ws, a.copyName(), original)
	if err != nil {
		return site{}, err
	}
	s.underReview = underReview
	return s, nil
}

// openLane starts a lane from the queue's tip. It moves an earlier attempt's lane there, since that is how one that the
// queue could not take is mended.
func openLane(ctx context.Context, ws *workspace.Workspace, t *record.Record, hadLane bool) (site, error) {
	q, err := queue.Load(ws.Repo)
	if err != nil {
		return site{}, err
	}
	lane, err := worktree.OpenOn(ctx, ws, t, q.Tip())
	if err != nil {
		return site{}, err
	}
	if hadLane {
		if err := q.CatchUp(ctx, ws, *lane); err != nil {
			return site{}, err
		}
	}

	repo, err := lane.Repo(ws)
	if err != nil {
		return site{}, err
	}
	before, err := repo.Snapshot(ctx, ws.Caller.Name, "Before an attempt")
	if err != nil {
		return site{}, err
	}
	held, _ := q.Hold(t.ID)
	if held.Lane != lane.ID {
		held = queue.Hold{}
	}
	return site{repo: repo, before: before, held: held, isMerging: repo.IsMerging(), onto: lane.Onto}, nil
}

// openCopy copies a worktree with all that is not committed, so that nothing that a reader does can change the work.
func openCopy(ctx context.Context, ws *workspace.Workspace, name string, original git.Repo) (site, error) {
	before, err := original.Snapshot(ctx, ws.Caller.Name, "What was not committed yet")
	if fault.Is(err, fault.NotFound) {
		return site{}, fault.New(fault.NotFound, "a worktree starts from a commit, and this repository has none")
	}
	if err != nil {
		return site{}, err
	}

	repo, err := worktree.NewCopy(ctx, ws, name, before)
	if err != nil {
		return site{}, err
	}
	return site{repo: repo, before: before}, nil
}
